import assert from "node:assert/strict";
import type { Locator } from "playwright-core";
import { command, edit, remove, write } from "../support/calls";
import { ConversationView } from "../support/conversation";
import { eventually } from "../support/eventually";
import { useSession } from "../support/use-session";

/** Whether a click on its middle would reach it, with no scrolling. */
function isInSight(element: Locator): Promise<boolean> {
  return element.evaluate((node) => {
    const { x, y, width, height } = node.getBoundingClientRect();
    return node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });
}

describe("a request's card", () => {
  const session = useSession({ fresh: true });

  it("leads with what will happen, and stays in sight beside Pending and in a short pane", async () => {
    const { editor, model } = session();
    const view = await ConversationView.open(editor);
    editor.workspace.write({ "cart.js": "a\nb\nc\n", "old.js": "a\n" });
    model.script(
      { calls: [edit("cart.js", "b", "B")] },
      { calls: [edit("cart.js", "c", "C"), write("src/discounts.js", "a\nb\n"), remove("old.js")] },
      { calls: [command("ls && npm test | tail -3")] },
      { text: "Over." },
    );
    await view.send("Fix it.");
    const reject = view.card().locator("[aria-disabled=false]", { hasText: "Reject" });
    await view.card(/Edit cart\.js \+1 −1.*Can be undone.*Stays on this machine.*allows editing cart\.js/).waitFor();
    assert.doesNotMatch(await view.card().innerText(), /edit_file|risk/);
    await editor.screenshot("card-edit");
    await reject.click();
    await view.card(/old\.js\s*deleted.*cart\.js\s*edited \+1 −1.*discounts\.js\s*new \+2/).waitFor();
    await editor.screenshot("card-files");
    await reject.click();
    assert.deepEqual(await view.card("npm test").locator("mark").innerText(), "npm test");

    await editor.pendingView();
    const size = editor.page.viewportSize();
    for (const height of size ? [size.height, 560] : [undefined]) {
      if (height) await editor.page.setViewportSize({ ...size!, height });
      await eventually(async () => {
        for (const part of [view.card().locator("mark"), reject]) assert.ok(await isInSight(part));
      }).finally(() => editor.screenshot(`card-command-${height}`));
    }
    if (size) {
      await editor.page.setViewportSize({ ...size, height: 400 });
      await eventually(async () => {
        assert.ok((await view.frame.locator("body").evaluate(() => innerHeight)) < 150);
        assert.ok(await isInSight(view.card().locator("mark")));
      }).finally(() => editor.screenshot("card-command-400"));
      await view.input.focus();
      await reject.scrollIntoViewIfNeeded();
      const place = await reject.boundingBox();
      await view.input.blur();
      assert.deepEqual(await reject.boundingBox(), place);
      // The window serves the next tests too.
      await editor.page.setViewportSize(size);
      await editor.page.locator(".sidebar .pane-header", { hasText: "Pending" }).click();
    }
    await reject.click();
    await view.card().waitFor({ state: "detached" });
  });

  it("gets the focus back from a picker, unless that opens the details, which lead with what will happen", async () => {
    const { editor, model } = session();
    const { keyboard } = editor.page;
    editor.workspace.write({ "open.js": "a\n" });
    await editor.openFile("open.js");
    const view = await ConversationView.open(editor);
    model.script({ calls: [command("npm test")] }, { text: "Over." });
    await view.send("Test it.");
    await view.card().locator("[aria-disabled=false]", { hasText: "Reject" }).waitFor();
    const picker = editor.page.locator(".quick-input-widget input:focus");
    for (const [name, key] of [
      [/^Mode:/, "Enter"],
      [/^Model:/, "Escape"],
      ["More…", "Escape"],
    ] as const) {
      await view.button(name).press("Enter");
      await picker.waitFor();
      await editor.quickItem(/\S/).first().waitFor();
      await keyboard.press(key);
      await picker.waitFor({ state: "hidden" });
      await editor.page.waitForFunction("document.activeElement.matches('iframe.webview')");
    }
    await view.button("More…").press("Enter");
    await editor.pick("Show the whole request");
    const details = editor.page.locator(".monaco-editor.focused", { hasText: /execute_command/ });
    const title = await view.card().locator("h2").innerText();
    assert.equal((await details.locator(".view-line").first().innerText()).replace(/\s/g, " "), title.trim());
    await view.button("Reject").click();
    await view.card().waitFor({ state: "detached" });
  });

  it("offers Approve always nowhere once a file is unticked, and says why its command does nothing", async () => {
    const { editor, model } = session();
    const view = await ConversationView.open(editor);
    model.script({ calls: [write("src/one.js", "a\n"), write("src/two.js", "a\n")] }, { text: "Over." });
    await view.send("Write both.");
    await view.card().getByRole("checkbox", { name: "two.js" }).uncheck();
    await view.button("Approve always").waitFor({ state: "detached" });
    const notification = editor.notification("Change 1 of 2 files");
    await notification.getByRole("button", { name: "Approve once" }).waitFor();
    const row = (await editor.pendingView()).getByRole("treeitem").first();
    await row.hover();
    await row.getByRole("button", { name: "Approve once" }).waitFor();
    assert.equal(await editor.page.getByRole("button", { name: "Approve always" }).count(), 0);
    await row.getByText("1 file").click();
    await editor.diffEntry("one.js").waitFor();
    await editor.palette("Assent: Approve always");
    await editor.notification("files that you unticked, so the request still waits").waitFor();
    await view.card().locator("[aria-disabled=false]", { hasText: "Approve once" }).click();
    await eventually(() => assert.ok(editor.workspace.has("src/one.js")));
    assert.equal(editor.workspace.has("src/two.js"), false);
  });
});
