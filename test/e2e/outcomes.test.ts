import assert from "node:assert/strict";
import { command, edit, plan } from "../support/calls";
import { ConversationView } from "../support/conversation";
import { useSession } from "../support/use-session";

describe("what the editor says became of a call", () => {
  const session = useSession({ fresh: true });
  let view: ConversationView;
  const approve = () => view.card().locator(".primary").click();

  beforeEach(async () => (view = await ConversationView.open(session().editor)));

  it("follows a job to its crash, shows a stopped command's output, and gives a rejected plan no tick", async () => {
    const { editor, model } = session();
    const job = `node -e 'setInterval(() => fs.existsSync("crash") && process.exit(7), 20)'`;
    const slow = `node -e 'console.log("half" + "way"); setInterval(() => 0, 1000)'`;
    const start = { tool: "execute_command", input: { command: job, background: true } };
    model.script({ calls: [start] }, { calls: [command(slow)] });
    await view.send("Serve, and wait.");
    await approve();
    await view.call("the job is running").waitFor();
    editor.workspace.write({ crash: "" });
    await view.frame.locator(".call.failed", { hasText: "the job ended with exit code 7" }).waitFor();
    await approve();
    await view.call("halfway").waitFor();
    await view.button("Stop").click();
    await view.frame.locator(".call.cancelled", { hasText: /stopped.*halfway/ }).waitFor();

    await editor.palette("Assent: Switch Mode");
    await editor.pick("Plan");
    model.script({ calls: [plan("# Rewrite it all")] }, { text: "Noted." });
    await view.send("Plan it.");
    await view.card().getByRole("button", { name: "Keep planning…" }).click();
    await editor.input("Less.");
    await view.frame.locator(".call.rejected", { hasText: "Rewrite it all" }).waitFor();
    await editor.screenshot("outcomes-rows");
    await editor.palette("Assent: Switch Mode");
    await editor.pick("Default");
  });

  it("leaves an unticked file out of the request, the row and History, and says where nothing was written", async () => {
    const { editor, model } = session();
    const { workspace } = editor;
    workspace.write({ "spared.txt": "keep\n", "raced.txt": "a\nb\nc\n" });
    const patch = "*** Begin Patch\n*** Add File: added.txt\n+x\n*** Delete File: spared.txt\n*** End Patch";
    const turns = [{ tool: "apply_patch", input: { patch } }, edit("raced.txt", "b", "B")];
    model.script(...turns.map((call) => ({ calls: [call] })), { text: "Over." });
    await view.send("Patch it.");
    await view.card("2 files (1 deleted)").getByRole("checkbox", { name: "spared.txt" }).uncheck();
    assert.doesNotMatch(await view.card("Change 1 of 2 files").getByRole("heading").innerText(), /deleted/);
    await editor.screenshot("outcomes-unticked");
    await approve();
    await view.call("1 file left out; you approved that it creates added.txt").waitFor();
    await view.card("raced.txt").waitFor();
    workspace.write({ "raced.txt": "a\nmine\nc\n" });
    await approve();
    await view.reply("Over.").waitFor();
    await editor.palette("Assent: Focus on History View");
    const row = (text: RegExp) => editor.page.locator(".sidebar .monaco-list-row", { hasText: text });
    await row(/raced.txt.*nothing written/).waitFor();
    await row(/added.txt.*approved, 1 file left out/).click();
    await editor.page.locator(".view-line", { hasText: /left\sout:.*spared.txt/ }).waitFor();
    await editor.screenshot("outcomes-history");
  });
});
