import path from "node:path";
import { command, edit } from "../test/support/calls";
import { Session } from "../test/support/session";
import { sampleFiles } from "../test/support/tour";
import { ROOT, runScript } from "./project";

const SIZE = { width: 1000, height: 560 };
const SETTINGS = { "breadcrumbs.enabled": false, "diffEditor.renderSideBySide": false };

// Takes the README's pictures from the installed package, with a scripted model.
runScript(async () => {
  const session = await Session.start({ files: sampleFiles(), settings: SETTINGS });
  const { editor } = session;
  const { page } = editor;
  const take = async (name: string): Promise<void> => {
    await page.mouse.move(0, 0);
    console.log(`Wrote ${await editor.screenshot(path.join(ROOT, "docs/images", name))}`);
  };
  try {
    await page.setViewportSize(SIZE);
    await editor.palette("View: Toggle Primary Side Bar Visibility");
    await session.play(
      "Fix the failing test.",
      {
        text: "cartTotal ignores each item's quantity.",
        calls: [edit("cart.js", "item.cents, 0", "item.cents * item.quantity, 0")],
      },
      { text: "Now the tests.", calls: [command("npm test")] },
    );
    await editor.diff.locator(".char-insert").first().waitFor();
    // Colours come a moment after the text.
    await editor.proposal.locator("span[class^=mtk]:not(.mtk1)", { hasText: "return" }).first().waitFor();
    await editor.notification("cart.js").waitFor();
    await take("review.png");

    await editor.answer("Approve once");
    await editor.notification("npm test").waitFor();
    await page.locator(".activitybar").getByRole("tab", { name: "Assent" }).click();
    await page.locator(".sidebar").getByRole("treeitem", { name: "npm test" }).waitFor();
    await editor.openFile("cart.test.js");
    await editor.transcriptLine(/npm\stest/).waitFor();
    await take("command.png");
  } finally {
    await session.close();
  }
});
