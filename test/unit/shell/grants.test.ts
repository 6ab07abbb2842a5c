import assert from "node:assert/strict";
import { Project, type Options } from "../project";

describe("commands, rules and grants", () => {
  const project = new Project();
  const decide = (line: string, options?: Options) => project.command(line, options).decision;

  describe("Approve always", () => {
    // What is approved, what that saves, what is then allowed, and what still asks.
    const grants: [string, string[], string[], string[]][] = [
      [
        "timeout 9 just lint",
        ["@checks"],
        ["timeout 30 just lint", "cargo test", "cd lib && pytest -q"],
        ["npm ci", "just deploy", "cd ~ && cargo test", "cargo test > a"],
      ],
      ["tsc --noEmit", ["@checks"], ["npx eslint ."], ["npx left-pad", "X=1 tsc", "prettier --write ~/a.js"]],
      [
        "git add lib",
        ["@git-local"],
        ["git commit -m 'a b'", "git switch -c topic"],
        ["git push", "git add .env", "git checkout -- lib"],
      ],
      ["gh pr list", ["@forge-read"], ["git fetch origin"], ["gh pr close 1", "gh api -X DELETE repos/a/b"]],
      [
        "/opt/acme/bin/sync --all",
        ["run(/opt/acme/bin/sync --all)"],
        ["/opt/acme/bin/sync --all | wc -l"],
        ["sync --all", "/opt/acme/bin/sync --all users", "/opt/acme/bin/sync --all --force"],
      ],
      ["regen", ["run(regen)"], ["regen"], ["regen everything"]],
      [
        "API_TOKEN=abc regen sync",
        ["run(API_TOKEN=* regen sync *)"],
        ["API_TOKEN=other regen sync"],
        ["PATH=. regen sync"],
      ],
      [
        "git push origin main",
        ["run(git push *)"],
        ["git push -u origin b"],
        ["git push -f", "git push origin :a", "git push origin +a"],
      ],
      ["node -e 'a()'", ["exact(node -e 'a()')"], [], ["node -e 'b()'"]],
      ["rm todo.txt", ["exact(rm todo.txt)"], [], ["rm README.md"]],
      ["echo a > lib/a.txt", ["edit(lib/**)"], ["sed -i s/a/b/ lib/main.js"], ["rm lib/main.js", "echo a > todo.txt"]],
      ["cat ~/notes/a.md", ["read(~/notes/**)"], ["grep -r a ~/notes"], ["cat ~/diary.txt"]],
      [
        "curl https://example.com/a",
        ["fetch(example.com)"],
        ["curl -s https://example.com/b"],
        ["curl -d a https://example.com"],
      ],
      ["sort <<'END' | regen\nb (x\nEND", ["run(regen)"], [], []],
    ];
    for (const [approved, saved, allowed, asking] of grants) {
      it(`saves ${saved.join(", ")} for ${JSON.stringify(approved)}`, () => {
        const allow = project.command(approved).always;
        assert.deepEqual(allow, saved);
        for (const line of [approved, ...allowed]) assert.equal(decide(line, { allow }), "allow", line);
        for (const line of asking) assert.equal(decide(line, { allow }), "ask", line);
      });
    }

    for (const line of ["grep -r TOKEN .", "echo a > .git/config", "node -e 'f(\"password=hunter22\")'"]) {
      it(`is not offered for ${line}`, () => {
        const { decision, always } = project.command(line);
        assert.deepEqual([decision, always], ["ask", []]);
      });
    }
  });

  it("asks nothing for harmless chains, however long", () => {
    for (const line of [
      `cd ${project.root} && git show --stat`,
      "pwd; ls lib; wc -l todo.txt; git status -s; git branch --list; git log -3",
    ]) {
      assert.equal(decide(line), "allow", line);
    }
  });

  it("takes the lines of a quoted message for text", () => {
    assert.equal(decide('git tag -a v3 -m "Third\n\nrm -rf lib"', { allow: ["run(git tag *)"] }), "allow");
  });

  it("lets a rule for the whole tool cover all but secrets and protected paths, and says so", () => {
    const allow = ["bash"];
    assert.equal(decide("make site", { allow }), "allow");
    assert.equal(project.command("make site > .vscode/a", { allow }).reasons[0].because, "a protected path");
    assert.equal(decide("printenv", { allow }), "ask");
  });

  it("finds a restricted command behind cd, wrappers, variables and global options, and cites the rule", () => {
    const deny = [{ rule: "run(git push *)", source: "team.json" }];
    const lines = [
      "cd lib && git push",
      "git -C lib -c a=b push",
      "sudo env A=1 git push",
      "g=git; $g push",
      "sh -c 'git push'",
      "echo $(git push)",
      "wrap git push",
      "git $(cat todo.txt)",
      "find . -exec git push \\;",
      "GIT push",
    ];
    for (const line of lines) {
      const { decision, reasons } = project.command(line, { mode: "bypass", deny });
      assert.deepEqual([decision, reasons[0].source], ["deny", "team.json"], line);
    }
    assert.equal(decide("git log --grep push", { deny }), "allow");
  });

  it("holds a restriction for a program's versioned names, but no grant", () => {
    assert.equal(decide("pip3.12 install a", { deny: ["run(pip install *)"] }), "deny");
    assert.equal(decide("pip3.12 install a", { allow: ["run(pip install *)"] }), "ask");
  });

  it("holds a rule against reading for every way to a file", () => {
    const options = { mode: "bypass", deny: ["read(vault/**)"] };
    for (const line of [
      "head vault/memo.txt",
      "grep -r a .",
      "rg a",
      "cp -r . ~/copy",
      "regen vault/memo.txt",
      "git show HEAD:vault/memo.txt",
      "rm -r .",
    ]) {
      assert.equal(decide(line, options), "deny", line);
    }
    assert.equal(decide("grep -r a . --exclude-dir=vault", options), "allow");
  });

  it("asks for a check that the same line redefines", () => {
    const options = { mode: "accept_edits", allow: ["@checks"] };
    assert.equal(decide("echo a > todo.txt && npm test", options), "allow");
    assert.equal(decide("echo {} > package.json && npm test", options), "ask");
  });

  it("says in plain words which part needs consent", () => {
    const { reasons } = project.command("ls && rm -r lib; curl -s https://example.com | wc -l");
    assert.deepEqual(
      reasons.map(({ action }) => action),
      ["deletes lib/ (2 files)", "sends a request to example.com"],
    );
    assert.deepEqual(
      reasons.map(({ effect }) => effect.part),
      ["rm -r lib", "curl -s https://example.com"],
    );
  });
});
