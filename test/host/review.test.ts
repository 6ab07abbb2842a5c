import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import * as vscode from "vscode";
import { edit, write } from "../support/calls";
import { eventually } from "../support/eventually";
import {
  configure,
  execute,
  open,
  project,
  proposal,
  proposalTab,
  proposalTabs,
  replaceIn,
  tabs,
  useAgent,
} from "./assent";

describe("reviewing a change", () => {
  const agent = useAgent();

  it("shows both sides, and writes nothing before the approval", async () => {
    project().write({ "plain.txt": "one\n" });
    const told = agent.run(edit("plain.txt", "one", "two"));
    const { original } = (await proposalTab("plain.txt")).input;
    assert.equal((await vscode.workspace.openTextDocument(original)).getText(), "one\n");
    assert.equal((await proposal("plain.txt")).getText(), "two\n");
    assert.equal(project().read("plain.txt"), "one\n");
    await execute("assent.approveOnce");
    await told;
    assert.equal(project().read("plain.txt"), "two\n");
  });

  for (const state of ["unsaved", "saved"]) {
    it(`writes the ${state} edits of a proposal, tells the model, and leaves no proposal to type into`, async () => {
      const file = `${state}.py`;
      project().write({ [file]: "limit = 1\n" });
      const told = agent.run(edit(file, "1", "5"));
      const document = await proposal(file);
      await replaceIn(document, "5", "3");
      if (state === "saved") assert.ok(await document.save());
      assert.equal(project().read(file), "limit = 1\n");
      await execute("assent.approveOnce");
      assert.match((await told)[0]!, /-limit = 5\n\+limit = 3/);
      assert.equal(project().read(file), "limit = 3\n");
      await eventually(() =>
        assert.deepEqual(
          tabs().filter(({ label }) => label.includes("proposed")),
          [],
        ),
      );
      await assert.rejects(async () => vscode.workspace.fs.writeFile(document.uri, Buffer.from("late")));
    });
  }

  it("rejects a request whose tab was closed, and the agent goes on", async () => {
    const told = agent.run(write("closed/a.txt", "a\n"), write("closed/b.txt", "b\n"));
    await vscode.window.tabGroups.close(await proposalTab("a.txt"));
    await execute("assent.reject");
    await proposalTab("b.txt");
    await execute("assent.approveOnce");
    assert.match((await told)[0]!, /rejected/);
    assert.deepEqual([project().has("closed/a.txt"), project().has("closed/b.txt")], [false, true]);
  });

  it("closes answered diffs, and reopens a waiting one that was closed", async () => {
    const names = ["1.txt", "2.txt", "3.txt", "4.txt"];
    const told = agent.run(...names.map((name) => write(`tabs/${name}`, `${name}\n`)));
    for (const name of names.slice(0, 3)) {
      await proposalTab(name);
      await execute("assent.approveOnce");
    }
    const last = await proposalTab("4.txt");
    await eventually(() => assert.equal(proposalTabs().length, 1));
    await vscode.window.tabGroups.close(last);
    await execute("assent.showPending");
    assert.equal((await proposal("4.txt")).getText(), "4.txt\n");
    assert.equal(project().has("tabs/4.txt"), false);
    await execute("assent.approveOnce");
    await told;
    assert.equal(project().read("tabs/4.txt"), "4.txt\n");
  });

  it("opens beside the editor that the user is typing in", async () => {
    project().write({ "busy.txt": "" });
    const { document } = await open("busy.txt");
    const told = agent.run(write("beside.txt", "x\n"));
    await proposalTab("beside.txt");
    await eventually(() =>
      assert.ok(vscode.window.visibleTextEditors.some((shown) => shown.document.getText() === "x\n")),
    );
    await execute("type", { text: " \n" });
    await eventually(() => assert.equal(document.lineCount, 2));
    await execute("assent.reject");
    assert.match((await told)[0]!, /rejected/);
  });

  it("shows a change whose tab was closed, rather than approve it unseen", async () => {
    const told = agent.run(write("unseen.txt", "x\n"));
    await vscode.window.tabGroups.close(await proposalTab("unseen.txt"));
    await execute("assent.approveOnce");
    await proposalTab("unseen.txt");
    assert.equal(project().has("unseen.txt"), false);
    await execute("assent.approveOnce");
    await told;
    assert.equal(project().read("unseen.txt"), "x\n");
  });

  for (const [ending, end] of Object.entries({
    stop: () => execute("assent.stop"),
    "stale file": () => (appendFileSync(project().path("stale file.cfg"), "b=9\n"), execute("assent.approveOnce")),
    "deny rule": () => configure({ deny: ["edit(deny*)"] }),
  })) {
    it(`gives edits back after a ${ending}`, async () => {
      const file = `${ending}.cfg`;
      project().write({ [file]: "a=1\n" });
      const running = agent.start(edit(file, "1", "2"));
      await replaceIn(await proposal(file), "2", ending);
      await end();
      await running;
      await configure({ deny: undefined });
      const opening = execute("assent.openUnusedEdit");
      const { input } = await eventually(async () => {
        await execute("workbench.action.acceptSelectedQuickOpenItem");
        return tabs().find(({ label }) => label.startsWith(`${file} (your version`)) ?? assert.fail("It is not open.");
      });
      await opening;
      const mine = await vscode.workspace.openTextDocument((input as vscode.TabInputTextDiff).original);
      assert.equal(mine.getText(), `a=${ending}\n`);
    });
  }

  it("takes the first of two answers", async () => {
    const told = agent.run(write("first.txt", "x\n"));
    await proposalTab("first.txt");
    await Promise.all([execute("assent.reject"), execute("assent.approveOnce")]);
    assert.match((await told)[0]!, /rejected/);
    assert.equal(project().has("first.txt"), false);
  });

  it("opens a text diff for a file type that is mapped to a preview", async () => {
    await configure({ editorAssociations: { "*.md": "vscode.markdown.preview.editor" } }, "workbench");
    try {
      project().write({ "NEWS.md": "# Old\n" });
      const told = agent.run(edit("NEWS.md", "Old", "New"));
      assert.equal((await proposal("NEWS.md")).getText(), "# New\n");
      await execute("assent.reject");
      await told;
    } finally {
      await configure({ editorAssociations: undefined }, "workbench");
    }
  });

  for (const count of [200, 50_000]) {
    it(`shows a new file of ${count} lines, which can be rejected`, async () => {
      const file = `large-${count}.txt`;
      const told = agent.run(write(file, "x\n".repeat(count)));
      assert.equal((await proposal(file)).lineCount, count + 1);
      await execute("assent.reject");
      assert.match((await told)[0]!, /rejected/);
      assert.equal(project().has(file), false);
    });
  }

  it("builds on unsaved edits, and keeps them", async () => {
    project().write({ "dirty.go": "package main\n\nvar size = 1\n" });
    const { document } = await open("dirty.go");
    await replaceIn(document, "package", "// mine\npackage");
    const told = agent.run(edit("dirty.go", "size = 1", "size = 2"));
    const both = "// mine\npackage main\n\nvar size = 2\n";
    assert.equal((await proposal("dirty.go")).getText(), both);
    await execute("assent.approveOnce");
    await told;
    assert.deepEqual([document.getText(), project().read("dirty.go")], [both, both]);
  });

  it("does not write over what the user typed into the file during the review", async () => {
    project().write({ "typed.txt": "a\nb\n" });
    const { document } = await open("typed.txt");
    const told = agent.run(edit("typed.txt", "a", "A"));
    await proposalTab("typed.txt");
    await replaceIn(document, "b", "mine");
    await execute("assent.approveOnce");
    assert.match((await told)[0]!, /changed after/);
    assert.deepEqual([document.getText(), project().read("typed.txt")], ["a\nmine\n", "a\nb\n"]);
  });

  it("does not write over what another program changed during the review", async () => {
    project().write({ "stale.ini": "a=1\n" });
    const told = agent.run(edit("stale.ini", "1", "2"));
    await proposalTab("stale.ini");
    appendFileSync(project().path("stale.ini"), "b=9\n");
    await execute("assent.approveOnce");
    assert.match((await told)[0]!, /changed after/);
    assert.equal(project().read("stale.ini"), "a=1\nb=9\n");
  });
});
