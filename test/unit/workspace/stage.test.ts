import assert from "node:assert/strict";
import { linkSync, symlinkSync } from "node:fs";
import { withBuffers } from "./editors";
import { journaled } from "./notes";

describe("a turn's staged edits", () => {
  it("compose into one change for each file", async () => {
    const { project, propose, make } = journaled();
    const { changes, apply } = await propose(
      make.edit("todo.txt", "one", "1"),
      make.move("todo.txt", "done.txt"),
      make.edit("done.txt", "two", "2"),
      make.write("scratch", "x"),
      make.delete("scratch"),
    );
    const [path, movedFrom] = [project.path("done.txt"), project.path("todo.txt")];
    assert.deepEqual(changes.files, [{ path, movedFrom, before: "one\ntwo\n", after: "1\n2\n", editable: true }]);
    assert.equal(project.has("done.txt"), false);
    await apply();
    assert.deepEqual(
      [project.read("done.txt"), project.has("todo.txt"), project.has("scratch")],
      ["1\n2\n", false, false],
    );
  });

  it("swap two files", async () => {
    const { project, turn, make } = journaled({ a: "A", b: "B" });
    await turn(make.move("a", "c"), make.move("b", "a"), make.move("c", "b"));
    assert.deepEqual([project.read("a"), project.read("b"), project.has("c")], ["B", "A", false]);
  });

  it("keep nothing of a call that fails", async () => {
    const { propose, make } = journaled();
    const { stage, changes } = await propose(make.edit("todo.txt", "one", "1"));
    const failing = async () => {
      await make.delete("todo.txt")(stage);
      await make.delete("missing")(stage);
    };
    await assert.rejects(stage.attempt("2", failing), /does not exist/);
    assert.deepEqual(stage.changes, changes);
  });

  it("leave out rejected files, both ends of a move included, and tell each call", async () => {
    const { project, journal, propose, make } = journaled();
    const both = async (stage: Parameters<ReturnType<typeof make.write>>[0]) => {
      await make.write("a", "A")(stage);
      await make.write("b", "B")(stage);
    };
    const { apply } = await propose(make.move("todo.txt", "via"), make.move("via", "done.txt"), both);
    const results = await apply({ "done.txt": null, b: null });
    assert.deepEqual(
      [...results.values()].map(({ rejected }) => rejected),
      [true, true, false],
    );
    assert.match(results.get("3")!.text, /^Created .*a\.\nThe user rejected the change to .*b,/);
    assert.deepEqual(
      ["todo.txt", "done.txt", "a", "b"].filter((name) => project.has(name)),
      ["todo.txt", "a"],
    );
    assert.deepEqual(await journal.undoable(), ["3"]);
  });

  it("do not show the model what a reviewer typed into a hidden file", async () => {
    const { project, propose, make } = journaled();
    const [first, second] = [await propose(make.write(".env", "A=1\n")), await propose(make.write(".env", "A=2\n"))];
    assert.doesNotMatch((await first.apply({ ".env": "A=typed\n" }, true)).get("1")!.text, /typed/);
    await assert.rejects(second.apply({ ".env": "A=typed too\n" }, true), ({ message }) => !/typed/.test(message));
    assert.equal(project.read(".env"), "A=typed\n");
  });

  it("have a base that changes with the files, and only with them", async () => {
    const { project, propose, make } = journaled();
    const base = async () => (await propose(make.copy("todo.txt", "copy"))).stage.base;
    const first = await base();
    assert.equal(await base(), first);
    project.write({ "todo.txt": "other" });
    assert.notEqual(await base(), first);
  });

  it("refuse a path through a link or file that they change", async () => {
    const { project, propose, make } = journaled();
    symlinkSync("todo.txt", project.path("link"));
    const turns = [
      [make.delete("link"), make.write("link", "x")],
      [make.move("link", "new"), make.write("new", "x")],
      [make.delete("away"), make.write("away/x", "x")],
      [make.write("new", "x"), make.write("new/x", "x")],
    ];
    for (const calls of turns) await assert.rejects(propose(...calls), /next turn/);
  });

  it("are all taken back when a write fails", async () => {
    const buffers = new Map<string, string>();
    const saveUnsaved = () => Promise.reject(new Error("The disk is full."));
    const { project, journal, propose, make } = journaled({ a: "A" }, { ...withBuffers(buffers), saveUnsaved });
    buffers.set(project.path("a"), "typed");
    const { apply } = await propose(
      make.write("a", "new"),
      make.write("README.md", "new"),
      make.move("todo.txt", "deep/er/todo.txt"),
      make.delete("lib/main.js"),
    );
    await assert.rejects(apply(), /disk is full/);
    const texts = ["a", "README.md", "todo.txt", "lib/main.js"].map((name) => project.read(name));
    assert.deepEqual(texts, ["A", "hello\n", "one\ntwo\n", "main\n"]);
    assert.deepEqual([project.has("deep"), await journal.undoable()], [false, []]);
  });

  it("do not let two names of one file overwrite each other", async () => {
    const { project, turn, make } = journaled({ a: "1\n2\n" });
    linkSync(project.path("a"), project.path("b"));
    await assert.rejects(turn(make.edit("a", "1", "x"), make.edit("b", "2", "y")), /nothing was written/);
    assert.equal(project.read("a"), "1\n2\n");
  });
});
