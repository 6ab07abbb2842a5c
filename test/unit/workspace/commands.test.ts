import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, rmSync, statSync, truncateSync } from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { MAX_FILE_BYTES } from "../../../src/workspace/file-state";
import { needsRecovery } from "../../../src/workspace/needs-recovery";
import { writeIn } from "./notes";
import { recorded, repository } from "./repository";
import { treeOf } from "./tree";

describe("undoing a command", () => {
  it("does not take a program of the repository for git, where the PATH has a relative entry", () => {
    const { project, shell } = repository({ "tools/git": '#!/bin/sh\n: > "$0.started"\n' });
    shell("chmod +x tools/git");
    const script = `require(${JSON.stringify(require.resolve("../../../src/workspace/undo/git"))})
      .repositoryOf(process.cwd()).then(({ top }) => process.stdout.write(top))`;
    const top = execFileSync(process.execPath, ["--require", require.resolve("tsx/cjs"), "-e", script], {
      cwd: project.root,
      env: { PATH: `tools:${process.env.PATH}` },
      encoding: "utf8",
    });
    assert.deepEqual([top, existsSync(project.path("tools/git.started"))], [project.root, false]);
  });

  const named = [
    "rm -rf out lib",
    "rm .env",
    "echo x >> ~/diary.txt",
    "sed -i s/dummy/other/ .env",
    "mv out elsewhere",
    "cp -r lib out/copy",
    "mkdir -p out/a/b && touch out/a/b/c",
    "chmod +x .env",
    "rm -r out && echo x > out",
  ];
  for (const line of named) {
    it(`restores what it names: ${line}`, async () => {
      const { project, journal, shell, run } = repository({ "out/deep/a.bin": Buffer.from([0, 1]) });
      shell("mkdir out/empty; ln -s deep out/link");
      const before = treeOf(project.path(".."), ".git");
      const state = () => Object.entries(treeOf(project.path(".."))).filter(([name]) => !name.startsWith("me/store"));
      await run(line);
      assert.notDeepEqual(Object.fromEntries(state()), before);
      assert.deepEqual((await journal.undo()).missed, []);
      assert.deepEqual(Object.fromEntries(state()), before);
    });
  }

  const unseen = [
    "echo x >> README.md; echo x >> todo.txt; echo x >> draft; rm lib/main.js; mkdir -p a/b; echo x > a/b/c",
    "git checkout -q .; git clean -fdq",
    "echo x >> README.md; echo x > new; git add -A; git commit -qm second",
    "git stash -uq",
    "git clean -fdxq",
    "gzip dump.sql",
    "echo > .env; echo x >> out/db; chmod +x dump.sql",
    "git checkout -q --orphan new; git rm -rfq .; git clean -fdq",
    "rm -r lib; ln -s out lib",
    "mv lib source; chmod +x README.md; ln -sf README.md alias",
    "rm README.md; mkdir README.md; echo x > 'README.md/é x'",
  ];
  for (const line of unseen) {
    it(`restores tracked, untracked and ignored files: ${line}`, async () => {
      const { project, journal, hidden } = repository();
      project.write({ "todo.txt": "uncommitted\n", draft: "untracked\n", "dump.sql": "rows\n", "out/db": "data\n" });
      const before = treeOf(project.root);
      await hidden(line);
      assert.notDeepEqual(treeOf(project.root), before);
      assert.deepEqual((await journal.undo()).missed, []);
      assert.deepEqual(treeOf(project.root), before);
    });
  }

  it("writes nothing to the repository, and applies git's line endings", async () => {
    const { project, journal, hidden } = repository({ ".gitattributes": "*.bat text eol=crlf\n", "a.bat": "a\r\n" });
    const before = treeOf(project.root, "");
    await hidden("echo b > a.bat; touch README.md");
    assert.deepEqual((await journal.undo()).restored, [project.path("a.bat")]);
    assert.deepEqual(treeOf(project.root, ""), before);
  });

  it("does not delete a file that the command only stopped ignoring", async () => {
    const { project, journal, hidden } = repository();
    await hidden("echo > .gitignore");
    await journal.undo();
    assert.deepEqual([project.read(".env"), project.read(".gitignore")], ["TOKEN=dummy\n", ".env\nout/\n*.sql\n"]);
  });

  it("leaves alone what the user did between two commands, and what another call did during one", async () => {
    const { project, journal, hidden, effects, shell } = repository();
    await hidden("true");
    await journal.undoable();
    project.write({ "README.md": "mine\n" });
    await recorded(journal, "outer", effects, async () => {
      await hidden("echo x > inner");
      await journal.undoable();
      shell("echo x >> README.md");
    });
    await journal.undo({ call: "outer" });
    assert.deepEqual([project.read("README.md"), project.has("inner")], ["mine\n", true]);
  });

  it("records a command that fails, and nothing of one that only reads", async () => {
    const { journal, run } = repository();
    await run("cat todo.txt");
    assert.deepEqual(await journal.undoable(), []);
    await assert.rejects(run("rm todo.txt; false"));
    assert.deepEqual(await journal.undoable(), ["c"]);
  });

  it("restores the line endings that a clean file had, where a checkout would give others", async () => {
    const { project, journal, hidden } = repository({
      ".gitattributes": "*.c text\n*.bat text eol=crlf\n",
      "a.c": "a\r\n",
      "a.bat": "a\n",
    });
    await hidden("rm a.c a.bat");
    await journal.undo();
    assert.deepEqual([project.read("a.c"), project.read("a.bat")], ["a\r\n", "a\n"]);
  });

  it("restores what a filter keeps from git, and says where mixed line endings are lost", async () => {
    const { project, journal, hidden, shell } = repository({ ".gitattributes": "*.nb filter=strip\n*.c text\n" });
    project.write({ "a.nb": "code\noutput\n", "a.c": "a\r\nb\nc\n" });
    shell(
      "git config filter.strip.clean 'grep -v output'; touch -t 202001010000 a.*; git add -A; git commit -qm second",
    );
    await hidden("rm a.nb a.c");
    assert.match((await journal.undo()).missed.join("\n"), /^.*a\.c comes back as git has it.*$/);
    assert.deepEqual([project.read("a.nb"), project.read("a.c")], ["code\noutput\n", "a\nb\nc\n"]);
  });

  it("restores a part of git's own folder that the command named", async () => {
    const { project, journal, run } = repository();
    project.write({ ".git/hooks/pre-push": "mine" });
    await run("rm -r .git/hooks");
    await journal.undo();
    assert.equal(project.read(".git/hooks/pre-push"), "mine");
  });

  it("looks into a folder that a script's command names only as a whole", async () => {
    const { project, journal, effects, shell } = repository({ "out/db": "rows" });
    const touch = project.command("touch out").effects.map((each) => ({ ...each, tree: undefined, folder: undefined }));
    await recorded(journal, "c", [...touch, ...effects], async () => shell("rm out/db"));
    await journal.undo();
    assert.equal(project.read("out/db"), "rows");
  });

  it("moves a clean file back, where git does not know its inode", async () => {
    const { project, journal, hidden, shell } = repository();
    shell(`git config core.checkStat minimal; git config core.trustCtime false; touch -t 202001010000 todo.txt
      git add -A; cp -p todo.txt twin; mv twin todo.txt`);
    const before = treeOf(project.root);
    await setTimeout(50);
    await hidden("mv todo.txt moved");
    await journal.undo();
    assert.deepEqual(treeOf(project.root), before);
  });

  it("undoes a rename that changes only the case, or leaves it where the volume ignores case", async () => {
    const { project, journal, hidden } = repository();
    project.write({ notes: "mine" });
    await hidden("mv notes NOTES");
    await journal.undo();
    assert.deepEqual(
      [project.read("notes"), readdirSync(project.root).filter((name) => /^notes$/i.test(name)).length],
      ["mine", 1],
    );
  });

  for (const line of ["echo x > sub/a; echo x > sub/b; rm sub/c", "rm -r sub", "git submodule -q deinit -f sub"]) {
    it(`restores a submodule's files: ${line}`, async () => {
      const { project, journal, hidden, addSubmodule } = repository();
      addSubmodule();
      project.write({ "sub/b": "uncommitted\n", "sub/c": "untracked\n" });
      const before = treeOf(project.path("sub"), "");
      await hidden(line);
      assert.deepEqual((await journal.undo()).missed, []);
      assert.deepEqual(treeOf(project.path("sub"), ""), before);
    });
  }

  it("restores a nested repository that was removed, and leaves the data of one that was not", async () => {
    const { project, journal, hidden, shell } = repository();
    shell("for r in one two; do git init -q $r; (cd $r; echo a > a; git add a; git commit -qm first); done");
    const before = treeOf(project.path("one"), "");
    await hidden("rm -rf one; cd two; echo b > a; git commit -qam second");
    assert.deepEqual((await journal.undo()).missed, []);
    assert.deepEqual(treeOf(project.path("one"), ""), before);
    assert.deepEqual([project.read("two/a"), shell("git -C two log -1 --format=%s")], ["a\n", "second\n"]);
  });

  it("restores files that git was told not to look at", async () => {
    const { project, journal, hidden, shell } = repository();
    shell(
      "git update-index --assume-unchanged todo.txt; git update-index --skip-worktree README.md; echo mine | tee todo.txt README.md",
    );
    await hidden("echo x | tee todo.txt README.md");
    await journal.undo();
    assert.deepEqual([project.read("todo.txt"), project.read("README.md")], ["mine\n", "mine\n"]);
  });

  it("restores a folder that has no repository", async () => {
    const { project, journal, hidden } = repository();
    rmSync(project.path(".git"), { recursive: true });
    const before = treeOf(project.root);
    await hidden("echo x > todo.txt; rm -r lib; mkdir -p a/b");
    assert.deepEqual((await journal.undo()).missed, []);
    assert.deepEqual(treeOf(project.root), before);
  });

  it("puts popped work back in the stash, and a deleted branch back, but not a stash entry of its own", async () => {
    const { project, journal, run, shell } = repository();
    shell("git branch topic; echo work >> todo.txt; git stash push -qm mine");
    const refs = () => shell("git stash list --format='%H %gs'; git branch -v");
    const before = refs();
    for (const [at, line] of ["git stash pop", "git stash", "git stash pop", "git branch -D topic"].entries())
      await run(line, `${at}`);
    assert.deepEqual((await journal.undo()).missed, []);
    assert.deepEqual([refs(), project.read("todo.txt"), await journal.undoable()], [before, "one\ntwo\n", []]);
  });

  for (const [setUp, line] of [
    ["git branch a/b", "rm .git/refs/heads/a/b"],
    ["git branch topic; git pack-refs --all", "git branch -D topic"],
    ["for n in 1 2; do echo $n >> todo.txt; git stash -q; done", "git stash drop 'stash@{1}'"],
  ]) {
    it(`puts back what ${line} removed, after a command that changed no ref`, async () => {
      const { run, shell, journal } = repository();
      shell(`${setUp}; sleep 0.1`);
      const refs = () => shell("git stash list --format=%H | sort; git branch -v");
      const before = refs();
      await run("true");
      await run(`${line}; sleep 0.1`);
      assert.notEqual(refs(), before);
      await journal.undo();
      assert.equal(refs(), before);
    });
  }

  it("puts popped work back in the stash where only its file is undone", async () => {
    const { project, journal, run, shell } = repository();
    shell("echo work >> todo.txt; git stash -q");
    await run("git stash pop");
    await journal.undo({ path: project.path("todo.txt") });
    assert.equal(project.read("todo.txt"), "one\ntwo\n");
    assert.match(shell("git stash show -p"), /\+work/);
  });

  it("restores the files of a read-only folder", async () => {
    const { project, journal, hidden, shell } = repository({ "out/db": "rows" });
    shell("chmod 555 out");
    await hidden("chmod u+w out; rm -r out");
    await journal.undo();
    assert.deepEqual([project.read("out/db"), statSync(project.path("out")).mode & 0o777], ["rows", 0o755]);
  });

  it("leaves popped work in the files where git no longer has the stash entry", async () => {
    const { project, journal, run, shell } = repository();
    shell("echo work >> todo.txt; git stash -q");
    await run("git stash pop");
    await journal.undoable();
    shell("git gc -q --prune=now");
    assert.match((await journal.undo()).missed.join(), /Stash entry.* cannot be restored/);
    assert.match(project.read("todo.txt"), /work/);
  });

  it("leaves a file that a script moved in from a place that is not watched", async () => {
    const { project, journal, hidden } = repository();
    project.home.write({ "only.txt": "the only copy" });
    await setTimeout(50);
    await hidden("mv ~/only.txt .");
    assert.match((await journal.undo()).notes.join(), /only.txt, which was moved here/);
    assert.equal(project.read("only.txt"), "the only copy");
  });

  it("says that it cannot undo the removal of git's own data", async () => {
    const { journal, hidden } = repository();
    await hidden("rm -rf .git todo.txt");
    assert.match((await journal.undo()).missed.join(), /own data was deleted/);
  });

  it("records what a job changes after its call has returned", async () => {
    const { project, journal, effects, shell, turn, make } = repository();
    let end!: () => void;
    await (
      await journal.prepare(effects)
    ).around("job", async (leavesJob) => leavesJob(new Promise<void>((done) => (end = done))));
    const before = treeOf(project.root);
    shell("rm .env; echo job > todo.txt");
    await turn(make.write("todo.txt", "tool\n"));
    assert.deepEqual((await journal.undo()).conflicts, []);
    assert.deepEqual(treeOf(project.root), before);
    shell("rm README.md");
    end();
    await setTimeout();
    await journal.undo();
    assert.deepEqual(treeOf(project.root), before);
  });

  it("says that a command is not recorded while it runs", async () => {
    const { journal, reopen, effects } = repository();
    assert.match((await recorded(journal, "c", effects, () => reopen().changed())).missed.join(), /cut off/);
    assert.deepEqual((await journal.changed()).missed, []);
  });
});

describe("what others change while a command runs", () => {
  it("is not undone where the person saved it in the editor, and is marked where nobody knows", async () => {
    const { project, journal, effects, shell, save } = repository({ both: "1\n2\n3\n" });
    await recorded(journal, "c", effects, async () => {
      shell("sed -i s/1/agent/ both; echo x > README.md");
      for (const name of ["todo.txt", "new"]) save(name, "mine\n");
      save("both", "agent\n2\nmine\n");
      shell("echo x >> todo.txt");
    });
    const { files } = await journal.changed();
    assert.deepEqual(
      files.map((file) => [path.basename(file.path), file.isUnattributed]),
      [
        ["both", true],
        ["README.md", true],
        ["todo.txt", true],
      ],
    );
    await journal.undo();
    assert.deepEqual(
      ["todo.txt", "new", "both"].map((name) => project.read(name)),
      ["mine\n", "mine\n", "1\n2\nmine\n"],
    );
  });

  it("is not undone where another run wrote it", async () => {
    const { journal, open, effects } = repository();
    await recorded(journal, "c", effects, () => writeIn(open({ run: "other" }), "todo.txt", "other run\n"));
    assert.deepEqual(await journal.undoable(), []);
  });
});

describe("the limits of undo", () => {
  it("restores more than 5,000 ignored files that were deleted, with no room for copies", async () => {
    const many = Object.fromEntries(
      Array.from({ length: 5001 }, (_, at) => [`out/node_modules/${at % 50}/${at}`, `${at}`]),
    );
    const { project, journal, run, uncovered } = repository(many, { namedBytes: 0 });
    const before = treeOf(project.root);
    assert.deepEqual(await uncovered("rm -r out"), []);
    await run("rm -r out");
    assert.deepEqual((await journal.undo()).missed, []);
    assert.deepEqual(treeOf(project.root), before);
  });

  for (const line of ["echo > out/huge", "mv out/huge heir", "gzip -1 out/huge", "rm out/huge"]) {
    it(`restores a file that is too large to hold in memory, and takes that back: ${line}`, async () => {
      const { project, journal, run } = repository({ "out/huge": "start" });
      truncateSync(project.path("out/huge"), MAX_FILE_BYTES + 1);
      const sizes = () =>
        ["out/huge", "heir"].map((name) => statSync(project.path(name), { throwIfNoEntry: false })?.size);
      await run(line);
      const left = sizes();
      const { call, missed } = await journal.undo();
      assert.deepEqual(
        [missed, sizes(), project.read("out/huge").slice(0, 5)],
        [[], [MAX_FILE_BYTES + 1, undefined], "start"],
      );
      await journal.undo({ call });
      assert.deepEqual(sizes(), left);
    });
  }

  it("copies small files before large ones, and names the rest beforehand", async () => {
    const many = (folder: string) => Object.fromEntries([1, 2, 3, 4].map((name) => [`${folder}/${name}`, ""]));
    const limits = { otherBytes: 100, otherFiles: 3, generatedFiles: 3 };
    const { project, journal, hidden, uncovered } = repository({}, limits);
    project.write({ ...many("data"), ...many("node_modules"), "a.sql": "x".repeat(200), "todo.txt": "uncommitted" });
    assert.deepEqual(
      (await uncovered()).map((each) => [path.basename(each.path), each.why, each.isReplaceable ?? false]),
      [
        ["data", "it holds more than 3 files", false],
        ["node_modules", "it holds installed packages or a cache", true],
        ["a.sql", "it is too large to copy", false],
      ],
    );
    await hidden("git clean -fdxq; rm todo.txt");
    const missed = (await journal.undo()).missed.join("\n");
    for (const said of [/a.sql cannot be undone/, /data cannot be undone/, /node_modules was removed/])
      assert.match(missed, said);
    assert.equal(project.read("todo.txt"), "uncommitted");
  });

  it("leaves all that is left of a file without a copy, also where only that is undone", async () => {
    const { project, journal, hidden } = repository({ "a.sql": "x".repeat(200) }, { otherBytes: 100 });
    await hidden("gzip a.sql");
    assert.match((await journal.undo({ path: project.path("a.sql.gz") })).missed.join(), /all that is left of/);
    assert.ok(project.has("a.sql.gz"));
  });

  it("reports no success where a file left a folder of which there is no copy", async () => {
    const { journal, hidden } = repository({ "out/1": "", "out/2": "" }, { otherFiles: 1 });
    await setTimeout(20);
    await hidden("rm out/1");
    assert.match((await journal.undo()).missed.join(), /What changed in .*out cannot be undone/);
  });

  it("does not take its own command for a dead process's after the machine slept", async () => {
    const { folder, journal, effects } = repository();
    const recording = await journal.prepare(effects);
    const { now } = Date;
    Date.now = () => now() + 1000 * (process.uptime() + 60);
    try {
      assert.equal(needsRecovery(folder), false);
    } finally {
      Date.now = now;
      recording.cancel();
    }
  });

  it("keeps one copy of each file between commands, and leaves no other name for a file", async () => {
    const { project, folder, journal, hidden, run } = repository();
    for (const line of ["echo 1 > .env", "echo 2 > .env", "true"]) {
      await setTimeout(60);
      await hidden(line);
    }
    await run("false && rm .env; true");
    await journal.undoable();
    assert.deepEqual([readdirSync(path.join(folder, "copies")).length, statSync(project.path(".env")).nlink], [1, 1]);
  });
});
