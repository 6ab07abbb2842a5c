import assert from "node:assert/strict";
import { Project } from "../project";
import { gated } from "../tools/toolbox";

const lines = (from: number, to: number) =>
  Array.from({ length: to - from }, (_, at) => `const value${from + at} = ${from + at};\n`).join("");

function editing(before: string, settings: Record<string, unknown> = { mode: "accept_edits" }) {
  const project = new Project({ "a.js": before });
  project.userSettings = settings;
  return gated([], () => "reject", project);
}

describe("an edit that leaves text out", () => {
  const placeholders = [
    "// ... rest of the code unchanged",
    "# el resto sigue igual",
    "<!-- 其余代码不变 -->",
    "{/* wie gehabt */}",
    "(le reste ne change pas)",
    "...",
    "The remaining lines are omitted.",
  ];
  for (const [before, after] of [
    [lines(0, 3000), "one();\n// rest of the code unchanged\n"],
    [lines(0, 3000), "one();\nRest wie gehabt\n"],
    [lines(0, 600), lines(0, 400)],
    ["x".repeat(9000), "y"],
    [lines(0, 8), `${lines(0, 4)}// ... existing code ...\n${lines(100, 130)}`],
    ...placeholders.map((text) => [lines(0, 200), `${lines(0, 90)}${text}\n${lines(105, 200)}`]),
  ] as [string, string][]) {
    it(`asks for ${JSON.stringify(after.replace(/const.*\n/g, ""))} over ${before.length} characters`, async () => {
      const { call, asked, project } = editing(before);
      assert.equal((await call("write_file", { path: "a.js", content: after })).status, "rejected");
      assert.match(
        asked[0]!.verdict.reasons[0]!.action,
        /^(drops \d+%|puts a comment in the place of \d+ lines) of a.js$/,
      );
      assert.deepEqual([asked[0]!.always, project.read("a.js")], [undefined, before]);
    });
  }

  it("asks under an allow rule, and for an edit or a patch", async () => {
    const { call, asked } = editing(lines(0, 200), { allow: ["edit(**)"] });
    await call("edit_file", { path: "a.js", old_string: lines(10, 30), new_string: "// som før\n" });
    const hunk = `@@\n${lines(10, 30).replace(/^c/gm, "-c")}+/* ... */`;
    await call("apply_patch", { patch: `*** Begin Patch\n*** Update File: a.js\n${hunk}\n*** End Patch` });
    assert.equal(asked.length, 2);
  });

  const shortened = `${lines(0, 90)}// ... rest of the file unchanged ...\n`;
  for (const start of ["cat > a.js <<'E'", "cat <<E >| a.js", "tee a.js <<'E'", "cat <<'E' | tee a.js > /dev/null"]) {
    it(`asks for a here-document in ${start}`, async () => {
      const { call, asked, project } = editing(lines(0, 200));
      assert.equal((await call("execute_command", { command: `${start}\n${shortened}E` })).status, "rejected");
      assert.match(asked[0]!.verdict.reasons[0]!.action, /^drops \d+% of a.js$/);
      assert.equal(project.read("a.js"), lines(0, 200));
    });
  }

  it("is not a here-document that is appended, makes a file, or holds the whole text", async () => {
    const { done, asked } = editing(lines(0, 200));
    for (const start of ["cat >> a.js", "tee -a a.js", "cat > new.js"])
      await done("execute_command", { command: `${start} <<'E'\n${shortened}E` });
    await done("execute_command", { command: `cat > a.js <<'E'\n${lines(0, 400)}E` });
    assert.equal(asked.length, 0);
  });

  it("asks when only the start of the file was read", async () => {
    const { call, done, project } = editing(lines(0, 3000));
    assert.doesNotMatch(await done("read_file", { path: "a.js" }), /value2999/);
    const content = "const value0 = 1;\n// The rest is unchanged.\n";
    assert.equal((await call("write_file", { path: "a.js", content })).status, "rejected");
    assert.equal(project.read("a.js"), lines(0, 3000));
  });

  it("is refused with advice where nobody is asked", async () => {
    const { call } = editing(lines(0, 200), { mode: "dont_ask", allow: ["write_file"] });
    const { status, text } = await call("write_file", { path: "a.js", content: "// as it was\n" });
    assert.deepEqual([status, text.includes("give the whole text")], ["denied", true]);
  });

  it("is not an ordinary rewrite, a new comment, or lines that an edit names and removes", async () => {
    const { done, asked } = editing(lines(0, 200));
    await done("write_file", { path: "a.js", content: `// Starts here.\n${lines(200, 390)}` });
    await done("edit_file", {
      path: "a.js",
      old_string: lines(200, 205),
      new_string: "// All at once.\nf(\n...all,\n);\n",
    });
    await done("edit_file", { path: "a.js", old_string: lines(210, 390), new_string: "" });
    await done("write_file", { path: "new.js", content: "// ... rest of the code\n" });
    assert.equal(asked.length, 0);
  });
});
