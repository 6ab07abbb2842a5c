import assert from "node:assert/strict";
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { command, read } from "../support/calls";
import type { Editor } from "../support/editor";
import { eventually } from "../support/eventually";
import { useSession } from "../support/use-session";

const SETTINGS = ".vscode/settings.json";

function pane(editor: Editor, name: string) {
  const header = editor.page.locator(".sidebar .pane-header", { hasText: name });
  const rows = editor.page.locator(".sidebar .pane", { has: editor.page.locator(".pane-header", { hasText: name }) });
  const row = (text: string | RegExp) => rows.locator(".monaco-list-row", { hasText: text });
  return {
    row,
    toggle: () => header.locator(".twisty-container").click(),
    async click(button: string, text?: string) {
      const holder = text === undefined ? header : row(text);
      await eventually(async () => {
        await holder.hover();
        await holder.getByRole("button", { name: button }).click({ timeout: 2000 });
      });
    },
  };
}

describe("the History and Permissions views", () => {
  // The view draws only the rows in sight, so grants of earlier tests would hide these.
  const session = useSession({ fresh: true });

  it("list a run's calls, and tune its rules with a replay first", async () => {
    const { editor } = session();
    const { workspace } = editor;
    const [history, permissions] = [pane(editor, "History"), pane(editor, "Permissions")];
    workspace.write({
      "logged/memo.txt": "memo\n",
      [SETTINGS]: '{\n  "assent.deny": [\n    // ours\n    "read(logged/**)"\n  ]\n}\n',
    });
    await session().start(read("logged/memo.txt"), command("touch tuned.txt"));
    await editor.answer("Approve once");
    await session().results();

    await history.toggle();
    await history.row(/touch tuned.txt.*approved/).waitFor();
    await history.row(/read_file logged\/memo.txt.*denied/).click();
    await editor.page.locator(".view-line", { hasText: /deny\srule\sread\(logged/ }).waitFor();
    const stores = path.join(editor.profile.home, ".assent/workspaces");
    const log = readdirSync(stores, { recursive: true, encoding: "utf8" }).find((name) =>
      name.endsWith("000001.jsonl"),
    )!;
    const whole = readFileSync(path.join(stores, log));
    appendFileSync(path.join(stores, log), '{"format":1,"ti\n');
    await editor.page.getByText("Skipped 1 damaged line in the log").waitFor();
    writeFileSync(path.join(stores, log), whole);
    await history.click("Search the History");
    await editor.input("LOGGED/memo");
    await history.row("touch tuned.txt").waitFor({ state: "hidden" });
    await history.click("Filter the History");
    await editor.pick("rejected");
    await editor.page.getByText("No logged call fits this filter.").waitFor();
    await history.click("Filter the History");
    await editor.pick("denied");
    await history.click("Export the History");
    await editor.pick("CSV");
    await editor.quickItem("..").waitFor();
    await editor.page.keyboard.press("Enter");
    await editor.notification("Exported 1 call ").waitFor();
    assert.match(readFileSync(path.join(editor.profile.home, "assent-history.csv"), "utf8"), /"denied","read_file"/);
    await history.toggle();

    await permissions.toggle();
    await permissions.row(/reading anything in logged\/.*used \d.*read\(logged/).waitFor();
    await permissions.click("Add a Rule");
    await editor.pick("Allow");
    await editor.input("edit(tuned.txt)");
    await editor.quickItem("touch tuned.txt").filter({ hasText: "would be allowed instead of asking" }).waitFor();
    assert.doesNotMatch(workspace.read(SETTINGS), /tuned/);
    await editor.pick("Save to workspace settings");
    await permissions.row(/editing tuned.txt.*unused/).waitFor();
    await permissions.click("Keep Only for Me", "edit(tuned.txt)");
    await permissions.row(/Allow.*your personal grants/).waitFor();
    await eventually(() => assert.doesNotMatch(workspace.read(SETTINGS), /tuned/));
    await permissions.row(/Allow.*settings.json/).waitFor({ state: "hidden" });
    await permissions.click("Edit", "edit(tuned.txt)");
    await editor.input("edit(tuned.*)");
    await editor.pick("Save to your personal grants");
    await permissions.click("Revoke", "edit(tuned.*)");
    await permissions.row("edit(tuned").waitFor({ state: "hidden" });
    assert.match(workspace.read(SETTINGS), /\/\/ ours/);
    assert.equal(await editor.notification("This workspace brings").count(), 0);

    await permissions.click("Add a Rule");
    await editor.pick("Allow");
    await editor.input("run(uptime)");
    await editor.pick("Save to user settings");
    await permissions.row("run(uptime)").waitFor();
    assert.match(readFileSync(editor.profile.settingsFile, "utf8"), /uptime/);
    await permissions.click("Revoke", "run(uptime)");
    await permissions.row("run(uptime)").waitFor({ state: "hidden" });
    assert.doesNotMatch(readFileSync(editor.profile.settingsFile, "utf8"), /uptime/);

    for (const [choice, shown] of [
      ["Only for me", "only for me"],
      ["Shared", "shared"],
    ] as const) {
      await permissions.row("New grants").click();
      await editor.pick(choice);
      await permissions.row(`New grants: ${shown}`).waitFor();
    }
    await permissions.toggle();
  });

  it("show accepted settings, and revoke only the row that was clicked twice", async () => {
    const { editor } = session();
    const { workspace, page } = editor;
    const permissions = pane(editor, "Permissions");
    workspace.write({
      ".assent/config.yaml":
        "approval: {approve_level: high}\nsandbox: contain\nallow: [run(one), run(two), run(three)]\n",
    });
    await editor.palette("Assent: Review Workspace Settings");
    await editor.quickItem("run(three)").waitFor();
    await page.locator(".quick-input-header").getByRole("checkbox").click();
    await page.keyboard.press("Enter");
    await editor.palette("Assent: Focus on Permissions View");
    await pane(editor, "Conversation").toggle();
    const revokeTwice = async (text: string, gap: number) => {
      await permissions.row(text).hover();
      const { x, y } = (await permissions.row(text).getByRole("button", { name: "Revoke" }).boundingBox())!;
      await page.mouse.click(x + 5, y + 5);
      await page.waitForTimeout(gap);
      await page.mouse.click(x + 5, y + 5);
      await permissions.row("revoked").waitFor();
      await editor.screenshot(`permissions ${gap}`);
      await permissions.row("revoked").waitFor({ state: "hidden" });
    };
    await permissions.row(/approveLevel: high.*Allows editing and deleting/).waitFor();
    await revokeTwice("run(one)", 400);
    await revokeTwice("approveLevel: high", 0);
    assert.match(workspace.read(".assent/config.yaml"), /allow: \[run\(two\), run\(three\)\]/);
    await permissions.row("approveLevel").waitFor({ state: "hidden" });
    await permissions.row("sandbox: contain").waitFor();
    await pane(editor, "Conversation").toggle();
    await permissions.toggle();
  });
});
