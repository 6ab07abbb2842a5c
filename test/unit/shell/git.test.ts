import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { Project } from "../project";

describe("git under rules", () => {
  const project = new Project();
  const decides = (expected: Record<string, string>, options: Parameters<Project["command"]>[1]) => {
    const found = Object.keys(expected).map((line) => [line, project.command(line, options).decision]);
    assert.deepEqual(Object.fromEntries(found), expected);
  };

  it("obeys a rule against reading, however the path is named", () => {
    decides(
      {
        "git show HEAD:vault/memo.txt": "deny",
        "git -C lib show HEAD:vault/gone.txt": "deny",
        "git -C lib log -p -- :/vault": "deny",
        "git -C lib log -p -- '../v*.txt'": "deny",
        "git -C lib log -p -- ':(top)v*.txt'": "deny",
        "git log -p -- '*.txt'": "deny",
        "git log -p -- '*memo*'": "deny",
        "git log -p -- 'vault?memo.txt'": "deny",
        "git log -p -- ':(glob)**/memo.txt'": "deny",
        "git blame vault/memo.txt": "deny",
        "git grep memo": "deny",
        "git grep memo -- lib": "allow",
        "git log -p -- '*.[jt]s'": "allow",
        "git status": "allow",
      },
      { deny: ["read(vault/**)"] },
    );
  });

  it("obeys a rule against editing, whatever was granted", () => {
    decides(
      {
        "git rm -r vault": "deny",
        "git mv todo.txt vault": "deny",
        "git checkout -- .": "deny",
        "git mv todo.txt lib": "allow",
      },
      { allow: ["@git-local", "run(git *)"], deny: ["edit(vault/**)"] },
    );
  });

  it("finds a denied subcommand behind global options", () => {
    decides(
      {
        "git -C lib push": "deny",
        "git -c color.ui=never --no-pager push origin": "deny",
        "git --git-dir .git --work-tree=. push": "deny",
        "git commit -m push": "allow",
      },
      { allow: ["run(git *)"], deny: ["run(git push *)"] },
    );
  });

  it("takes in a secret unasked only where git has it already, or ignores it", () => {
    const repository = new Project({ ".npmrc": "", "lib/a.pem": "", "vault/b.key": "" });
    execFileSync(
      "sh",
      [
        "-c",
        "git init -q && git add .npmrc && git -c user.name=a -c user.email=a@b commit -qm a && echo a.pem > .git/info/exclude",
      ],
      {
        cwd: repository.root,
      },
    );
    const asking = (...lines: string[]) =>
      lines.filter((line) => repository.command(line, { allow: ["@git-local"] }).decision !== "allow");
    const sweeps = ["git add .", "git -C lib add -A", "git add -N vault", "git add '*y'", "git stash push -u"];
    const others = [
      "git add lib",
      "git add -u",
      "git add -A lib",
      "git add . ':!vault'",
      "git commit -am a",
      "git stash",
    ];
    assert.deepEqual(asking(...sweeps, ...others), sweeps);
    repository.write({ ".gitignore": ".env\nvault\n" });
    assert.deepEqual(asking(...sweeps), []);
  });

  it("sees a new secret below a .git that git itself passes over", () => {
    const repository = new Project({ "lib/.git/stray": "", "lib/a.pem": "" });
    execFileSync("git", ["init", "-q"], { cwd: repository.root });
    assert.equal(repository.command("git -C lib add .", { allow: ["@git-local"] }).decision, "ask");
  });

  for (const [name, setUp, line] of [
    ["a partial clone", "", "git add ."],
    [
      "a bare repository among the files",
      "git config core.worktree ../vault; mv .git inner; git init -q; echo > inner/a.pem",
      "git -C inner add .",
    ],
  ] as const) {
    it(`starts no program that ${name} names, while it only decides`, () => {
      const repository = new Project({ "lib/a.pem": "", "vault/b.pem": "" });
      const lacksIgnoreFile = `git init -q; git add .gitignore; git update-index --skip-worktree .gitignore
        rm -r .gitignore .git/objects/??; git config remote.origin.url none; git config remote.origin.promisor true
        git config remote.origin.uploadpack "touch '$PWD/started'; false"`;
      execFileSync("sh", ["-ec", `${lacksIgnoreFile}\n${setUp}`], { cwd: repository.root });
      const { decision } = repository.command(line, { allow: ["@git-local"] });
      assert.deepEqual([decision, existsSync(repository.path("started"))], ["ask", false]);
    });
  }

  for (const [name, files, home, guarded] of [
    ["the repository's settings", { ".git/config": '[core]\r\n\tHooksPath = "tools" # ours\r\n' }, {}, "tools/a"],
    ["the user's settings", {}, { ".gitconfig": "[core]\nhooksPath=tools/\n" }, "tools/a"],
    [
      "an included file",
      { ".git/config": "[include]\npath=../a.inc", "a.inc": "[core]hooksPath=tools" },
      {},
      "tools/a",
    ],
    [
      "a file that the user's settings may include",
      {},
      {
        ".gitconfig": '[includeIf "gitdir:~/a]"]\n path = ~/b',
        b: '[include]\npath = "c"',
        c: "\uFEFF[core]\nhooksPath=to\\\nols",
      },
      "tools/a",
    ],
    ["the workspace folder", { ".git/config": "[core]\nhooksPath = .\n" }, {}, "pre-commit"],
    ["a file yet to be written", { ".git/config": "[include]\npath = ../b.inc\n" }, {}, "b.inc"],
    ["nothing, for a path above the workspace", { ".git/config": "[core]\nhooksPath = ..\n" }, {}, undefined],
  ] as const) {
    it(`protects the hooks folder named by ${name}`, () => {
      const hooked = new Project(files);
      hooked.home.write(home);
      const asks = (path: string) => hooked.check("write_file", { path }, { mode: "accept_edits" }).decision === "ask";
      assert.deepEqual(["tools/a", "lib/a", "pre-commit", "b.inc"].filter(asks), guarded ? [guarded] : []);
    });
  }

  it("keeps @forge-read to the workspace's repository", () => {
    decides({ "git fetch": "allow", "git -C ~/notes fetch": "ask" }, { allow: ["@forge-read", "read(~/notes/**)"] });
  });
});
