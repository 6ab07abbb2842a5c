import assert from "node:assert/strict";
import { ConversationView } from "../support/conversation";
import { useSession } from "../support/use-session";
import { command, diff, ScriptedAgent } from "../unit/bridges/acp-scripted";

describe("another vendor's agent", () => {
  const agent = new ScriptedAgent();
  const session = useSession({
    settings: { "assent.model": "", "assent.agents": { scripted: { ...agent.entry, files: [agent.root] } } },
  });

  it("is chosen in place of a model, and works in the conversation view", async () => {
    const { editor } = session();
    editor.workspace.write({ "greeting.txt": "Hello\nworld\n" });
    const path = editor.workspace.path("greeting.txt");
    const entries = [{ content: "Change the greeting", priority: "high", status: "in_progress" }];
    agent.script({
      "Greet everyone.": [
        { say: "I will change the **greeting**." },
        { update: { sessionUpdate: "plan", entries } },
        { ask: diff(path, "world", "everyone"), then: [{ write: { path, content: "Hello\neveryone\n" } }] },
        { ask: command("cat greeting.txt"), then: [{ run: { command: "cat greeting.txt" } }] },
        { say: "It now greets everyone." },
      ],
      "Once more.": [{ crash: "Out of luck" }],
    });
    const view = await ConversationView.open(editor);
    await view.send("Greet everyone.");
    await editor.pick("scripted");

    await editor.tab("greeting.txt (proposed)").waitFor();
    await editor.proposal.getByText("everyone").waitFor();
    await view.call(/Edit\s*greeting\.txt/).waitFor();
    await editor.notification(/scripted.*greeting\.txt/).waitFor();
    await view.button("Model: scripted").waitFor();
    await editor.screenshot("acp-edit");
    assert.equal(editor.workspace.read("greeting.txt"), "Hello\nworld\n");
    await editor.answer("Approve once", "greeting.txt +1 −1");
    await editor.answer("Approve once", "cat greeting.txt");
    await view.reply("It now greets everyone.").waitFor();
    assert.equal(agent.heard("ran")[0].output, "Hello\neveryone\n");

    await editor.idle();
    await view.send("Once more.");
    await view.log.getByText(/scripted ended unexpectedly \(exit code 7\)/).waitFor();
    await editor.screenshot("acp-crash");
    assert.deepEqual(agent.heard("session"), ["new"]);
  });

  it("works in a draft, where only another host and the review ask", async function () {
    if (process.platform !== "linux") this.skip();
    const { editor, model } = session();
    const { workspace } = editor;
    const { host } = new URL(model.url);
    agent.script({
      "Take notes.": [
        { ask: command("sh -c 'echo one > notes.txt'"), then: [{ runItself: "echo one > notes.txt" }] },
        { runItself: `curl -s --noproxy "" http://${host}/; echo two >> notes.txt` },
        { say: "The notes are there." },
      ],
    });
    await editor.switchMode("Draft");
    const view = await ConversationView.open(editor);
    await editor.palette("Assent: Choose Model");
    await editor.pick("scripted");
    await editor.notification("now use scripted").waitFor();
    await view.newRun();
    await view.send("Take notes.");
    await view.card(new RegExp(host)).waitFor();
    await editor.screenshot("acp-draft-host");
    await editor.answer("Reject", host);
    await editor.notification(/The draft is ready: 1 file/).waitFor();
    await editor.screenshot("acp-draft-review");
    assert.ok(!workspace.has("notes.txt"));
    await editor.titleButton("Apply Draft").click();
    await view.button("Undo").waitFor();
    assert.equal(workspace.read("notes.txt"), "one\ntwo\n");
  });
});
