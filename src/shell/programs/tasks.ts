import type { Call } from "../call";
import type { Table } from "../program";
import { EXACT, forceUnless, group, NAMED } from "./group";
import { check, forceMatching, wholeLine } from "./toolchain/checks";
import { runner, runProgram } from "./toolchain/runners";
import { aroundSeparator, forceShellSyntax, isCheckName, judgePassed, runScript } from "./toolchain/scripts";
import { isBuildTarget, runTargets, withoutJobCount, withoutOverrides } from "./toolchain/scripts";

/** Only the justfile tells a recipe's argument from a further recipe, so whatever could be one counts as one. */
function runRecipes(call: Call): void {
  const [first, ...rest] = withoutOverrides(call, call.operands);
  // With no recipe it runs the first, which may be anything.
  if (first === undefined) return wholeLine(call);
  runTargets(call, [first, ...rest.filter((word) => /^[A-Za-z_][\w:-]*$/.test(word))]);
  judgePassed(call, rest);
  forceShellSyntax(call);
}

/** `mise run a x ::: b y` runs two tasks. */
function runMiseTasks(call: Call): void {
  runScript(call);
  const further = call.operands.filter((_, at) => call.operands[at - 1] === ":::");
  if (further.length > 0 && !(call.power === "@checks" && further.every(isCheckName))) call.force(":::");
}

function runWithTools(call: Call): void {
  const [tools, words] = aroundSeparator(call);
  if (words.length === 0) return wholeLine(call);
  runProgram(call, words, () => tools.length === 0);
}

const MISE_RUN = {
  ordered: true,
  flags: "-f --force -n --dry-run -c --continue-on-error -r --raw -S --silent",
  data: "-j --jobs -o --output",
  forces: "-s --shell -t --tool",
  refine: runMiseTasks,
};

export const TASKS: Table = {
  "make gmake": {
    ...NAMED,
    flags: "-s -k -n -B -w -i -r -R -q --silent --quiet --keep-going --dry-run --always-make --no-print-directory",
    data: "-j? --jobs? -l? -O? -E --eval -o -W",
    mentions: "-f --file --makefile -I --include-dir",
    enters: "-C --directory",
    forces: "-E --eval -t --touch -e --environment-overrides",
    refine: (call) => runTargets(call, withoutOverrides(call, withoutJobCount(call)), isBuildTarget),
    examples: {
      make: "@checks",
      "make -j 4 -C lib all test": "@checks",
      "make -j4 lint V=1": "@checks",
      "make deploy": "run(make deploy *)",
      "make docs deploy": "forced deploy",
      "make test install": "forced install",
      "make test CC=regen": "forced CC=regen",
      "make --ev='a:;regen' test": "forced --ev=a:;regen",
      "make -f - test": "forced -",
      "make -C ../me": "reads ~; exact",
      "MODE=a make": "exact",
    },
  },
  just: {
    ...NAMED,
    ordered: true,
    flags: "-q --quiet -v --verbose -n --dry-run -l --list --summary",
    mentions: "-f --justfile",
    enters: "-d --working-directory",
    forces: "-c --command --set --shell --shell-arg --shell-command --chooser --choose --yes -g --global-justfile",
    refine: runRecipes,
    examples: {
      "just test lib/main.js": "@checks",
      "just test deploy": "forced deploy",
      "just test '; regen'": "forced ; regen",
      "just --list": "exact",
    },
  },
  task: {
    ...NAMED,
    flags: "-s --silent -v --verbose -p --parallel -f -l --list -a --list-all",
    mentions: "-t --taskfile",
    enters: "-d --dir",
    forces: "-g --global -y --yes --insecure",
    refine(call) {
      const [own, passed] = aroundSeparator(call);
      const targets = withoutOverrides(call, own);
      if (targets.length === 0) return wholeLine(call);
      runTargets(call, targets);
      judgePassed(call, passed);
      forceShellSyntax(call);
    },
    examples: { "task lint test -- -v": "@checks", "task ship": "run(task ship *)", "task test A=b": "forced A=b" },
  },
  mise: {
    ...NAMED,
    global: true,
    ordered: true,
    operands: ["mentions"],
    flags: "-q --quiet -v --verbose",
    data: "-E --env",
    enters: "-C --cd",
    forces: "-E --env -g --global",
    refine: runMiseTasks,
    commands: {
      "run r": MISE_RUN,
      "exec x": runner({ ordered: false, data: "-c --command", forces: "-c --command", refine: runWithTools }),
      "tasks task t": group({ "run r": MISE_RUN }),
      "watch w en": EXACT,
      "trust implode self-update uninstall prune": { needs: "system", power: "destructive" },
      "settings config plugins cache generate": group({}),
      "use install upgrade ls-remote latest outdated": { needs: "network" },
    },
    examples: {
      "mise run test:ci": "@checks",
      "mise run lint ::: test": "@checks",
      "mise run lint ::: deploy": "forced :::",
      "mise run dev": "run(mise run dev *)",
      "mise exec -- go test ./...": "@checks",
      "mise x go@1 -- go test": "run(mise x go@1 -- go test *)",
      "mise x -- node -e 1": "exact",
      "mise use -g node": "forced -g",
    },
  },
  "bazel bazelisk": group(
    {
      "build test coverage": check({
        // A label starts with two slashes, and is no path.
        operands: ["data"],
        data: "--test_filter --test_output -c --config -j --jobs",
        refine: (call) =>
          forceMatching(call, /^--(run_under|\w*_env|override_|inject_|remote_|bes_|\w*opt\b|credential|\w*_file\b)/),
      }),
      run: { refine: (call) => (call.operands.length > 0 ? call.nameUpTo(0) : wholeLine(call)) },
    },
    {
      examples: {
        "bazel test //lib/... //a:b": "@checks",
        "bazel test --run_under=regen //a": "forced --run_under=regen",
        "bazel --bazelrc=a build": "forced --bazelrc=a",
        "bazel run //a:b": "run(bazel run //a:b *)",
      },
    },
  ),
  "shellcheck shfmt hadolint swiftformat ktlint stylua luacheck": check({
    forces: "-R --ruleset",
    writes: "--output --report",
    examples: { "shellcheck -x tools/make.sh": "@checks", "shfmt -w ../me/.zshrc": "run(shfmt -w ../me/.zshrc *)" },
  }),
  actionlint: check({
    data: "-shellcheck -pyflakes --shellcheck --pyflakes -ignore -format",
    refine: (call) => forceUnless(call, "-shellcheck -pyflakes --shellcheck --pyflakes", /^$/),
    examples: { "actionlint -shellcheck=": "@checks", "actionlint -pyflakes regen": "forced regen" },
  }),
};
