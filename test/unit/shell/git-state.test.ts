import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { Project } from "../project";

const allow = [
  "@git-local",
  "run(git pull *)",
  "run(git rebase *)",
  "run(git reset *)",
  "run(git lg *)",
  "@forge-read",
];

function repository(script: string) {
  const project = new Project({ ".npmrc": "a\n", ".gitignore": ".env\n*.db\nout/\n" });
  const start = "git init -qb main; git config user.name a; git config user.email a@b; git add -A; git commit -qm a";
  execFileSync("sh", ["-ec", `rm -r .git\n${start}\n${script}`], { cwd: project.root, stdio: "pipe" });
  const expect = (asks: string[], passes: string[]) => {
    const decide = (line: string) => project.command(line, { allow, mode: "accept_edits" }).decision;
    assert.deepEqual(
      [...asks, ...passes].filter((line) => decide(line) !== "allow"),
      asks,
    );
  };
  return { project, expect };
}

const branchWith = (name: string, path: string) => `git checkout -qb ${name}; mkdir -p "$(dirname ${path})"
  echo old > ${path}; git add -f ${path}; git commit -qm b; git checkout -q main`;

describe("git, by the state of the repository", () => {
  it("asks before an ignored file is overwritten", () => {
    const { project, expect } = repository(`${branchWith("old", "a.db")}; ${branchWith("fine", "new.txt")}
      git checkout -qb gone old; git rm -q a.db; git commit -qm c; git checkout -q main
      git update-ref refs/remotes/origin/far old; git checkout -q old; git checkout -q main; echo mine > a.db`);
    const moves = [
      "checkout",
      "switch",
      "checkout -b new",
      "switch -c new",
      "merge",
      "cherry-pick",
      "rebase",
      "reset --keep",
    ];
    expect(
      [
        ...moves.map((words) => `git ${words} old`),
        ...["checkout -", "checkout far", "revert gone", "cherry-pick main..gone", "rebase fine gone", "pull"].map(
          (words) => `git ${words}`,
        ),
        "git -C lib checkout old",
        "git branch new old && git checkout new",
        "git fetch && git merge origin/other",
      ],
      [
        ...moves.map((words) => `git ${words} fine`),
        "git checkout -b new",
        "git stash",
        "git fetch && git switch fine",
      ],
    );
    const { reasons, always } = project.command("git checkout old", { allow, mode: "accept_edits" });
    assert.deepEqual(
      [reasons.map(({ action }) => action), always],
      [["runs git checkout and overwrites ignored files such as a.db"], ["exact(git checkout old)"]],
    );
  });

  it("sees a file in an ignored folder, a file in a folder's place, and a stash", () => {
    const { expect } = repository(`${branchWith("inside", "out/a")}; ${branchWith("beside", "out/b")}
      ${branchWith("folder", "a.db/b")}; ${branchWith("file", "out")}
      echo old > b.db; git add -f b.db; git stash -q; mkdir out; echo mine | tee out/a a.db b.db`);
    expect(["git switch inside", "git switch folder", "git switch file", "git stash pop"], ["git switch beside"]);
  });

  it("does not go by an ignore file that git changes in the same line", () => {
    const { expect } = repository(`${branchWith("fine", "new.txt")}
      git checkout -qb old; git rm -q .gitignore; git commit -qm b; git checkout -q main`);
    const rest = "git add -A && git commit -m x && git show";
    expect(
      ["checkout old", "merge old", "cherry-pick old", "mv .gitignore a", "stash -u"].map(
        (words) => `git ${words} && ${rest}`,
      ),
      [rest, `git checkout fine && ${rest}`, `${rest} && git checkout old`],
    );
  });

  const showing = [
    "diff",
    "diff HEAD",
    "diff 'HEAD^{/a*}'",
    "diff HEAD :/lib :/.",
    "diff .",
    "-C lib diff",
    "status -vv",
    "grep key",
    "diff --stat -p",
    "add -p",
  ];
  const keeping = ["commit -am a", "commit -m a .", "add -u", "add .", "stash"];
  const staged = ["diff --cached", "status -v", "commit -m a", "commit -v --dry-run"];
  const never = [
    "diff --stat",
    "diff lib",
    "diff HEAD -- lib",
    "diff main..HEAD",
    "status",
    "add lib",
    "show",
    "log -p",
  ];
  const git = (...lists: string[][]) => lists.flat().map((words) => `git ${words}`);

  it("takes an uncommitted change to a secret file for a secret", () => {
    repository("echo b >> todo.txt").expect([], git(showing, keeping, staged, never));
    repository("echo key >> .npmrc").expect(git(showing, keeping), git(staged, never));
    repository("echo key >> .npmrc; git add .npmrc").expect(git(staged), git(never));
  });

  it("takes one in a stash for a secret too", () => {
    const { expect } = repository("echo key >> .npmrc; git stash -q; echo b >> todo.txt; git stash -q");
    expect(
      git(["stash show -p 1", "stash list -p", "show stash@{1}", "log -p --all", "stash pop 1 && git diff"]),
      git(["stash show -p", "stash show 1", "stash list", "log --all", "stash pop && git diff"]),
    );
  });

  it("runs nothing unasked in a bare repository among the files, or in one that the line may bring", () => {
    const { expect } = repository(`git checkout -qb other; git init -q --bare later; git add later; git commit -qm b
      git checkout -q main; git init -q --bare planted`);
    expect(
      [
        ...["cd planted && git log", "git -C planted/refs status", "cd planted; git lg", "env -C planted git branch"],
        "git checkout other && git -C later log",
        "git worktree add tree other && git -C tree/later log",
        "echo a > lib/HEAD; git -C lib log",
      ],
      [
        "git -C lib log",
        "git -C .git log",
        "git checkout other && git log",
        "git worktree add tree && git -C tree log",
      ],
    );
  });
});
