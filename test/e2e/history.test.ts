import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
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
    await permissions.row(/reading logged\/\*\*.*used \d.*read\(logged/).waitFor();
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
});
