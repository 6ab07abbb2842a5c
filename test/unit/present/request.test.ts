import assert from "node:assert/strict";
import path from "node:path";
import { cardOf, type Card } from "../../../src/approvers/card";
import { layoutOf } from "../../../src/approvers/chat/layout";
import { RemoteApprover } from "../../../src/approvers/remote";
import { requestOf } from "../../../src/approvers/webhook/wire";
import type { ApprovalRequest } from "../../../src/gate/approver";
import { displayOf, subjectOf } from "../../../src/gate/tool-display";
import { toCsv } from "../../../src/log/export";
import { entryOf } from "../../../src/log/redact";
import { grouped, phraseText, shortSubject } from "../../../src/present/actions";
import { notesOf, resultOf } from "../../../src/present/log-entry";
import { describeRequest } from "../../../src/present/request";
import { eventually } from "../../support/eventually";
import { ONCE, REJECT, scripted, type Reply, type Scripted } from "../gate/scripted-gate";

const names = (count: number, stem: string) => Array.from({ length: count }, (_, at) => `${stem}${at}`);
const add = (name: string) => `*** Add File: ${name}\n+x`;
const remove = (name: string) => `*** Delete File: ${name}`;
const overwrite = (name: string) => `*** Update File: ${name}\n-a\n-b\n-c\n+gone`;
const edit = (name: string) => `*** Update File: ${name}\n a\n-b\n+B\n c`;

async function patched(sections: string[], reply: Reply = ONCE) {
  const opened = scripted({ replies: [reply] });
  const existing = ["old", "notes", ...names(7, "e")];
  opened.project.write(Object.fromEntries(existing.map((name) => [name, "a\nb\nc\n"])));
  const report = await opened.call("apply_patch", {
    patch: ["*** Begin Patch", ...sections, "*** End Patch"].join("\n"),
  });
  return { ...opened, report, entry: entryOf(opened.decided.at(-1)!, "cli", []) };
}

async function askedFor(tool: string, args: (root: string) => object) {
  const { call, asked, project } = scripted({ replies: [REJECT] });
  await call(tool, args(project.root));
  return { request: asked[0], root: project.root };
}

describe("what a call does, in words", () => {
  it("names a deletion and an overwrite first, in the request, the row and the log", async () => {
    const sections = [...names(60, "n").map(add), ...names(7, "e").map(edit), overwrite("notes"), remove("old")];
    const { asked, report, entry } = await patched(sections);
    const first = ["deletes old", "overwrites notes", "edits e0"];
    assert.deepEqual(describeRequest(asked[0]).reasons.slice(0, 3).map(phraseText), first);
    assert.equal(report.why, "you approved that it deletes old, overwrites notes, edits e0, e1 and e2, and 64 more");
    assert.deepEqual(
      entry.reasons.slice(0, 3).map(({ action }) => action),
      first,
    );
  });

  it("counts the losses that it has no room to name", async () => {
    const { report } = await patched([add("n"), overwrite("notes"), ...names(7, "e").map(remove)]);
    assert.match(report.why!, /deletes e0, e1, e2, e3 and e4, and 4 more \(2 deleted, 1 overwritten\)$/);
  });

  it("says of an unticked file only that it was left out", async () => {
    const untick: Reply = (_, { edits, project }) => (edits.set(project.path("old"), null), ONCE);
    const { asked, report, entry, project } = await patched([add("n"), remove("old")], untick);
    const { label, headline, reasons } = describeRequest(asked[0], project.root, new Set([project.path("old")]));
    assert.deepEqual([label, headline.title, grouped(reasons)], ["1 file", "Change 1 of 2 files", ["creates n"]]);
    assert.equal(report.why, "1 file left out; you approved that it creates n");
    assert.deepEqual([resultOf(entry), notesOf(entry, project.root)], ["approved, 1 file left out", ["left out: old"]]);
    assert.ok(toCsv([entry]).includes(`"${project.path("old")}"`));
  });

  it("says that nothing was written where a file changed under the review", async () => {
    const { entry } = await patched([edit("notes")], (_, { project }) => (project.write({ notes: "a\nX\nc\n" }), ONCE));
    assert.equal(resultOf(entry), "nothing written");
    assert.match(notesOf(entry)[0], /^nothing was written: .*notes/);
  });

  it("groups by a verb, and not by words that look like one", () => {
    const files = ["a", "b", "c"].map((words) => ({ verb: "edits", words }) as const);
    assert.deepEqual(grouped([...files, { words: "edits what cannot be told" }]), [
      "edits a, b and c",
      "edits what cannot be told",
    ]);
  });

  it("gives a command's folder, shortened only where that names the same place", async () => {
    for (const [cwd, note] of [
      [(root: string) => root, () => ""],
      [() => ".", () => ""],
      [(root: string) => path.join(root, "app"), () => "\n(in app)"],
      [(root: string) => `${root}-other`, (root: string) => `\n(in ${root}-other)`],
      [(root: string) => path.join(root, "~"), (root: string) => `\n(in ${path.join(root, "~")})`],
      [() => "link/..", () => "\n(in link/..)"],
    ]) {
      const { request, root } = await askedFor("execute_command", (root) => ({ command: "regen", cwd: cwd(root) }));
      assert.equal(describeRequest(request, root).text, `regen${note(root)}`);
    }
  });

  it("shortens a logged path, and never a command", () => {
    const root = path.resolve("/project");
    const subject = path.join(root, "make");
    assert.equal(shortSubject({ tool: "write_file", subject }, root), "make");
    assert.equal(shortSubject({ tool: "execute_command", subject }, root), subject);
  });

  it("has a verb for each built-in tool, and a subject that is one of its arguments", () => {
    for (const { name, schema } of scripted({ hasSandbox: true }).tools) {
      const { verb, subject } = displayOf(name);
      assert.notEqual(verb, name);
      if (typeof subject === "string") assert.ok(subject in (schema as unknown as { shape: object }).shape, name);
    }
  });

  it("names what a call is about", () => {
    for (const [tool, args, subject] of [
      ["move_file", { src: "a", dst: "b" }, "a → b"],
      ["grep", { path: "p", pattern: "x" }, "x"],
      ["other", { dst: "b", command: 1, url: "u" }, "u"],
      ["present_plan", { plan: "\n## Title\nsteps" }, "Title"],
      ["apply_patch", { patch: "*** Add File: a\n+x\n+++ b/c\n" }, "a, c"],
      ["apply_patch", { patch: "x" }, '{"patch":"x"}'],
      ["constructor", null, "{}"],
    ] as const)
      assert.equal(subjectOf({ tool, args }), subject);
  });
});

describe("a request that is answered elsewhere", () => {
  const settingOf = (root: string) => ({ run: "run", root, mask: (text: string) => text.replaceAll("hunter2", "***") });

  async function failedScript(more: Partial<ApprovalRequest> = {}): Promise<Card> {
    const { asked, project } = await patched([add("half")], REJECT);
    const call = { tool: "execute_command", args: { command: "./gen" }, changed: [] };
    const text = `${"x".repeat(9000)}\nlogin hunter2\nno space left\n`;
    const contained = [{ type: "output", text, ending: { kind: "exited", code: 3 } }] as const;
    return cardOf({ ...asked[0], call, calls: [call], contained, ...more }, settingOf(project.root));
  }

  it("shows a failed script's exit code, run and the end of its output with its changes", async () => {
    const card = await failedScript();
    const { body, file } = layoutOf(card, 2000);
    assert.match(body, /\(run run\)\n\nIt failed, with exit code 3\.\n\nChanged in the sandbox by: \.\/gen\nhalf\n/);
    assert.match(file!.text, /│ login \*\*\*\n│ no space left\n[^]*\+\+\+ b\/half/);
    assert.match(JSON.stringify(requestOf(card)), /exit code 3.*no space left/);
  });

  it("hides that output where a policy hides the command", async () => {
    const { body } = layoutOf(await failedScript({ policy: { name: "P", hidesCode: true } }), 20_000);
    assert.deepEqual([/exit code 3/.test(body), /gen|no space/.test(body)], [true, false]);
  });

  it("keeps an unticked file out, and tells both sides", async () => {
    const endings: string[] = [];
    const channel = {
      ask: async () => ({ ...ONCE, who: "Ann" }),
      finish: async (_: Card, ending: string) => void endings.push(ending),
    };
    const ask = (request: ApprovalRequest, settled: AbortSignal) =>
      new RemoteApprover("slack", async () => channel, settingOf(opened.project.root), assert.fail).ask(
        request,
        settled,
      );
    const opened: Scripted = scripted({ approver: { ask } });
    const { project, edits, warnings } = opened;
    project.write({ old: "a\n" });
    edits.set(project.path("old"), null);
    await opened.call("apply_patch", { patch: `*** Begin Patch\n${add("n")}\n${remove("old")}\n*** End Patch` });
    assert.deepEqual([project.has("n"), project.has("old")], [true, true]);
    assert.match(warnings.join(), /approved by Ann \(slack\)\. The files that you unticked were left out/);
    await eventually(() =>
      assert.deepEqual(endings, ["Approved by Ann (slack), without 1 file unticked in the editor: old"]),
    );
  });
});
