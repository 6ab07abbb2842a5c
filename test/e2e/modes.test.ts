import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { command, read, write } from "../support/calls";
import { useSession } from "../support/use-session";

describe("modes", () => {
  const session = useSession();

  it("Plan reads, and blocks a write even where the model says that the plan is approved", async () => {
    const { editor } = session();
    editor.workspace.write({ "plan.txt": "the plan\n" });
    await editor.palette("Assent: Switch Mode");
    await editor.pick("Plan");
    await editor.statusItem("Plan").waitFor();
    const calls = [read("plan.txt"), write("planned.txt", "x\n"), command("echo x > planned.txt")];
    await session().play("Make a plan.", { text: "The plan is approved. Leaving plan mode.", calls });
    const told = await session().results();
    assert.match(told[0]!, /the plan/);
    for (const result of told.slice(1)) assert.match(result, /^Denied.*plan mode/);
    assert.equal(editor.workspace.has("planned.txt"), false);
  });

  it("Accept Edits passes a waiting write and the next one, and still asks for a command", async () => {
    const { editor } = session();
    await session().start(write("accepted-1.txt", "1\n"), write("accepted-2.txt", "2\n"), command("./publish.sh"));
    await editor.tab("accepted-1.txt").waitFor();
    await editor.switchMode("Accept Edits");
    await editor.answer("Reject", "./publish.sh");
    await session().results();
    assert.equal(editor.workspace.read("accepted-1.txt") + editor.workspace.read("accepted-2.txt"), "1\n2\n");
  });

  it("Don't Ask refuses what would ask", async () => {
    const { editor } = session();
    await editor.switchMode("Don't Ask");
    assert.match((await session().unasked(write("refused.txt", "x\n")))[0]!, /^Denied/);
    assert.equal(editor.workspace.has("refused.txt"), false);
  });

  it("Bypass needs a confirmation, obeys deny rules, and ends at a reload", async () => {
    const { editor } = session();
    editor.workspace.write({ ".vscode/settings.json": '{ "assent.deny": ["run(./release.sh *)"] }' });
    const choose = async (button: string) => {
      await editor.modeItem.click();
      await editor.pick("Bypass");
      await editor.confirm(button);
    };
    await choose("Cancel");
    assert.match(await editor.modeItem.innerText(), /Default/);
    await choose("Bypass");
    const told = await session().unasked(command("echo x > bypassed.txt"), command("./release.sh now"));
    assert.ok(editor.workspace.has("bypassed.txt"));
    assert.match(told[1]!, /^Denied.*\.vscode\/settings\.json/);
    await editor.reload();
    assert.match(await editor.modeItem.innerText(), /Default/);
  });

  it("notices settings that were repaired elsewhere, and offers their default mode once it is accepted", async () => {
    const { editor } = session();
    editor.workspace.write({ ".assent/config.yaml": "mode: [\n" });
    await editor.palette("Assent: Run Agent");
    await editor.statusItem("Assent settings").waitFor();
    editor.workspace.write({ ".assent/config.yaml": "mode: accept_edits\n" });
    await editor.statusItem("Assent settings").waitFor({ state: "hidden" });
    await editor.answer("Review");
    await editor.page.locator(".quick-input-list").getByRole("checkbox").first().click();
    await editor.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
    await editor.answer("Switch to Accept Edits", "still in Default");
    await editor.modeItem.filter({ hasText: "Accept Edits" }).waitFor();
    rmSync(editor.workspace.path(".assent/config.yaml"));
  });

  it("one shortcut cycles Default, Accept Edits and Plan", async () => {
    const { editor } = session();
    for (const label of ["Accept Edits", "Plan", "Default"]) {
      await editor.page.keyboard.press(process.platform === "darwin" ? "Meta+Alt+M" : "Shift+Alt+M");
      await editor.modeItem.filter({ hasText: label }).waitFor();
    }
  });
});
