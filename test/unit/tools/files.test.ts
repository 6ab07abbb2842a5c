import assert from "node:assert/strict";
import { mkdirSync, readFileSync, truncateSync } from "node:fs";
import { MAX_FILE_BYTES } from "../../../src/workspace/file-state";
import { withBuffers } from "../workspace/editors";
import { toolbox } from "./toolbox";

const BINARY = Buffer.from([0x89, 0, 0xff, 0x0d, 0x0a]);

describe("read_file", () => {
  it("numbers lines, whatever the mark and endings", async () => {
    const { done } = toolbox({ windows: "\uFEFFone\r\ntwo", empty: "" });
    for (const path of ["todo.txt", "windows"]) assert.equal(await done("read_file", { path }), "1\tone\n2\ttwo");
    assert.equal(await done("read_file", { path: "empty" }), "[The file is empty.]");
    assert.equal(await done("read_file", { path: "~/diary.txt" }), "1\tdear");
  });

  it("pages by lines and by size, and shortens long lines", async () => {
    const { done } = toolbox({ tall: "x\n".repeat(2500), wide: `${"x".repeat(2100)}\n`.repeat(100) });
    assert.match(await done("read_file", { path: "tall" }), /\[Lines 1-2000 of 2500\. Continue with offset 2001\.\]$/);
    assert.match(await done("read_file", { path: "tall", offset: 7, limit: 1 }), /^7\tx\n\[Lines 7-7 /);
    assert.equal(await done("read_file", { path: "tall", offset: 2500 }), "2500\tx");
    assert.match(await done("read_file", { path: "wide" }), /^1\tx{2000}\[100 more characters\]\n[^]*offset 25\.\]$/);
  });

  it("shows a notebook as its cells, then their outputs", async () => {
    const outputs = [{ text: ["2\n"] }, { data: { "image/png": "AAAA" } }];
    const { done } = toolbox({
      "a.ipynb": JSON.stringify({ cells: [{ cell_type: "code", source: "1 + 1", outputs }] }),
    });
    assert.equal(
      await done("read_file", { path: "a.ipynb" }),
      "1\t<<< cell 1: code >>>\n2\t1 + 1\n3\t<<< output of cell 1, read-only >>>\n4\t2\n5\t[image/png]",
    );
  });

  it("shows unsaved edits", async () => {
    const buffers = new Map<string, string>();
    const { project, done } = toolbox({}, {}, { documents: withBuffers(buffers) });
    buffers.set(project.path("todo.txt"), "typed\n");
    assert.equal(await done("read_file", { path: "todo.txt" }), "1\ttyped");
  });
});

describe("list_files", () => {
  it("lists one folder, with folders and links marked", async () => {
    const { project, done } = toolbox();
    assert.match(await done("list_files", {}), /^\.env\n\.git\/\n[^]*\naway@\nlib\/\npackage\.json\n/);
    mkdirSync(project.path("empty"));
    assert.equal(await done("list_files", { path: "empty" }), "[The folder is empty.]");
  });

  it("says how much it leaves out", async () => {
    const { done } = toolbox(Object.fromEntries(Array.from({ length: 1003 }, (_, index) => [`many/${index}`, ""])));
    assert.match(await done("list_files", { path: "many" }), /\n\[3 more not shown\./);
  });
});

describe("the tools that change files", () => {
  it("write_file creates a file with its folders, or replaces one", async () => {
    const { project, done } = toolbox();
    assert.match(await done("write_file", { path: "a/b/c.txt", content: "1\n" }), /^Created /);
    assert.match(await done("write_file", { path: "a/b/c.txt", content: "2\n" }), /^Changed /);
    assert.match(await done("write_file", { path: "a/b/c.txt", content: "2\n" }), /already has this content/);
    assert.equal(project.read("a/b/c.txt"), "2\n");
  });

  it("edit_file replaces one occurrence or all, literally", async () => {
    const { project, done } = toolbox();
    await done("edit_file", { path: "todo.txt", old_string: "two", new_string: "two $1" });
    await done("edit_file", { path: "todo.txt", old_string: "o", new_string: "oo", replace_all: true });
    assert.equal(project.read("todo.txt"), "oone\ntwoo $1\n");
  });

  it("copy_file, move_file and delete_file take binary files", async () => {
    const { project, asked, done } = toolbox({ image: BINARY });
    await done("copy_file", { src: "image", dst: "a/copy" });
    await done("move_file", { src: "a/copy", dst: "b/moved" });
    await done("delete_file", { path: "image" });
    assert.deepEqual(readFileSync(project.path("b/moved")), BINARY);
    assert.deepEqual([project.has("image"), project.has("a/copy")], [false, false]);
    assert.deepEqual(asked.at(-1)?.changes?.files, [
      {
        path: project.path("image"),
        before: "Binary file, 5 bytes",
        after: undefined,
        editable: false,
        isDescribed: true,
      },
    ]);
  });
});

describe("a file tool that cannot do its job", () => {
  const edit = (old_string: string, new_string: string, path = "todo.txt") => ({ path, old_string, new_string });
  const mistakes: [string, object, RegExp][] = [
    ["read_file", {}, /Invalid arguments[^]*path/],
    ["read_file", { path: "missing" }, /does not exist/],
    ["read_file", { path: "lib" }, /is a folder/],
    ["read_file", { path: "image" }, /not text/],
    ["read_file", { path: "huge" }, /too large/],
    ["read_file", { path: "todo.txt", offset: 3 }, /ends at line 2/],
    ["list_files", { path: "missing" }, /no such file or directory/],
    ["list_files", { path: "todo.txt" }, /not a directory/],
    ["write_file", { path: "lib", content: "" }, /is a folder/],
    ["write_file", { path: "todo.txt/a", content: "" }, /not a directory/],
    ["edit_file", edit("a", "b", "missing"), /does not exist/],
    ["edit_file", edit("three", "3"), /not found/],
    ["edit_file", edit("o", "0"), /more than once/],
    ["edit_file", edit("one", "one"), /are the same/],
    ["edit_file", edit("", "a"), /Invalid arguments/],
    ["delete_file", { path: "missing" }, /does not exist/],
    ["delete_file", { path: "lib" }, /is a folder/],
    ...["move_file", "copy_file"].flatMap((tool): [string, object, RegExp][] => [
      [tool, { src: "missing", dst: "new" }, /does not exist/],
      [tool, { src: "lib", dst: "new" }, /is a folder/],
      [tool, { src: "todo.txt", dst: "README.md" }, /already exists/],
      [tool, { src: "todo.txt", dst: "todo.txt" }, /already exists/],
    ]),
  ];
  for (const [tool, args, message] of mistakes) {
    it(`says why, without a prompt: ${tool} ${JSON.stringify(args)}`, async () => {
      const { project, asked, failed } = toolbox({ image: BINARY, huge: "" });
      truncateSync(project.path("huge"), MAX_FILE_BYTES + 1);
      assert.match(await failed(tool, args), message);
      assert.deepEqual([asked.length, project.read("todo.txt")], [0, "one\ntwo\n"]);
    });
  }
});
