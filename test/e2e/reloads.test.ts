import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { command, edit, write } from "../support/calls";
import { ConversationView } from "../support/conversation";
import type { Editor } from "../support/editor";
import { eventually } from "../support/eventually";
import { useSession } from "../support/use-session";
import { assertEnded } from "../unit/tools/processes";

/** The process id of the extension host that works on this editor's one run. */
function hostOfRun({ profile: { assentHome } }: Editor): number {
  const owners = readdirSync(assentHome, { recursive: true, encoding: "utf8" }).filter((file) =>
    file.endsWith(".owner"),
  );
  assert.equal(owners.length, 1);
  const pid = Number.parseInt(readFileSync(path.join(assentHome, owners[0]!), "utf8"));
  assert.ok(pid > 0);
  return pid;
}

describe("a run that is cut off", () => {
  const session = useSession();

  it("comes back at its request after a reload, with unsaved edits, and can be undone after another", async () => {
    const { editor } = session();
    const { workspace } = editor;
    workspace.write({ "resumed.ini": "tries = 1\n" });
    await session().start(command("echo ran >> ran.log"), edit("resumed.ini", "1", "5"));
    await editor.answer("Approve once", "ran.log");
    await editor.editProposal("5", "tries = 3\n");

    await editor.reload();
    await editor.notification("resumed.ini").waitFor();
    await editor.proposal.getByText("3").waitFor();
    await editor.answer("Approve once", "resumed.ini");
    assert.match((await session().results())[1]!, /\+tries = 3/);
    assert.deepEqual([workspace.read("ran.log"), workspace.read("resumed.ini")], ["ran\n", "tries = 3\n"]);
    await editor.tab("proposed").waitFor({ state: "hidden" });

    await editor.reload();
    await new ConversationView(editor).reply("Done.").waitFor();
    await new ConversationView(editor).button("Undo").click();
    await eventually(() =>
      assert.deepEqual([workspace.has("ran.log"), workspace.read("resumed.ini")], [false, "tries = 1\n"]),
    );
  });

  it("keeps a review's saved edits and rejected files when the extension host is killed, and at a reload", async () => {
    const { editor } = session();
    const { workspace } = editor;
    const view = new ConversationView(editor);
    const box = (checked: boolean) => view.card().getByRole("checkbox", { name: "b.txt", checked });
    await session().play("Add two.", { calls: [write("killed/a.txt", "theirs\n"), write("killed/b.txt", "b\n")] });
    await editor.editProposal("theirs", "mine\n", "a.txt");
    await editor.save();
    await box(true).click();
    await view.card("1 of 2 files").waitFor();

    process.kill(hostOfRun(editor), "SIGKILL");
    await editor.notification("1 of 2 files").waitFor();
    await box(false).waitFor();
    await editor.reload();
    await editor.diffEntry("a.txt").getByText("mine").waitFor();
    await editor.titleButton("Approve once").click();
    await session().results();
    assert.deepEqual([workspace.read("killed/a.txt"), workspace.has("killed/b.txt")], ["mine\n", false]);
    await editor
      .tab(/proposed/i)
      .first()
      .waitFor({ state: "hidden" });
  });
});

describe("a run whose window lost its connection", () => {
  const session = useSession();

  it("is shown after a reload, and Stop ends its command and its job", async function () {
    const { editor, model } = session();
    const { page, workspace } = editor;
    if (!page.url().startsWith("http")) return this.skip();
    const view = new ConversationView(editor);
    const lasting = (name: string) =>
      `node -e 'fs.writeFileSync("${name}.pid", "pid " + process.pid); setInterval(() => 0, 1000)'`;
    model.script(
      { calls: [{ tool: "execute_command", input: { command: lasting("job"), background: true } }] },
      { calls: [command(lasting("turn"))] },
    );
    await editor.runAgent("Go on alone.");
    for (const name of ["job.pid", "turn.pid"]) await editor.answer("Approve once", name);
    await eventually(() => assert.match(workspace.read("turn.pid"), /pid/));

    // The page's goodbye never arrives, so the server keeps the old extension host.
    await page.evaluate("WebSocket.prototype.send = () => {}");
    await editor.reload();
    await editor.statusItem("Assent: in another window").waitFor();
    await view.call("turn.pid").waitFor();
    await view.frame.getByRole("group", { name: "Another window" }).getByRole("button", { name: "Stop" }).click();
    await assertEnded(`${workspace.read("job.pid")} ${workspace.read("turn.pid")}`, 2);
    await view.log.getByText("Stopped", { exact: true }).waitFor();
  });
});

describe("a command whose extension host is killed", () => {
  const session = useSession();

  it("ends, with the processes that it started", async () => {
    const { editor } = session();
    editor.workspace.write({
      "parent.js": 'require("child_process").fork("child.js", { detached: true });',
      "child.js":
        'require("fs").writeFileSync("pids", `pid ${process.pid} pid ${process.ppid}`); setTimeout(() => {}, 60000);',
    });
    await session().start(command("node parent.js"));
    await editor.answer("Approve once");
    await eventually(() => assert.match(editor.workspace.read("pids"), /pid/));
    process.kill(hostOfRun(editor), "SIGKILL");
    await assertEnded(editor.workspace.read("pids"), 2);
  });
});
