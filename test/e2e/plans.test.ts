import assert from "node:assert/strict";
import { plan, write } from "../support/calls";
import { useSession } from "../support/use-session";

describe("a plan", () => {
  const session = useSession();

  it("is approved as the user edited it, and its edits then pass unasked", async () => {
    const { editor } = session();
    await editor.switchMode("Plan");
    await session().start(plan("1. Write the changelog.\n"), write("plans/notes.md", "notes\n"));
    await editor.page.locator(".editor-instance .view-line", { hasText: "changelog" }).click();
    await editor.replaceText("1. Write the notes instead.\n");
    await editor.titleButton("Approve the Plan and Accept Its Edits").click();
    assert.match((await session().results())[0]!, /approved the plan.*\n1\. Write the notes instead\.\n/s);
    assert.equal(editor.workspace.read("plans/notes.md"), "notes\n");
    assert.match(await editor.modeItem.innerText(), /Accept Edits/);
    await editor.tab("Plan.md").waitFor({ state: "hidden" });
  });

  it("is approved into Draft mode", async function () {
    if (process.platform !== "linux") return this.skip();
    const { editor } = session();
    await editor.switchMode("Plan");
    await session().start(plan("Change nothing.\n"));
    await editor.titleButton("Approve the Plan and Work in a Draft").waitFor();
    await editor.answer("Draft");
    assert.match((await session().results())[0]!, /The mode is now Draft/);
    assert.match(await editor.modeItem.innerText(), /Draft/);
  });

  it("goes back with feedback, and once approved for review each edit asks", async () => {
    const { editor } = session();
    await editor.switchMode("Plan");
    await session().start(plan("Rewrite everything.\n"), plan("Change one line.\n"), write("plans/one.txt", "1\n"));
    await editor.answer("Keep planning…");
    await editor.input("Too much.");
    await editor.page.locator(".editor-instance .view-line", { hasText: /one\sline/ }).waitFor();
    assert.match(await editor.modeItem.innerText(), /Plan/);
    await editor.answer("Review each");
    await editor.answer("Reject", "one.txt");
    assert.match((await session().results())[0]!, /keep planning.*Too much\./);
    assert.equal(editor.workspace.has("plans/one.txt"), false);
  });
});
