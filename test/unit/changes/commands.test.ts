import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, rmSync, truncateSync } from "node:fs";
import { MAX_FILE_BYTES } from "../../../src/changes/file-state";
import type { Limits } from "../../../src/changes/undo/keeper";
import type { Files } from "../../support/folder";
import { desk } from "./notes";
import { treeOf } from "./tree";

/** A repository with all committed. `run` judges a line as the gate does; `hidden` runs one that cannot be seen through. */
function repository(files: Files = {}, limits: Partial<Limits> = {}) {
  const { project, reopen, turn, make } = desk({ ".gitignore": ".env\nout/\n", ...files });
  const journal = reopen({ limits });
  const env = { PATH: process.env.PATH, HOME: project.home.root };
  const shell = (line: string) => execFileSync("bash", ["-ec", line], { cwd: project.root, env, encoding: "utf8" });
  rmSync(project.path(".git"), { recursive: true });
  shell("git init -q; git config user.name n; git config user.email n@example.com; git add -A; git commit -qm first");
  const run = (line: string) => journal.around("c", project.command(line).effects, async () => shell(line));
  const { effects } = project.command("./tools/make.sh");
  const hidden = (line: string) => journal.around("c", effects, async () => shell(line));
  return { project, journal, reopen, shell, run, hidden, turn, make, effects };
}

describe("undoing a command", () => {
  it("does not take a program of the repository for git, where the PATH has a relative entry", () => {
    const { project, shell } = repository({ "tools/git": '#!/bin/sh\n: > "$0.started"\n' });
    shell("chmod +x tools/git");
    const script = `require(${JSON.stringify(require.resolve("../../../src/changes/undo/git-view"))})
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
    "mv lib source; chmod +x README.md; ln -sf README.md alias",
    "rm README.md; mkdir README.md; echo x > 'README.md/é x'",
  ];
  for (const line of unseen) {
    it(`restores what git sees, uncommitted work included: ${line}`, async () => {
      const { project, journal, hidden } = repository();
      project.write({ "todo.txt": "uncommitted\n", draft: "untracked\n" });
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
    assert.deepEqual([project.read(".env"), project.read(".gitignore")], ["TOKEN=dummy\n", ".env\nout/\n"]);
  });

  it("leaves alone what the user did between two commands, and what another call did during one", async () => {
    const { project, journal, hidden, effects, shell } = repository();
    await hidden("true");
    await journal.undoable();
    project.write({ "README.md": "mine\n" });
    await journal.around("outer", effects, async () => {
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

  it("says what was too large to keep", async () => {
    const many = Object.fromEntries([1, 2, 3, 4].map((name) => [`out/many/${name}`, ""]));
    const files = { ...many, "out/huge": "", "out/big": "x".repeat(200) };
    const { project, journal, run } = repository(files, { files: 3, commandBytes: 100 });
    truncateSync(project.path("out/huge"), MAX_FILE_BYTES + 1);
    await run("rm -r out/huge out/big out/many");
    const missed = (await journal.undo()).missed.join("\n");
    for (const said of [/huge .*too large/, /big .*no room/, /many held more than 3 files/]) assert.match(missed, said);
  });

  it("moves back a file that there was no room for at first", async () => {
    const [a, b] = ["a".repeat(80), "b".repeat(80)];
    const { project, journal, run } = repository({ "out/a": a, "out/b": b }, { commandBytes: 100 });
    await run("mv out/a out/c; mv out/b out/d");
    await journal.undo();
    assert.deepEqual([project.read("out/a"), project.read("out/b"), project.has("out/d")], [a, b, false]);
  });

  it("says that a command was cut off, or ran outside a repository", async () => {
    const { project, journal, reopen, effects } = repository();
    rmSync(project.path(".git"), { recursive: true });
    const during = await journal.around("c", effects, () => reopen().changed());
    assert.match(during.missed.join(), /cut off/);
    assert.match((await journal.changed()).missed.join(), /^Git sees no repository[^,]*,[^,]*$/);
  });
});
