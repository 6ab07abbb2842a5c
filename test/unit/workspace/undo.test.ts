import assert from "node:assert/strict";
import { appendFileSync, existsSync, readdirSync, rmSync, statSync, symlinkSync, utimesSync } from "node:fs";
import path from "node:path";
import { merge } from "../../../src/workspace/undo/merge";
import { withBuffers } from "./editors";
import { journaled, writeIn } from "./notes";

describe("undo", () => {
  it("lists and takes back a whole run after a restart", async () => {
    const { project, reopen, turn, make } = journaled({ image: Buffer.from([0, 1]) });
    await turn(make.edit("todo.txt", "one", "1"), make.write("a/b/new", "x"));
    await turn(make.edit("todo.txt", "1", "uno"), make.delete("image"));
    const journal = reopen();
    const { files } = await journal.changed();
    assert.deepEqual(await Promise.all(files.map(async (file) => [file.status, await file.texts()])), [
      ["created", { before: undefined, after: "x" }],
      ["deleted", { before: "Binary file, 2 bytes", after: undefined }],
      ["changed", { before: "one\ntwo\n", after: "uno\ntwo\n" }],
    ]);
    assert.equal((await journal.undo()).restored.length, 3);
    assert.deepEqual(
      [project.read("todo.txt"), project.read("image"), project.has("a")],
      ["one\ntwo\n", "\0\x01", false],
    );
    assert.deepEqual(await journal.undoable(), []);
  });

  it("takes back one call of a turn, and keeps the others", async () => {
    const { project, journal, turn, make } = journaled();
    await turn(make.edit("todo.txt", "one", "1"), make.edit("todo.txt", "two", "2"));
    await journal.undo({ call: "1" });
    assert.deepEqual([project.read("todo.txt"), await journal.undoable()], ["one\n2\n", ["2"]]);
    await journal.undo();
    assert.equal(project.read("todo.txt"), "one\ntwo\n");
  });

  it("takes back one file, at both ends of its move", async () => {
    const { project, journal, turn, make } = journaled();
    await turn(make.move("todo.txt", "new/done.txt"), make.write("new/other", "x"));
    await journal.undo({ path: project.path("new/done.txt") });
    assert.deepEqual([project.read("todo.txt"), readdirSync(project.path("new"))], ["one\ntwo\n", ["other"]]);
    assert.deepEqual(await journal.undoable(), ["2"]);
    await journal.undo();
    assert.equal(project.has("new"), false);
  });

  it("keeps later edits elsewhere in the file, in its encoding", async () => {
    const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le");
    const { project, journal, turn, make } = journaled({ a: utf16("1\r\n2\r\n") });
    await turn(make.edit("a", "1", "one"));
    project.write({ a: utf16("one\r\n2\r\nmine\r\n") });
    await journal.undo();
    assert.equal(project.read("a"), utf16("1\r\n2\r\nmine\r\n").toString());
  });

  it("writes nothing while there is a conflict, which can be skipped, or forced and taken back", async () => {
    const { project, journal, turn, make } = journaled();
    await turn(make.edit("todo.txt", "one", "1"), make.write("new", "x"), make.write("README.md", "bye"));
    project.write({ "todo.txt": "mine\ntwo\n", new: "mine" });
    const texts = () => ["todo.txt", "new", "README.md"].map((name) => project.has(name) && project.read(name));
    const { conflicts } = await journal.undo();
    assert.deepEqual(conflicts, [project.path("new"), project.path("todo.txt")]);
    assert.deepEqual(texts(), ["mine\ntwo\n", "mine", "bye\n"]);
    await journal.undo({}, { skip: conflicts });
    assert.deepEqual(texts(), ["mine\ntwo\n", "mine", "hello\n"]);
    const { call } = await journal.undo({}, { overwrite: conflicts });
    assert.deepEqual(texts(), ["one\ntwo\n", false, "hello\n"]);
    await journal.undo({ call });
    assert.deepEqual(
      [texts(), await journal.undoable()],
      [
        ["mine\ntwo\n", "mine", "hello\n"],
        ["1", "2"],
      ],
    );
  });

  it("keeps what was typed before and after the change", async () => {
    const buffers = new Map<string, string>();
    const { project, journal, turn, make } = journaled({}, withBuffers(buffers));
    buffers.set(project.path("todo.txt"), "first\none\ntwo\n");
    await turn(make.edit("todo.txt", "one", "1"));
    buffers.set(project.path("todo.txt"), "first\n1\ntwo\nlast\n");
    await journal.undo();
    assert.equal(project.read("todo.txt"), "first\none\ntwo\nlast\n");
  });

  it("does not write through a link that took a folder's place", async () => {
    const { project, journal, turn, make } = journaled();
    await turn(make.delete("lib/main.js"));
    rmSync(project.path("lib"), { recursive: true });
    symlinkSync("vault", project.path("lib"));
    assert.match((await journal.undo()).missed.join(), /no longer a folder/);
    assert.equal(project.has("vault/main.js"), false);
  });

  const merges = [
    ["changes to neighbouring lines", "a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n"],
    ["the same change", "a\nb\n", "A\nb\nc\n", "A\nb\n", "A\nb\nc\n"],
    ["two changes to a line", "a\n", "b\n", "c\n", undefined],
    ["two insertions at a place", "a\n", "a\nb\n", "a\nc\n", undefined],
    ["an insertion into what is removed", "a\nb\nc\n", "a\nx\nb\nc\n", "c\n", undefined],
    ["an addition after a line that loses its ending", "a\n", "a", "a\nb\n", undefined],
  ] as const;
  for (const [name, base, one, other, merged] of merges) {
    it(`${merged ? "merges" : "does not merge"} ${name}`, () => {
      assert.deepEqual([merge(base, one, other), merge(base, other, one)], [merged, merged]);
    });
  }
});

describe("the undo journal", () => {
  it("is private, and a torn line hides nothing", async () => {
    const { folder, journal, turn, make } = journaled();
    await turn(make.write("a", "A"));
    const run = path.join(folder, "undo/run");
    appendFileSync(path.join(run, "journal.jsonl"), '{"version":1,"id":"x","chan');
    await turn(make.write("b", "B"));
    assert.deepEqual(await journal.undoable(), ["1", "2"]);
    for (const name of ["", ...readdirSync(run)]) assert.equal(statSync(path.join(run, name)).mode & 0o077, 0);
  });

  it("refuses a newer format, and restores nothing from a damaged copy", async () => {
    const { project, folder, journal, turn, make } = journaled();
    await turn(make.write("todo.txt", "new"));
    const run = path.join(folder, "undo/run");
    for (const name of readdirSync(run)) appendFileSync(path.join(run, name), "x");
    assert.match((await journal.undo()).missed.join(), /damaged/);
    assert.equal(project.read("todo.txt"), "new\n");
    appendFileSync(path.join(run, "journal.jsonl"), '\n{"version":2}\n');
    await assert.rejects(journal.undoable(), /format 2; update Assent/);
  });

  it("drops the oldest runs when it is full", async () => {
    const { folder, open } = journaled();
    const runs = ["a", "b", "c"];
    for (const [age, run] of runs.entries()) {
      const workspace = open({ run, limits: { totalBytes: 25_000 } });
      await writeIn(workspace, run, run.repeat(10_000));
      await workspace.journal.undoable();
      utimesSync(path.join(folder, "undo", run), age + 1, age + 1);
    }
    assert.deepEqual(
      runs.filter((run) => existsSync(path.join(folder, "undo", run))),
      ["b", "c"],
    );
  });
});
