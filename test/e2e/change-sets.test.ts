import assert from "node:assert/strict";
import { edit, numberedLines, write } from "../support/calls";
import { ConversationView } from "../support/conversation";
import { useSession } from "../support/use-session";

describe("a change to several files", () => {
  const session = useSession();

  it("is written without a rejected file and a reverted hunk, from the multi-file diff's title bar", async () => {
    const { editor } = session();
    const { workspace } = editor;
    const middle = numberedLines(2);
    workspace.write({ "set/hunks.txt": `top\n${middle}bottom\n`, "set/spared.txt": "old\n" });
    const calls = [
      write("set/hunks.txt", `TOP\n${middle}BOTTOM\n`),
      edit("set/spared.txt", "old", "new"),
      write("set/added.txt", "added\n"),
    ];
    await session().play("Change three files.", { calls });
    const entry = editor.diffEntry("hunks.txt");
    await entry.locator(".editor.modified").getByText("BOTTOM", { exact: true }).click();
    await entry.locator(".gutterItem.showAlways").getByRole("button", { name: "Revert Block" }).click();
    await editor.page.locator(".tab.active.dirty").waitFor();
    await editor.titleButton("Choose the Files to Keep").click();
    await editor.pick("spared.txt");
    await editor.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
    await new ConversationView(editor).card().getByRole("checkbox", { name: "spared.txt", checked: false }).waitFor();
    await editor.titleButton("Approve once").click();
    assert.match((await session().results())[1]!, /rejected/);
    assert.deepEqual(
      ["hunks", "spared", "added"].map((name) => workspace.read(`set/${name}.txt`)),
      [`TOP\n${middle}bottom\n`, "old\n", "added\n"],
    );
    await editor.tab("Proposed changes").waitFor({ state: "hidden" });
  });

  it("closes its diff when it holds only new files", async () => {
    const { editor } = session();
    await session().play("Add two.", { calls: [write("fresh/a.txt", "a\n"), write("fresh/b.txt", "b\n")] });
    await editor.diffEntry("b.txt").waitFor();
    await editor.titleButton("Approve always").waitFor();
    await editor.titleButton("Reject").click();
    await session().results();
    await editor.tab("Proposed changes").waitFor({ state: "hidden" });
    assert.equal(editor.workspace.has("fresh"), false);
  });

  it("leaves the focus in an open editor until Review all, and takes a file out in the Pending view", async () => {
    const { editor } = session();
    const { workspace } = editor;
    workspace.write({ "mine.txt": "mine\n" });
    await editor.openFile("mine.txt");
    await session().play("Add two.", { calls: [write("beside/a.txt", "a\n"), write("beside/b.txt", "b\n")] });
    await editor.tab("a.txt (proposed)").waitFor();
    await editor.page.locator(".monaco-editor.focused", { hasText: "mine" }).waitFor();
    await editor.answer("Review all");
    await editor.diffEntry("b.txt").waitFor();
    assert.ok(await editor.page.locator(".view-line", { hasText: "mine" }).isVisible());
    const pending = await editor.pendingView();
    await pending.getByRole("treeitem", { name: "a.txt" }).last().getByRole("checkbox").click();
    await new ConversationView(editor).card().getByRole("checkbox", { name: "a.txt", checked: false }).waitFor();
    await editor.answer("Approve once");
    await session().results();
    assert.deepEqual([workspace.has("beside/a.txt"), workspace.has("beside/b.txt")], [false, true]);
    await editor
      .tab(/proposed/i)
      .first()
      .waitFor({ state: "hidden" });
  });
});
