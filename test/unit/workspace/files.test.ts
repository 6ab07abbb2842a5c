import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, linkSync, readdirSync, readlinkSync, rmSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { withBuffers } from "./editors";
import { approve, notes } from "./notes";

const STALE = /changed after this change was proposed/;
const modeOf = (path: string) => statSync(path).mode & 0o777;

describe("a change on disk", () => {
  it("keeps the file's mode and leaves no temporary file", async () => {
    const file = notes("a\n");
    const names = readdirSync(file.project.root);
    for (const mode of [0o755, 0o600, 0o666]) {
      chmodSync(file.path, mode);
      await approve(file.write(`${mode}\n`));
      assert.deepEqual([file.text(), modeOf(file.path)], [`${mode}\n`, mode]);
    }
    assert.deepEqual(readdirSync(file.project.root), names);
  });

  describe("on Linux", () => {
    const run = (program: string, ...args: string[]) => execFileSync(program, args, { encoding: "utf8" });
    const attributesOf = (path: string) => run("getfattr", "--absolute-names", "-d", "-m-", "-ehex", path);
    before(function () {
      if (process.platform !== "linux") this.skip();
    });

    it("keeps the ACL and extended attributes, and still replaces the file in one step", async () => {
      const file = notes("a long line\n");
      run("setfacl", "-m", "g:4242:rw,g::r", file.path);
      run("setfattr", "-n", "user.origin", "-v", "0x00ff", file.path);
      const [attributes, { ino, mode }] = [attributesOf(file.path), statSync(file.path)];
      assert.match(attributes, /posix_acl_access[^]*user\.origin=0x00ff/);
      await approve(file.write("b\n"));
      assert.deepEqual([file.text(), attributesOf(file.path), statSync(file.path).mode], ["b\n", attributes, mode]);
      assert.notEqual(statSync(file.path).ino, ino);
    });

    it("does not give a file the default ACL of its folder", async () => {
      const file = notes("a\n");
      run("setfacl", "-d", "-m", "g:4242:rw", file.project.root);
      await approve(file.write("b\n"));
      assert.doesNotMatch(attributesOf(file.path), /posix_acl/);
    });
  });

  it("refuses a file that is read-only, or became so", async () => {
    const file = notes("a\n");
    const proposal = await file.write("b\n");
    chmodSync(file.path, 0o444);
    await assert.rejects(file.write("b\n"), /read-only/);
    await assert.rejects(approve(proposal), /read-only/);
  });

  it("writes through a symbolic link, dangling or not", async () => {
    for (const target of ["todo.txt", "later/new.txt"]) {
      const file = notes();
      symlinkSync(target, file.path);
      await approve(file.write("b\n"));
      assert.deepEqual([readlinkSync(file.path), file.project.read(target)], [target, "b\n"]);
    }
  });

  it("keeps hard links together", async () => {
    const file = notes("a long line\n");
    linkSync(file.path, file.project.path("twin"));
    await approve(file.write("b\n"));
    assert.equal(file.project.read("twin"), "b\n");
  });

  it("refuses a pipe and a loop of links rather than hang", async () => {
    const [pipe, loop] = [notes(), notes()];
    execFileSync("mkfifo", [pipe.path]);
    symlinkSync("notes.txt", loop.path);
    await assert.rejects(pipe.write("a"), /not a regular file/);
    await assert.rejects(loop.write("a"), /symbolic links/);
  });

  it("deletes and moves a link itself, and copies its target", async () => {
    const { project, path, ...file } = notes();
    symlinkSync("todo.txt", path);
    await approve(file.copy("copy"));
    await approve(file.move("moved"));
    assert.equal(readlinkSync(project.path("moved")), "todo.txt");
    await approve(file.delete("moved"));
    assert.deepEqual([project.has("notes.txt"), project.has("moved"), project.has("todo.txt")], [false, false, true]);
    project.write({ "todo.txt": "later" });
    assert.equal(project.read("copy"), "one\ntwo\n");
  });

  it("keeps the mode in a copy, and the very file in a move", async () => {
    const { project, path, ...file } = notes("a\n");
    chmodSync(path, 0o775);
    const { ino } = statSync(path);
    await approve(file.copy("copy"));
    await approve(file.move("moved"));
    assert.deepEqual([modeOf(project.path("copy")), statSync(project.path("moved")).ino], [0o775, ino]);
  });

  describe("after the file changed", () => {
    it("keeps a line that another program appended", async () => {
      const file = notes("a\n");
      const proposals = [
        await file.edit("a", "b"),
        await file.delete(),
        await file.move("other"),
        await file.copy("other"),
      ];
      file.change("a\nappended\n");
      for (const proposal of proposals) await assert.rejects(approve(proposal), STALE);
      assert.deepEqual([file.text(), file.project.has("other")], ["a\nappended\n", false]);
    });

    it("keeps a file that appeared", async () => {
      const file = notes();
      const move = await file.move("notes.txt", "todo.txt");
      const write = await file.write("b\n");
      file.change("theirs");
      for (const proposal of [move, write]) await assert.rejects(approve(proposal), STALE);
      assert.deepEqual([file.text(), file.project.has("todo.txt")], ["theirs", true]);
    });

    it("neither revives a deleted file nor follows a link that took its place", async () => {
      const file = notes("one\ntwo\n");
      const proposal = await file.write("b\n");
      rmSync(file.path);
      await assert.rejects(approve(proposal), STALE);
      symlinkSync("todo.txt", file.path);
      await assert.rejects(approve(proposal), STALE);
    });

    it("goes ahead if only the time changed", async () => {
      const file = notes("a\n");
      const proposal = await file.write("b\n");
      utimesSync(file.path, 1, 1);
      await approve(proposal);
      assert.equal(file.text(), "b\n");
    });

    it("lets only the first of two changes that are approved at once win", async () => {
      const file = notes("a\nb\n");
      const [first, second] = [await file.edit("a", "A"), await file.edit("b", "B")];
      await Promise.all([approve(first), assert.rejects(approve(second), STALE)]);
      assert.equal(file.text(), "A\nb\n");
    });
  });

  describe("with unsaved edits", () => {
    function dirty() {
      const buffers = new Map<string, string>();
      const documents = withBuffers(buffers);
      const file = notes("old\n", documents);
      buffers.set(file.path, "# typed\nold\n");
      return { ...file, buffers, documents };
    }

    it("starts from them, and has the editor save both changes", async () => {
      const file = dirty();
      const proposal = await file.edit("old", "new");
      assert.equal(proposal.changes.files[0]!.before, "# typed\nold\n");
      await approve(proposal);
      assert.deepEqual([file.text(), file.buffers.size], ["# typed\nnew\n", 0]);
    });

    it("goes ahead if the user saved them meanwhile", async () => {
      const file = dirty();
      const proposal = await file.edit("old", "new");
      await file.documents.saveUnsaved(file.path, "# typed\nold\n", undefined);
      await approve(proposal);
      assert.equal(file.text(), "# typed\nnew\n");
    });

    it("writes nothing if the user typed on or discarded them, or the disk changed beneath", async () => {
      const interruptions: ((file: ReturnType<typeof dirty>) => unknown)[] = [
        (file) => file.buffers.set(file.path, "# typed more\nold\n"),
        (file) => file.buffers.clear(),
        (file) => file.change("theirs\n"),
      ];
      for (const interrupt of interruptions) {
        const file = dirty();
        const proposal = await file.edit("old", "new");
        interrupt(file);
        await assert.rejects(approve(proposal), STALE);
        assert.doesNotMatch(file.text(), /new/);
      }
    });

    it("carries them along in a move", async () => {
      const { project, ...file } = dirty();
      await approve(file.move("moved"));
      assert.deepEqual([project.read("moved"), project.has("notes.txt")], ["# typed\nold\n", false]);
    });
  });
});
