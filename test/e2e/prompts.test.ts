import assert from "node:assert/strict";
import { command, write } from "../support/calls";
import { eventually } from "../support/eventually";
import { useSession } from "../support/use-session";

describe("a prompt", () => {
  const session = useSession();

  it("names the command, what follows from it, and what always would allow", async () => {
    const { editor } = session();
    await session().start(command("./deploy.sh staging"));
    const text = await editor.notification("./deploy.sh staging").innerText();
    for (const part of [/Run a command/, /Undo may not cover/, /Approve always allows running \.\/deploy\.sh/])
      assert.match(text, part);
    assert.doesNotMatch(text, /execute_command|critical/);
    await editor.answer("Reject");
    assert.match((await session().results())[0]!, /rejected/);
  });

  it("shows hidden characters, and makes no link from a command", async () => {
    const { editor } = session();
    await session().start(command("./say \u202Eabc [Details](command:assent.approveOnce)"));
    const notification = editor.notification("<U+202E>abc");
    await notification.waitFor();
    const links = await notification.locator(".notification-list-item-message a").allInnerTexts();
    assert.ok(!links.includes("Details"));
    await editor.answer("Reject");
    await session().results();
  });

  it("keeps its buttons in reach for a command of 6,000 characters, which can be read whole", async () => {
    const { editor } = session();
    await session().start(command(`./long ${"argument ".repeat(666)}last-word`));
    await editor.notification("./long").waitFor();
    await editor.page.locator(".editor-instance .view-lines").click();
    await editor.page.keyboard.press("ControlOrMeta+A");
    await editor.page.keyboard.press("ControlOrMeta+C");
    await eventually(async () =>
      assert.match(await editor.page.evaluate(() => navigator.clipboard.readText()), /long (argument ){666}last-word/),
    );
    await editor.answer("Reject");
    await session().results();
  });

  it("offers no Approve always for a protected file", async () => {
    const { editor } = session();
    await session().start(write(".vscode/launch.json", "{}\n"));
    const buttons = editor.notification("launch.json").locator(".monaco-button");
    await buttons.first().waitFor();
    assert.deepEqual(await buttons.allInnerTexts(), ["Approve once", "Reject", "More…"]);
    await editor.answer("Reject");
    await session().results();
  });

  it("leaves the keyboard in the terminal, where space and Enter answer nothing", async () => {
    const { editor } = session();
    const { page, workspace } = editor;
    // The command holds the run back until the terminal has the keyboard.
    workspace.write({ "hold.js": 'setInterval(() => require("fs").existsSync("go") && process.exit(), 20);' });
    await session().start(command("node hold.js"), write("focus.txt", "text\n"));
    await editor.answer("Approve once");
    await editor.palette("Terminal: Create New Terminal");
    await page.locator(".xterm.focus").waitFor();
    workspace.write({ go: "" });
    await editor.proposal.getByText("text").waitFor();
    await editor.notification("focus.txt").waitFor();
    await page.keyboard.type(" \necho y > keys.txt\n");
    await eventually(() => assert.ok(workspace.has("keys.txt")));
    await editor.answer("Reject");
    assert.match((await session().results())[1]!, /rejected/);
    assert.equal(workspace.has("focus.txt"), false);
  });

  it("raises a desktop notification in a window that has no focus", async function () {
    if (process.platform !== "linux") return this.skip();
    const { editor } = session();
    await session().start(write("present.txt", "text\n"), write("away.txt", "text\n"));
    await editor.notification("present.txt").waitFor();
    await editor.setWindowFocus(false);
    await editor.answer("Reject");
    await eventually(() => assert.match(editor.desktopNotifications, /^.*waits for your approval.*\n$/));
    await editor.setWindowFocus(true);
    await editor.statusItem("1 waiting").click();
    await editor.answer("Reject", "away.txt");
    await session().results();
  });

  it("outlives its notification and its tab, and the status bar leads back to it", async () => {
    const { editor } = session();
    await session().start(write("missed.txt", "text\n"));
    await editor.notification("missed.txt").waitFor();
    await editor.tab("missed.txt").click({ button: "middle" });
    await editor.palette("Notifications: Clear All Notifications");
    await editor.tab("missed.txt").or(editor.notification()).first().waitFor({ state: "hidden" });
    await editor.statusItem("1 waiting").click();
    await editor.tab("missed.txt (proposed)").waitFor();
    await editor.answer("Approve once");
    await session().results();
    assert.equal(editor.workspace.read("missed.txt"), "text\n");
  });
});
