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
      // The window serves the next tests too.
      await editor.page.setViewportSize(size);
      await editor.page.locator(".sidebar .pane-header", { hasText: "Pending" }).click();
    }
    await reject.click();
    await view.card().waitFor({ state: "detached" });
  });
});
