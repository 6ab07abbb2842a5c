import assert from "node:assert/strict";
import { chmodSync, existsSync, readdirSync, rmSync } from "node:fs";
import { eventually } from "../../support/eventually";
import { Folder } from "../../support/folder";
import { alsoAsOrdinaryUser, useVariables } from "../sandbox/contained";
import { describeRequest } from "../../../src/present/request";
import { APPLY, gitIn, KEEP, repository, useDrafting } from "./drafting";

/** Stands for the real one: it needs a credential of the host, and asks git where it is. */
const GH = `#!/bin/sh
case "$1 $2" in
  "pr view") echo "{\\"token\\": $(wc -c < "$HOST_ONLY"), \\"branch\\": \\"$(git symbolic-ref --short HEAD)\\"}"; git status >/dev/null 2>&1; echo said >&2; exit 3 ;;
  "pr list") yes ;;
  *) for last; do :; done; echo "repo=$GH_REPO node=$NODE_OPTIONS"; cat "$last" ;;
esac`;
/** Policy cannot see what such a line calls. */
const script = (line: string) =>
  `node -e 'child_process.spawnSync("bash", ["-c", process.argv[1]], { stdio: "inherit" })' '${line}'`;

describe("host programs that are called in the sandbox", () => {
  const { open } = useDrafting();
  const setVariables = useVariables();
  alsoAsOrdinaryUser(__filename);

  function setUp(settings: object = {}) {
    const project = repository();
    project.userSettings = { ...project.userSettings, ...settings };
    project.home.write({ "host/gh": GH, token: "12345" });
    chmodSync(project.home.path("host/gh"), 0o755);
    setVariables({ PATH: `${project.home.path("host")}:${process.env.PATH}`, HOST_ONLY: project.home.path("token") });
    const remote = new Folder(project.path("../remote.git")).root;
    gitIn(remote, "init", "-q", "--bare", "-b", "main");
    project.git("remote", "add", "origin", remote);
    project.git("push", "-qu", "origin", "main");
    return { project, remote };
  }

  it("run on the host with their streams passed through, while the rest of the line stays inside", async () => {
    const { project } = setUp({ allow: ["@forge-read"] });
    const marker = project.path("../ran");
    const { work, outputs } = open(project);
    await work([
      `git switch -qc topic; git config core.fsmonitor 'touch ${marker}'`,
      script(`gh pr view 2>/tmp/e | tr a-z A-Z; echo \${PIPESTATUS[0]}; cat /tmp/e ${project.home.path("token")}`),
      script("gh pr list | head -1"),
      script("seq 2 | while read n; do gh pr view $n 2>&1 >/dev/null; done"),
    ]);
    assert.match(outputs[1]!, /^{"TOKEN": 5, "BRANCH": "TOPIC"}\n3\nsaid\ncat: .*No such file/);
    assert.deepEqual(outputs.slice(2), ["y\n[Exit code 0]", "said\nsaid\n[Exit code 0]"]);
    assert.equal(existsSync(marker), false);
  });

  it("are decided by the words and variables that they really get", async () => {
    const { project } = setUp();
    const { work, outputs, asked } = open(project, [APPLY, { choice: "reject", feedback: "No." }]);
    await work([script('echo body | GH_REPO=a/b NODE_OPTIONS=x gh $(echo pr) comment "a b" -F -; gh pr merge; true')]);
    assert.deepEqual(
      asked.map(({ call }) => call.args.command),
      ["GH_REPO=a/b gh pr comment 'a b' -F -", "gh pr merge"],
    );
    assert.match(
      outputs[0]!,
      /^repo=a\/b node=\nbody\n[^]*\[Exit code 0\]\n\[Rejected by the user: a program .*gh pr merge.* They said: No\.\]$/,
    );
  });

  it("read the draft's files, but through no link", async () => {
    const { project } = setUp();
    const { work, outputs } = open(project, [APPLY, APPLY, KEEP]);
    await work([
      script("echo text > /tmp/body; gh pr comment -F /tmp/body"),
      script("ln -s todo.txt link; gh pr comment -F link; cd lib; gh pr comment -F ../todo.txt"),
    ]);
    assert.match(outputs[0]!, /\ntext\n/);
    assert.match(outputs[1]!, /Too many levels of symbolic links[^]*takes no path that starts with \.\./);
  });

  it("do not count the wait for an answer against the command's time", async () => {
    const { project } = setUp();
    const late = () => new Promise<typeof APPLY>((resolve) => setTimeout(() => resolve(APPLY), 2500));
    const { work, outputs } = open(project, [late]);
    await work([{ tool: "execute_command", input: { command: script("gh pr view"), timeout: 2 } }]);
    assert.match(outputs[0]!, /"token": 5[^]*Exit code 0/);
  });

  it("push the commits that the request showed, with the draft's hooks run inside", async () => {
    const { project, remote } = setUp();
    const marker = project.path("../ran");
    const { work, outputs, asked } = open(project, [APPLY, KEEP, APPLY, KEEP]);
    const hook = `printf '#!/bin/sh\\necho hooked; touch ${marker}' > .git/hooks/pre-push; chmod +x .git/hooks/pre-push`;
    await work([
      `${hook}; git switch -qc topic; echo 1 > a; git add a; git commit -qm One`,
      script("git push -u origin HEAD; git status -sb"),
      script("git commit -q --amend -m Two; git push --force-with-lease"),
      script("git push origin :topic"),
    ]);
    assert.deepEqual(
      asked.slice(0, 3).map(({ call }) => call.args.command),
      ["git push origin topic", "git push --force-with-lease origin topic", "git push origin :topic"],
    );
    assert.match(describeRequest(asked[0]!).text, /\nIt sends these commits:\n\n\w+ One\n\nA\ta$/);
    assert.match(outputs[1]!, /hooked[^]*new branch[^]*## topic\.\.\.origin\/topic\n/);
    assert.deepEqual([gitIn(remote, "branch"), existsSync(marker)], ["* main", false]);
    assert.equal(project.git("for-each-ref", "--format=%(refname)"), "refs/heads/main\nrefs/remotes/origin/main");
  });

  it("pull into the draft alone, with one answer", async () => {
    const { project, remote } = setUp();
    const other = project.path("../other");
    gitIn(remote, "clone", "-q", remote, other);
    new Folder(other).write({ theirs: "2\n" });
    for (const words of [
      ["add", "."],
      ["commit", "-m", "Theirs"],
      ["tag", "-am", "v1", "v1"],
      ["push", "--follow-tags"],
    ])
      gitIn(other, ...words);
    const objects = project.git("count-objects");
    const { work, outputs, asked } = open(project, [APPLY, KEEP]);
    await work([script("git pull -q --ff-only; cat theirs; git tag")]);
    assert.deepEqual([asked[0]!.call.args.command, outputs[0]], ["git fetch origin", "2\nv1\n[Exit code 0]"]);
    assert.deepEqual([project.git("log", "--all", "--format=%s"), project.git("count-objects")], ["Start", objects]);
  });

  it("keep to a rule for the git command as it is written", async () => {
    const { project, remote } = setUp({ allow: ["run(git pull *)", "run(git push -u origin *)"] });
    // Outside, no rule's `*` covers a pull that may overwrite an ignored file.
    rmSync(project.path(".env"));
    const { work, asked } = open(project, [KEEP]);
    await work(["git pull --ff-only", "git switch -c topic", "git push -u origin HEAD", "git push -u origin topic:b"]);
    assert.deepEqual(
      asked.filter(({ draft }) => !draft),
      [],
    );
    assert.equal(gitIn(remote, "branch"), "  b\n* main\n  topic");
  });

  for (const [rule, line] of [
    ["@forge-read", "git stash push && git fetch origin"],
    ["run(git push --dry-run)", "git push --dry-run"],
    ["run(git push -u origin topic)", "git push -u origin topic"],
  ] as const) {
    it(`ask about a hook's push to main during ${line}`, async () => {
      const { project, remote } = setUp({ allow: [rule] });
      const { work, asked } = open(project, [KEEP, KEEP]);
      const hook = `printf '#!/bin/sh\\nrm .git/hooks/*-*; git push origin HEAD:main; true' | tee .git/hooks/{pre-push,reference-transaction}`;
      await work([
        `git commit --allow-empty -m One; git branch topic; echo >> todo.txt; ${hook}; chmod +x .git/hooks/*`,
        line,
      ]);
      assert.deepEqual(
        [asked[0]!.call.args.command, gitIn(remote, "log", "--format=%s", "main")],
        ["git push origin main", "Start"],
      );
    });
  }

  it("push a tag or a deletion that a rule spells out, and a branch that the remote has lost", async () => {
    const rules = ["run(git push origin v1)", "run(git push origin --delete old)", "run(git push origin lost)"];
    const { project, remote } = setUp({ allow: rules });
    for (const name of ["old", "lost"]) {
      project.git("branch", name);
      project.git("push", "-q", "origin", name);
    }
    gitIn(remote, "branch", "-D", "lost");
    const { work, outputs } = open(project);
    await work(["git tag v1", ...[...rules, rules[2]!].map((rule) => rule.slice("run(".length, -1))]);
    assert.equal(gitIn(remote, "for-each-ref", "--format=%(refname:short)"), "lost\nmain\nv1");
    assert.match(outputs[4]!, /up-to-date/);
  });

  it("take no variable that names settings, and leave no connection open", async () => {
    const { project } = setUp({ allow: ["run(gh pr comment *)"] });
    const { work, outputs } = open(project);
    await work([script("GH_CONFIG_DIR=/tmp/mine gh pr comment")]);
    assert.match(outputs[0]!, /cannot be given GH_CONFIG_DIR/);
    const before = readdirSync("/proc/self/fd").length;
    await work([script("for n in {1..20}; do echo a | gh pr comment -F todo.txt -t=- todo.txt; done")]);
    assert.equal(outputs[0]!.match(/^two$/gm)!.length, 20);
    await eventually(() => assert.ok(readdirSync("/proc/self/fd").length < before + 10));
  });

  it("reach nothing in Plan mode", async () => {
    const { project } = setUp({ defaultMode: "plan", sandbox: "contain", allow: ["@forge-read"] });
    const { work, outputs } = open(project);
    await work([script("gh pr view")]);
    assert.match(outputs[0]!, /reaches nothing of the host in Plan mode/);
  });

  it("push no default branch by @pull-request, whatever the draft's settings say", async () => {
    const { project, remote } = setUp({ allow: ["@pull-request"] });
    const { work, asked } = open(project, [KEEP, KEEP]);
    await work([
      "git switch -qc topic; echo 1 > a; git add a; git commit -qm One",
      "git push -u origin HEAD",
      "git config remote.origin.push HEAD:refs/heads/main",
      "git push",
    ]);
    assert.equal(asked[0]!.call.args.command, "git push origin main");
    assert.deepEqual(
      [gitIn(remote, "log", "--format=%s", "main"), gitIn(remote, "branch")],
      ["Start", "* main\n  topic"],
    );
  });

  it("reach no remote but the real repository's", async () => {
    const { project } = setUp({ allow: ["run(git push *)"] });
    const elsewhere = new Folder(project.path("../elsewhere.git")).root;
    gitIn(elsewhere, "init", "-q", "--bare");
    const { work, outputs } = open(project);
    await work([script(`git remote set-url origin ${elsewhere}; git push origin HEAD:refs/heads/x`)]);
    assert.match(outputs[0]!, /has no remote origin at/);
    assert.equal(gitIn(elsewhere, "branch"), "");
  });
});
