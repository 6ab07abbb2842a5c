import assert from "node:assert/strict";
import { command, edit, plan, write } from "../support/calls";
import { ConversationView } from "../support/conversation";
import { eventually } from "../support/eventually";
import { pixel } from "../support/images";
import type { Turn } from "../support/model-server";
import { useSession } from "../support/use-session";

describe("going back in a conversation", () => {
  const session = useSession();
  let view: ConversationView;
  const toldModel = () => JSON.stringify(session().model.requests.at(-1)?.body.messages);
  const message = (text: string) => view.log.getByRole("article", { name: "You" }).filter({ hasText: text });
  const queued = (text: string) => view.log.getByRole("article", { name: "Queued" }).filter({ hasText: text });
  const typed = (text: string) => eventually(async () => assert.equal(await view.input.inputValue(), text));

  beforeEach(async () => {
    view = await ConversationView.open(session().editor);
    await view.newRun();
  });

  async function say(text: string, ...turns: Turn[]): Promise<void> {
    session().model.script(...turns, { text: `Did: ${text}` });
    await view.send(text);
    await view.reply(`Did: ${text}`).waitFor();
    await session().editor.idle();
  }

  it("rewinds the files and the conversation by keyboard, and neither where a conflict is cancelled", async () => {
    const { editor } = session();
    const { workspace, page } = editor;
    await editor.switchMode("Accept Edits");
    await say("Add it.", { calls: [write("rewound.txt", "one\n")] });
    await say("Change it.", { calls: [edit("rewound.txt", "one", "two"), write("rewound-new.txt", "new\n")] });
    const rewind = async (choice: string) => {
      await message("Change it.").getByRole("button", { name: "Rewind to here…" }).press("Enter");
      await editor.quickItem(choice).waitFor();
      await page.keyboard.type(choice);
      await page.keyboard.press("Enter");
    };

    workspace.write({ "rewound.txt": "mine\n" });
    await rewind("Files and conversation");
    await editor.confirm("Cancel");
    workspace.write({ "rewound.txt": "two\n" });
    await rewind("Files only");
    await eventually(() => assert.equal(workspace.read("rewound.txt"), "one\n"));
    await editor.answer("Take Back the Undo");
    await eventually(() => assert.equal(workspace.read("rewound.txt"), "two\n"));

    await rewind("Files and conversation");
    await typed("Change it.");
    await message("Change it.").waitFor({ state: "hidden" });
    assert.deepEqual([workspace.read("rewound.txt"), workspace.has("rewound-new.txt")], ["one\n", false]);
    session().model.script({ text: "Gently." });
    await page.keyboard.type(" Be gentle.");
    await page.keyboard.press("Enter");
    await view.reply("Gently.").waitFor();
    assert.match(toldModel(), /Did: Add it.*Change it\. Be gentle\./);
    assert.doesNotMatch(toldModel(), /Did: Change it|rewound-new/);
  });

  it("stops a working agent first, and offers no files in a draft", async function () {
    if (process.platform !== "linux") return this.skip();
    const { editor, model } = session();
    await editor.switchMode("Draft");
    model.script({ calls: [write("rewound-draft.txt", "x\n")] }, { text: "Half", fault: "stall" });
    await view.send("Draft it.");
    await view.reply("Half").waitFor();
    await editor.palette("Assent: Rewind to a Message…");
    await editor.pick("Draft it.");
    await editor.confirm("Stop");
    await editor.page.getByPlaceholder("The draft's files cannot be rewound").waitFor();
    assert.equal(await editor.quickItem(/^Files/).count(), 0);
    await editor.pick("Conversation only");
    await typed("Draft it.");
    await view.input.fill("");
    await view.button("Discard…").click();
    await editor.confirm("Discard Draft");
    await view.log.getByText("The draft was discarded.").waitFor();
  });

  it("gives queued messages back when they are withdrawn or the run is stopped", async () => {
    const { model } = session();
    model.script({ text: "Half", fault: "stall" });
    await view.send("Go.");
    await view.reply("Half").waitFor();
    const attached = view.frame.getByRole("list", { name: "Attached images" }).getByRole("img");
    await view.frame
      .locator("input[type=file]")
      .setInputFiles({ name: "a.png", mimeType: "image/png", buffer: pixel("png") });
    await attached.waitFor();
    for (const text of ["First.", "Second."]) {
      await view.send(text);
      await queued(text).waitFor();
      await typed("");
    }
    await attached.waitFor({ state: "hidden" });
    await view.input.fill("Typing");
    await queued("Second.").getByRole("button", { name: "Withdraw" }).click();
    await typed("Second.\n\nTyping");
    await view.button("Stop").click();
    await typed("First.\n\nSecond.\n\nTyping");
    await queued("").waitFor({ state: "hidden" });
    await attached.waitFor();
    await say("Other.");
    assert.doesNotMatch(toldModel(), /First\.|Second\./);
  });

  it("opens an approved plan and the whole of a long output", async () => {
    const { editor, model } = session();
    const shown = (text: RegExp) => editor.page.locator(".editor-instance .view-line", { hasText: text }).waitFor();
    editor.workspace.write({ "long.txt": `the start\n${"filler\n".repeat(900)}` });
    await editor.switchMode("Plan");
    model.script({ calls: [plan("# Tidy\n\nSweep up.\n")] }, { calls: [command("cat long.txt")] }, { text: "Read." });
    await view.send("Plan it.");
    await editor.answer("Review each");
    await view.reply("Read.").waitFor();
    await editor.tab("Plan.md").waitFor({ state: "hidden" });
    await view.button("Open the plan").click();
    await shown(/Sweep\sup/);
    await view.call("cat long.txt").getByRole("button", { expanded: false }).click();
    await view.button("Open the whole output").click();
    await shown(/the\sstart/);
    await editor.palette("View: Close All Editors");
  });

  it("leaves a word that only resembles a path, and keeps a mention's lines", async () => {
    const { editor, model } = session();
    editor.workspace.write({ "pages/frame.txt": "frame\n" });
    model.script({ text: "Sure." });
    // The list of files is kept for some seconds.
    await eventually(async () => {
      await view.input.fill("");
      await view.input.fill("@frame:1");
      await view.frame.getByRole("option", { name: "pages/frame.txt", selected: true }).waitFor({ timeout: 1000 });
    });
    await view.input.press("Enter");
    await view.input.pressSequentially("needs @param");
    await view.frame.getByRole("option", { name: "pages/frame.txt", selected: false }).waitFor();
    await view.input.press("Enter");
    await message("@pages/frame.txt:1 needs @param").waitFor();
    await view.call("frame.txt").waitFor();
  });
});
