import assert from "node:assert/strict";
import { command, edit, oneTurnEach } from "../../support/calls";
import { Project } from "../project";
import { toolbox } from "../tools/toolbox";
import { DONE, openWindow, runAgent, useModel } from "./agent";

const SOURCE = "// Sums.\nfunction total(items) {\n\treturn items.reduce(add, 0);\n}\n";
const patchOf = (line: string) =>
  `*** Begin Patch\n*** Update File: a.js\n function total(items) {\n-${line}\n+\treturn 0;\n*** End Patch`;

describe("a model's slips", () => {
  const { playing, sent } = useModel();

  it("are shown the nearest text and how it differs, and change nothing", async () => {
    const box = toolbox({ "a.js": SOURCE });
    const miss = (text: string) => box.failed("edit_file", edit("a.js", text, "x").input as object);
    assert.match(
      await miss("function total(items) {\n  return items.reduce(add, 0);\n}"),
      /Line 3 is indented with 1 tab, and yours with 2 spaces\.\n2\tfunction total\(items\) \{\n3\t\treturn/,
    );
    assert.match(await miss("return items.reduce(sum, 0);"), /Line 3 is the first that differs/);
    assert.doesNotMatch(await miss("something else entirely"), /nearest/);
    assert.match(await box.failed("apply_patch", { patch: patchOf("\treturn items.reduce(add,0);") }), /white space/);
    assert.equal(box.project.read("a.js"), SOURCE);
  });

  it("are shown nothing of a file that the agent may not read unasked", async () => {
    const box = toolbox({ "vault/a.js": SOURCE, ".env": "NAME=private words\n" }, { "assent.ask": ["read(vault/**)"] });
    for (const [file, text] of [
      ["vault/a.js", "return items.reduce(sum, 0);"],
      [".env", "NAME=private x"],
    ])
      assert.doesNotMatch(await box.failed("edit_file", edit(file!, text!, "x").input as object), /nearest/);
  });

  it("are not told why an edit failed on a copy that nobody has approved", async () => {
    const project = new Project({ "vault/a.js": SOURCE });
    project.settings({ "assent.ask": ["read(vault/**)"] });
    const calls = [
      { tool: "copy_file", input: { src: "vault/a.js", dst: "b.js" } },
      edit("b.js", "total(items) {\n\n.", "x"),
    ];
    await runAgent(await playing({ calls }, DONE), { project, ask: async () => ({ choice: "reject" }) });
    assert.match(sent(), /Send it again by itself/);
    assert.doesNotMatch(sent(), /reduce|not found/);
  });

  it("include a patch typed as a command, which is reviewed as an edit", async () => {
    const typed = command(`apply_patch <<'EOF'\n${patchOf("\treturn items.reduce(add, 0);")}\nEOF\n`);
    const run = await runAgent(await playing({ calls: [typed] }, DONE), { project: new Project({ "a.js": SOURCE }) });
    assert.deepEqual([run.asked[0]!.call.tool, run.asked[0]!.changes?.files.length], ["apply_patch", 1]);
    assert.match(run.project.read("a.js"), /return 0;/);
  });

  it("include missing that a job has ended, of which it hears once", async () => {
    const job = { tool: "execute_command", input: { command: "sleep 2; touch over", background: true } };
    const calls = [job, command("until [ -e over ]; do sleep 0.1; done; sleep 1"), command("true")];
    await runAgent(await playing(...oneTurnEach(calls), DONE));
    assert.equal(sent().match(/have ended or were stopped: job-/g)?.length, 1);
  });

  it("include taking a job for running after a reload", async () => {
    const job = { tool: "execute_command", input: { command: "sleep 60", background: true } };
    const { project, conversation } = await runAgent(await playing({ calls: [job] }, DONE));
    conversation.close();
    const reopened = await openWindow(playing(...oneTurnEach([command("true")]), DONE), { project }).assent.open(
      conversation.id,
    );
    await reopened.send({ text: "Go on." });
    reopened.close();
    assert.equal(sent().match(/have ended or were stopped: job-/g)?.length, 1);
  });
});
