# This workflow was checked with actionlint, and has never been run.
name: Test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      ASSENT_EDITOR: desktop
    steps:
      - name: Keep line endings
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          cache: npm

      # Ubuntu 24.04's bubblewrap is too old for overlays, and AppArmor keeps user namespaces from it.
      - name: Install programs (Linux)
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y acl attr jq libcap-dev meson postgresql ripgrep xvfb
          git clone --depth 1 --branch v0.11.0 https://github.com/containers/bubblewrap "$RUNNER_TEMP/bubblewrap"
          cd "$RUNNER_TEMP/bubblewrap"
          meson setup build --prefix /usr -Dtests=false
          sudo meson install -C build
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install programs (macOS)
        if: runner.os == 'macOS'
        run: brew install ripgrep
      - name: Install programs (Windows)
        if: runner.os == 'Windows'
        run: choco install -y ripgrep

      - run: npm ci
      - name: Test
        run: ${{ runner.os == 'Linux' && 'xvfb-run -a npm test' || 'npm test' }}
      - name: Lint
        if: runner.os == 'Linux'
        run: npm run lint && npm run typecheck
