import assert from "node:assert/strict";
import { edit, numberedLines, remove, write } from "../support/calls";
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

  it("leaves out a new file whose only hunk is reverted", async () => {
    const { editor } = session();
    await session().play("Add two.", { calls: [write("pair/gone.txt", "unwanted\n"), write("pair/stays.txt", "b\n")] });
    const entry = editor.diffEntry("gone.txt");
    await entry.locator(".editor.modified").getByText("unwanted").click();
    await entry.locator(".gutterItem.showAlways").getByRole("button", { name: "Revert Block" }).click();
    const card = new ConversationView(editor).card("Change 1 of 2 files +1");
    await card.getByRole("checkbox", { name: "gone.txt", checked: false }).waitFor();
    await editor.titleButton("Approve once").click();
    await session().results();
    assert.deepEqual([editor.workspace.has("pair/gone.txt"), editor.workspace.has("pair/stays.txt")], [false, true]);
    assert.equal(await editor.notification("were not used").count(), 0);
  });

  it("names an edit of its turn that failed", async () => {
    const { editor } = session();
    editor.workspace.write({ "missed.txt": "old\n" });
    await session().play("Two.", { calls: [edit("missed.txt", "absent", "new"), write("rest.txt", "new\n")] });
    const sentence = /Not included: an edit of missed\.txt failed\./;
    await editor.notification(sentence).waitFor();
    await (await ConversationView.open(editor)).card(sentence).waitFor();
    await editor.palette("Assent: Stop");
  });

  it("is not decided from the tab of one of its files, by a button, a key or the palette", async () => {
    const { editor } = session();
    const { workspace, page } = editor;
    workspace.write({ "own.txt": "own\n", "five/SECURITY.md": "Report it.\n", "five/app.py": "a\nb\nc\n" });
    await editor.openFile("own.txt");
    const added = ["x", "y", "z"].map((name) => write(`five/${name}.txt`, "new\n"));
    await session().play("Five.", { calls: [edit("five/app.py", "c", "c\nd"), ...added, remove("five/SECURITY.md")] });
    await editor.notification(/deletes five.SECURITY.md; edits five.app.py; creates five.x.txt, .*z.txt/).waitFor();
    const part = editor.tab("SECURITY.md (to be deleted), 1 of 5 files");
    await part.click();
    await editor.titleButton("Review All Files").waitFor();
    const answers = page.locator(".editor-actions").getByRole("button", { name: /^(Approve|Reject)/ });
    assert.equal(await answers.count(), 0);
    await editor.screenshot("set-one-file");
    const chord = async (key: string) => {
      await page.keyboard.press("ControlOrMeta+K");
      await page.keyboard.press(`ControlOrMeta+${key}`);
    };
    for (const answer of [
      () => chord("Enter"),
      () => chord("Backspace"),
      () => editor.palette("Assent: Approve once"),
    ]) {
      await part.click();
      await editor.titleButton("Review All Files").waitFor();
      await answer();
      await editor.diffEntry("SECURITY.md").waitFor();
      await editor.statusItem("1 waiting").waitFor();
      assert.deepEqual([workspace.has("five/SECURITY.md"), workspace.has("five/x.txt")], [true, false]);
    }
    await editor.titleButton("Approve once").waitFor();
    assert.equal(await answers.and(page.getByRole("button", { name: "Approve once" })).count(), 1);
    await editor.screenshot("set-all-files");
    await chord("Enter");
    await session().results();
    assert.deepEqual([workspace.has("five/SECURITY.md"), workspace.has("five/x.txt")], [false, true]);
  });

  it("is not answered from a notification that cannot name every file, and shows its losses first", async () => {
    const { editor } = session();
    editor.workspace.write({ "long/LICENSE": "MIT\n", "long/data.csv": "1\n2\n3\n" });
    const added = Array.from({ length: 40 }, (_, at) => write(`long/generated-${at}.txt`, "new\n"));
    await session().play("Many.", { calls: [...added, write("long/data.csv", "0\n"), remove("long/LICENSE")] });
    const notification = editor.notification(
      /deletes long.LICENSE; overwrites long.data.csv; .*also changes \d+ files/,
    );
    await notification.waitFor();
    assert.deepEqual(await notification.locator(".monaco-button").allInnerTexts(), ["Review all"]);
    await editor.diffEntry("LICENSE").waitFor();
    const boxes = new ConversationView(editor).card().locator("label");
    await boxes.nth(41).waitFor();
    const rows = (await boxes.allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
    assert.deepEqual(rows.slice(0, 3), [
      "long/LICENSE deleted −1",
      "long/data.csv overwritten +1 −3",
      "long/generated-0.txt new +1",
    ]);
    const row = (await editor.pendingView()).getByText("42 files (1 deleted, 1 overwritten)");
    await row.hover();
    await editor.screenshot("set-long");
    await editor.titleButton("Reject").click();
    await session().results();
    assert.equal(editor.workspace.read("long/LICENSE"), "MIT\n");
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
