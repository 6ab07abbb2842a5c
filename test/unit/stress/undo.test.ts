import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, renameSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import path from "node:path";
import { RunFile } from "../../../src/agent/run-file";
import { abandonedRuns, forgetAbandoned } from "../../../src/agent/saved-runs";
import { hashOf } from "../../../src/workspace/file-state";
import { journaled } from "../workspace/notes";
import { recorded } from "../workspace/repository";
import { treeOf } from "../workspace/tree";

/** `run` judges a line as the gate does; `hidden` runs one that cannot be seen through. */
function repository(setUp = "", name = "work") {
  const { project, reopen } = journaled();
  const [root, { effects }] = [project.path(`../${name}`), project.command("./tools/make.sh")];
  rmSync(project.path(".git"), { recursive: true });
  renameSync(project.root, root);
  const journal = reopen({ roots: [root], limits: { namedBytes: 1000 } });
  const env = { PATH: process.env.PATH, HOME: project.home.root };
  const shell = async (line: string) => execFileSync("bash", ["-ec", line], { cwd: root, env });
  execFileSync("bash", ["-ec", `git init -q\n${setUp}\ngit add -A`], { cwd: root, env });
  const run = (line: string) => recorded(journal, "c", project.command(line).effects, () => shell(line));
  return { project, root, journal, run, hidden: (line: string) => recorded(journal, "c", effects, () => shell(line)) };
}

describe("undo in odd places", () => {
  it("removes the empty folders that a script made, and no others", async () => {
    const { root, journal, hidden } = repository("mkdir -p old/empty");
    const before = treeOf(root);
    await hidden("mkdir -p a/b lib/c old/d e/f; touch e/file");
    await journal.undo();
    assert.deepEqual(treeOf(root), before);
  });

  it("removes a folder with the last call that had a file in it", async () => {
    const { project, journal, turn, make } = journaled();
    await turn(make.write("new/a", "a"));
    await turn(make.write("new/b", "b"));
    await journal.undo({ call: "1" });
    assert.equal(project.read("new/b"), "b");
    const { call } = await journal.undo({ call: "2" });
    assert.equal(project.has("new"), false);
    await journal.undo({ call });
    assert.equal(project.read("new/b"), "b");
  });

  it("works in a repository whose own name has a line break", async () => {
    const { root, journal, hidden } = repository("", "two\nlines");
    const before = treeOf(root);
    await hidden("rm todo.txt");
    assert.deepEqual((await journal.undo()).missed, []);
    assert.deepEqual(treeOf(root), before);
  });

  for (const way of ["run", "hidden"] as const) {
    it(`names a file whose name is not UTF-8, and restores the rest (${way})`, async () => {
      const made = repository("echo x > lib/$'caf\\xe9'");
      await made[way]("rm -r lib");
      assert.match((await made.journal.undo()).missed.join(), /lib\/caf. cannot be undone: its name is not UTF-8/);
      assert.equal(made.project.read("lib/main.js"), "main\n");
    });
  }

  for (const line of ["mv huge heir", "head -c 9 huge > heir; rm huge"]) {
    it(`keeps what is left of a file that was too large to copy: ${line}`, async () => {
      const { project, journal, run } = repository();
      project.write({ huge: "" });
      truncateSync(project.path("huge"), 1001);
      await run(line);
      const { conflicts, missed } = await journal.undo({}, { overwrite: [project.path("heir")] });
      assert.deepEqual([conflicts, project.has("heir")], [[], true]);
      assert.match(missed.join(), /leaves .*heir, which may be all that is left of .*huge/);
    });
  }
});

describe("damaged stored data", () => {
  it("lets undo restore what it can, and say that the journal has a hole", async () => {
    const { project, folder, journal, turn, make } = journaled();
    await turn(make.write("README.md", "new"));
    await turn(make.write("todo.txt", "new"));
    const log = path.join(folder, "undo/run/journal.jsonl");
    truncateSync(log, readFileSync(log).length - 20);
    assert.match((await journal.undo()).missed.join(), /journal.jsonl is damaged/);
    assert.equal(project.read("README.md"), "hello\n");
  });

  it("does not let a new change rely on a copy that was cut short", async () => {
    const { project, folder, journal, turn, make } = journaled();
    await turn(make.write("README.md", "first\n"));
    truncateSync(path.join(folder, "undo/run", hashOf("first\n")));
    await turn(make.write("README.md", "second\n"));
    await journal.undo({ call: "2" });
    assert.equal(project.read("README.md"), "first\n");
  });

  it("can forget an abandoned run, but not one that goes on", () => {
    const { folder } = journaled();
    const file = RunFile.create(folder, "task");
    file.claim();
    forgetAbandoned(folder, file.id);
    file.release(true);
    assert.equal(abandonedRuns(folder)[0], file.id);
    forgetAbandoned(folder, file.id);
    assert.equal(abandonedRuns(folder)[0], undefined);
  });

  it("refuses to go on with a saved run that lost its start", () => {
    const { folder } = journaled();
    const { id } = RunFile.create(folder, "task");
    for (const left of ["", "\0\0\0", '{"vers']) {
      writeFileSync(path.join(folder, "runs", `${id}.jsonl`), left);
      assert.throws(() => new RunFile(folder, id).readUnread(() => {}), /jsonl cannot be read: it is damaged/);
    }
  });
});
