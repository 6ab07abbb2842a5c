import assert from "node:assert/strict";
import { edit, plan, write } from "../support/calls";
import { ConversationView } from "../support/conversation";
import { useSession } from "../support/use-session";
import { diff, ScriptedAgent } from "../unit/bridges/acp-scripted";

describe("edits that were not used", () => {
  const session = useSession();
  const row = async (name: string) =>
    (await session().editor.pendingView()).getByRole("treeitem").filter({ hasText: `Your version of ${name}` });
  const shown = (text: string) => session().editor.page.locator(".editor-instance .view-line", { hasText: text });

  it("outlast Reject, their notification and a reload, until they are discarded", async () => {
    const { editor } = session();
    editor.workspace.write({ "refused.ini": "tries = 1\n" });
    await session().start(edit("refused.ini", "1", "5"));
    await editor.editProposal("5", "tries = handmade\n");
    await editor.titleButton("Reject").click();
    await session().results();
    await editor.notification("Your edits to refused.ini were not used").waitFor();
    await editor.tab("proposed").waitFor({ state: "hidden" });

    await editor.reload();
    await (await row("refused.ini")).click();
    await shown("handmade").first().waitFor();
    await editor.screenshot("unused-edit");
    assert.equal(await editor.notification("were not used").count(), 0);
    assert.equal(editor.workspace.read("refused.ini"), "tries = 1\n");
    await (await row("refused.ini")).hover();
    await (await row("refused.ini")).getByRole("button", { name: "Discard" }).click();
    await editor.confirm("Discard");
    await editor.page.getByText("Your version of refused.ini").waitFor({ state: "hidden" });
  });

  it("are offered when a plan is stopped", async () => {
    const { editor } = session();
    await editor.switchMode("Plan");
    await session().start(plan("1. Write the changelog.\n"));
    await shown("changelog").click();
    await editor.replaceText("1. Handwritten.\n");
    await editor.palette("Assent: Stop");
    await editor.tab("Plan.md").waitFor({ state: "hidden" });
    await editor.answer("Open my version", "Plan.md");
    await shown("Handwritten").waitFor();
    await editor.palette("View: Revert and Close Editor");
  });

  it("are offered for a file that was unticked, and not for one that was written", async () => {
    const { editor } = session();
    await session().play("Add two.", { calls: [write("two/left.txt", "first\n"), write("two/taken.txt", "second\n")] });
    await editor.editProposal("first", "mine\n", "left.txt");
    await editor.editProposal("second", "also\n", "taken.txt");
    await editor.diffEntry("taken.txt").getByText("also").waitFor();
    const box = (checked: boolean) =>
      editor.page.locator(".sidebar .monaco-list-row", { hasText: /^left\.txt/ }).getByRole("checkbox", { checked });
    await editor.pendingView();
    await box(true).click();
    await box(false).waitFor();
    await new ConversationView(editor).card("1 of 2 files").waitFor({ state: "attached" });
    await editor.titleButton("Approve once").click();
    await session().results();
    await editor.notification("Your edits to two/left.txt were not used").waitFor();
    await (await row("left.txt")).waitFor();
    assert.deepEqual([editor.workspace.read("two/taken.txt"), await (await row("taken.txt")).count()], ["also\n", 0]);
  });

  it("are offered where the file changed across a reload", async () => {
    const { editor } = session();
    editor.workspace.write({ "moved-on.ini": "tries = 1\n" });
    await session().start(edit("moved-on.ini", "1", "5"));
    await editor.editProposal("5", "tries = laboured\n");
    editor.workspace.write({ "moved-on.ini": "other = 2\n" });
    await editor.reload();
    await editor.notification("Your edits to moved-on.ini").waitFor();
    await editor.screenshot("unused-after-reload");
    await editor.answer("Open my version", "moved-on.ini");
    await editor.tab("your version").waitFor();
    await shown("laboured").first().waitFor();
    assert.equal(editor.workspace.read("moved-on.ini"), "other = 2\n");
    await editor.tab("proposed").waitFor({ state: "hidden" });
  });
});

describe("edits to another agent's proposal", () => {
  const agent = new ScriptedAgent();
  // Under this name an agent has Assent write for it, so its proposals can be edited.
  const session = useSession({ settings: { "assent.agent": "gemini", "assent.agents": { gemini: agent.entry } } });

  it("are offered only where that agent does not have them written", async () => {
    const { editor } = session();
    const { workspace } = editor;
    workspace.write({ "taken.txt": "old\n", "left.txt": "old\n" });
    const [taken, left] = [workspace.path("taken.txt"), workspace.path("left.txt")];
    agent.script({
      "Greet.": [
        { ask: diff(taken, "old\n", "first\n"), then: [{ write: { path: taken, content: "first\n" } }] },
        { ask: diff(left, "old\n", "second\n"), then: [] },
      ],
    });
    await (await ConversationView.open(editor)).send("Greet.");
    for (const [file, proposed] of Object.entries({ "taken.txt": "first", "left.txt": "second" })) {
      await editor.editProposal(proposed, "friends\n");
      await editor.answer("Approve once", file);
    }
    await editor.answer("Open my version", "left.txt");
    await editor.diff.getByText("friends").first().waitFor();
    assert.deepEqual([workspace.read("taken.txt"), workspace.read("left.txt")], ["friends\n", "old\n"]);
    const pending = await editor.pendingView();
    await pending.getByText("Your version of left.txt").waitFor();
    assert.equal(await pending.getByRole("treeitem").count(), 1);
  });
});
