import assert from "node:assert/strict";
import { createTwoFilesPatch } from "diff";
import fc from "fast-check";
import { applyHunks } from "../../../src/workspace/hunks";
import { parsePatch } from "../../../src/check/patch";
import { Project } from "../project";
import { toolbox } from "./toolbox";

const wrapped = (...lines: string[]) => ["*** Begin Patch", ...lines, "*** End Patch"].join("\n");
const SECTIONS = wrapped(
  ...["*** Add File: a/new.txt", "+fresh"],
  ...["*** Update File: todo.txt", "*** Move to: done.txt", "@@", " one", "-two", "+2"],
  "*** Delete File: README.md",
);
const UNIFIED = `diff --git a/a/new.txt b/a/new.txt
new file mode 100644
--- /dev/null
+++ b/a/new.txt
@@ -0,0 +1 @@
+fresh
diff --git a/todo.txt b/done.txt
rename from todo.txt
rename to done.txt
--- a/todo.txt
+++ b/done.txt
@@ -1,2 +1,2 @@
 one
-two
+2
diff --git a/README.md b/README.md
deleted file mode 100644
--- a/README.md
+++ /dev/null
@@ -1 +0,0 @@
-hello
`;

function patched(text: string, patch: string) {
  const [file] = parsePatch(patch);
  assert.ok(file?.kind === "update");
  return applyHunks(text, file.hunks);
}

describe("apply_patch", () => {
  const forms = { sections: SECTIONS, "a git diff": UNIFIED, CRLF: `\uFEFF${SECTIONS.replaceAll("\n", "\r\n")}\r\n` };
  for (const [name, patch] of Object.entries(forms)) {
    it(`adds, changes, moves and deletes in one review: ${name}`, async () => {
      const { project, asked, done } = toolbox();
      await done("apply_patch", { patch });
      assert.deepEqual([project.read("a/new.txt"), project.read("done.txt")], ["fresh\n", "one\n2\n"]);
      assert.deepEqual([project.has("todo.txt"), project.has("README.md")], [false, false]);
      assert.deepEqual(
        asked.map(({ changes }) => changes?.files.length),
        [3],
      );
    });

    it(`is judged by each path that it touches: ${name}`, () => {
      const project = new Project();
      const decide = (rule: string) => project.check("apply_patch", { patch }, { deny: [rule] }).decision;
      const rules = ["edit(a/**)", "read(todo.txt)", "delete(todo.txt)", "edit(done.txt)", "delete(README.md)"];
      assert.deepEqual([...rules, "edit(lib/**)"].map(decide), [...rules.map(() => "deny"), "ask"]);
    });
  }

  it("changes nothing if one part does not fit", async () => {
    const { project, asked, failed } = toolbox();
    const patch = wrapped("*** Delete File: README.md", "*** Add File: todo.txt", "+x");
    assert.match(await failed("apply_patch", { patch }), /No part.*already exists/);
    assert.deepEqual([asked.length, project.has("README.md")], [0, true]);
  });

  const updates: [string, string, string, string][] = [
    ["old and new text around ===", "a\n b\nc\n", "@@\n b\n===\n-B", "a\n-B\nc\n"],
    ["an anchor", "f():\n x\ng():\n x\n", "@@ g():\n- x\n+ y", "f():\n x\ng():\n y\n"],
    ["one anchor for two hunks", "f():\n a\n b\n", "@@ f():\n- a\n@@ f():\n- b\n+ c", "f():\n c\n"],
    ["the end of the file", "x\nx\n", "-x\n+y\n*** End of File", "x\ny\n"],
    ["mixed endings", "a\r\nb\nc\r\n", " a\n b\n+n", "a\r\nb\nn\r\nc\r\n"],
    ["trailing blanks in context", "a  \nb\n", " a\n-b\n+c", "a  \nc\n"],
    ["no final newline", "a", "+b", "a\nb"],
    ["a blank line of context", "a\n\nb\n", " a\n\n-b", "a\n\n"],
  ];
  for (const [name, before, body, after] of updates) {
    it(`follows ${name}`, () => assert.equal(patched(before, wrapped("*** Update File: f", body)), after));
  }

  const mistakes: [string, RegExp][] = [
    [wrapped("*** Update File: f", "-x", "+y"), /fits in 2 places/],
    [wrapped("*** Update File: f", "-indented", "+y"), /not found/],
    [wrapped("*** Update File: f", "@@ nowhere", "-x"), /after its @@/],
    [wrapped("*** Update File: f", "x"), /does not belong/],
    [wrapped("*** Update File: f"), /no change/],
    [wrapped("*** Rename File: f"), /does not belong/],
    ["*** Begin Patch\n*** Add File: f\n+cut", /does not end/],
    ["diff --git a/f b/f\nold mode 100644\nnew mode 100755\n", /set its mode/],
    ["Please change f.", /names no file/],
  ];
  for (const [patch, message] of mistakes) {
    it(`refuses ${JSON.stringify(patch)}`, () => assert.throws(() => patched("x\nx\n  indented\n", patch), message));
  }

  it("turns any text into any other by their unified diff", () => {
    const text = fc.array(fc.constantFrom("a", "b", "\n", "\n", "-", " "), { maxLength: 40 }).map((s) => s.join(""));
    const holds = (before: string, after: string, context: number) => {
      fc.pre(before !== after);
      assert.equal(patched(before, createTwoFilesPatch("f", "f", before, after, "", "", { context })), after);
    };
    fc.assert(fc.property(text, text, fc.nat(3), holds), { seed: 5, numRuns: 2000 });
  });
});
