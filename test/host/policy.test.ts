import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import { read, write } from "../support/calls";
import { eventually } from "../support/eventually";
import { Folder } from "../support/folder";
import { configure, execute, open, project, proposalTab, replaceIn, tabs, useAgent } from "./assent";

const SETTINGS = ".vscode/settings.json";
const setRules = (rules: object) => project().write({ [SETTINGS]: JSON.stringify(rules) });

describe("policy in the editor", () => {
  const agent = useAgent();

  async function asksAndIsRejected(file: string): Promise<void> {
    const told = agent.run(write(file, "{}\n"));
    await proposalTab(path.basename(file));
    await execute("assent.reject");
    assert.match((await told)[0]!, /rejected/);
    assert.equal(project().has(file), false);
  }

  it("asks again after Approve once", async () => {
    const told = agent.run(write("once/a.txt", "a\n"));
    await proposalTab("a.txt");
    await execute("assent.approveOnce");
    await told;
    await asksAndIsRejected("once/b.txt");
  });

  it("saves one rule for Approve always, and keeps the rest of the settings file", async () => {
    project().write({
      [SETTINGS]: '{\n  // Team style\n  "editor.tabSize": 3,\n  "assent.deny": ["read(vault/**)"],\n}\n',
    });
    await configure({ allow: ["edit(mine/**)"] });
    try {
      const told = agent.run(write("kept/a.txt", "a\n"), write("kept/deep/b.txt", "b\n"), read("vault/key.txt"));
      await proposalTab("a.txt");
      await execute("assent.approveAlways");
      assert.match((await told)[2]!, /^Denied/);
    } finally {
      await configure({ allow: undefined });
    }
    assert.equal(project().read("kept/deep/b.txt"), "b\n");
    const saved = project().read(SETTINGS);
    assert.match(saved, /\/\/ Team style\n {2}"editor.tabSize": 3,/);
    assert.match(saved, /"assent.allow": \[\s*"edit\(kept\/\*\*\)"\s*\]/);
  });

  it("lets an allow rule typed into the settings file settle a waiting request", async () => {
    setRules({ "assent.allow": [] });
    const told = agent.run(write("by-hand/a.txt", "a\n"));
    await proposalTab("a.txt");
    const { document } = await open(SETTINGS);
    await replaceIn(document, "[]", '["edit(by-hand/**)"]');
    await document.save();
    await told;
    assert.equal(project().read("by-hand/a.txt"), "a\n");
  });

  it("lets a new deny rule settle a waiting request", async () => {
    const told = agent.run(write("frozen/a.txt", "a\n"));
    await proposalTab("a.txt");
    setRules({ "assent.deny": ["edit(frozen/**)"] });
    assert.match((await told)[0]!, /^Denied.*edit\(frozen\/\*\*\)/);
    await eventually(() => assert.deepEqual(tabs(), []));
  });

  it("does not take an allow rule that another program wrote", async () => {
    setRules({ "assent.allow": ["edit(pulled/**)"] });
    await asksAndIsRejected("pulled/a.txt");
  });

  it("keeps the other rules beside a bad allow rule", async () => {
    setRules({ "assent.allow": ["run(sort 'b (x"], "assent.deny": ["edit(held/**)"] });
    assert.match((await agent.run(write("held/a.txt", "a\n")))[0]!, /^Denied/);
  });

  it("denies a read of a file that is open with unsaved text, and does not send its selection", async () => {
    setRules({ "assent.deny": ["read(private/**)"] });
    project().write({ "private/notes.txt": "saved-words\n" });
    const editor = await open("private/notes.txt");
    await replaceIn(editor.document, "saved", "typed");
    editor.selection = new vscode.Selection(0, 0, 1, 0);
    assert.match((await agent.run(read("private/notes.txt")))[0]!, /^Denied/);
    assert.doesNotMatch(JSON.stringify(agent.model.requests.map(({ body }) => body)), /(saved|typed)-words/);
  });

  it("sends the active file and its selection with the task", async () => {
    project().write({ "context.txt": "left-out\nchosen-words\n" });
    (await open("context.txt")).selection = new vscode.Selection(1, 0, 1, 12);
    await agent.run();
    const sent = JSON.stringify(agent.model.requests[0]!.body.messages);
    assert.match(sent, /context\.txt.*chosen-words/);
    assert.doesNotMatch(sent, /left-out/);
  });

  describe("in Accept Edits", () => {
    before(() => execute("assent.cycleMode"));
    after(async () => {
      await execute("assent.cycleMode");
      await execute("assent.cycleMode");
    });

    it("opens no tab and leaves the active editor", async () => {
      project().write({ "notes.txt": "notes\n" });
      const { document } = await open("notes.txt");
      const opened: string[] = [];
      const watch = vscode.window.tabGroups.onDidChangeTabs((event) =>
        opened.push(...event.opened.map(({ label }) => label)),
      );
      const files = ["a", "b", "c", "d"].map((name) => `quiet/${name}.txt`);
      await agent.run(...files.map((file) => write(file, file)));
      watch.dispose();
      assert.deepEqual(
        files.map((file) => project().read(file)),
        files,
      );
      assert.deepEqual(opened, []);
      assert.equal(vscode.window.activeTextEditor?.document, document);
    });

    it("asks where an ask rule matches", async () => {
      setRules({ "assent.ask": ["edit(careful/**)"] });
      await asksAndIsRejected("careful/a.txt");
    });

    it("asks for a protected file", () => asksAndIsRejected(".vscode/tasks.json"));

    it("asks for a secret file", () => asksAndIsRejected(".env"));

    it("asks for a link that leads out of the workspace", async () => {
      symlinkSync(new Folder(project().path("../elsewhere")).root, project().path("link"), "junction");
      await asksAndIsRejected("link/a.txt");
    });
  });
});
