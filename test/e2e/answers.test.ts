import assert from "node:assert/strict";
import { command, edit, numberedLines, write } from "../support/calls";
import { ConversationView } from "../support/conversation";
import type { Editor } from "../support/editor";
import { eventually } from "../support/eventually";
import { useSession } from "../support/use-session";

const CHORDS: Record<string, string> = {
  "Approve once": "Enter",
  "Approve always": "Shift+Enter",
  Reject: "Backspace",
};

const PLACES: Record<string, (editor: Editor, answer: string) => Promise<void>> = {
  notification: (editor, answer) => editor.answer(answer),
  "title bar": (editor, answer) => editor.titleButton(answer).click(),
  "Pending view": async (editor, answer) => {
    const view = await editor.pendingView();
    await view.getByRole("treeitem").first().hover();
    await view.getByRole("button", { name: answer }).first().click();
  },
  palette: (editor, answer) => editor.palette(`Assent: ${answer}`),
  keyboard: async ({ page }, answer) => {
    await page.keyboard.press("ControlOrMeta+K");
    await page.keyboard.press(`ControlOrMeta+${CHORDS[answer]}`);
  },
};

describe("answering a request", () => {
  const session = useSession();

  for (const [place, give] of Object.entries(PLACES)) {
    it(`takes all three answers from the ${place}`, async () => {
      const { editor } = session();
      const folder = place.replace(" ", "-");
      const asked = { "Approve once": "once.txt", Reject: "rejected.txt", "Approve always": "always.txt" };
      const files = [...Object.values(asked), "unasked.txt"].map((name) => `${folder}/${name}`);
      await session().start(...files.map((file) => write(file, "text\n")));
      for (const [answer, name] of Object.entries(asked)) {
        await editor.tab(`${name} (proposed)`).waitFor();
        await editor.notification(name).waitFor();
        await give(editor, answer);
      }
      assert.match((await session().results())[1]!, /rejected/);
      assert.deepEqual(
        files.map((file) => editor.workspace.has(file)),
        [true, false, true, true],
      );
      assert.deepEqual(JSON.parse(editor.workspace.read(".vscode/settings.json")), {
        "assent.allow": [`edit(${folder}/**)`],
      });
      await editor.tab("proposed").first().waitFor({ state: "hidden" });
    });
  }

  it("writes a proposal as the user edited it", async () => {
    const { editor } = session();
    editor.workspace.write({ "retry.ini": "tries = 1\n" });
    await session().start(edit("retry.ini", "1", "5"));
    await editor.editProposal("5", "tries = 3\n");
    await editor.answer("Approve once");
    assert.match((await session().results())[0]!, /\+tries = 3/);
    assert.equal(editor.workspace.read("retry.ini"), "tries = 3\n");
    await editor.tab("proposed").waitFor({ state: "hidden" });
  });

  it("leaves out a hunk that the user reverted", async () => {
    const { editor } = session();
    const middle = numberedLines(8);
    editor.workspace.write({ "hunks.txt": `top\n${middle}bottom\n` });
    await session().start(write("hunks.txt", `TOP\n${middle}BOTTOM\n`));
    await editor.proposal.getByText("BOTTOM", { exact: true }).click();
    await editor.diff.locator(".gutterItem.showAlways").getByRole("button", { name: "Revert Block" }).click();
    await editor.page.locator(".tab.active.dirty").waitFor();
    await editor.answer("Approve once");
    await session().results();
    assert.equal(editor.workspace.read("hunks.txt"), `TOP\n${middle}bottom\n`);
  });

  it("passes the message of a rejection to the model", async () => {
    const { editor } = session();
    await session().start(write("message.txt", "text\n"));
    await editor.tab("message.txt").waitFor();
    await editor.palette("Assent: Reject with a Message…");
    await editor.input("Put it in docs.");
    assert.match((await session().results())[0]!, /Put it in docs\./);
    assert.equal(editor.workspace.has("message.txt"), false);
  });

  it("does not let an old notification answer a later request", async () => {
    const { editor } = session();
    await session().start(write("earlier.txt", "text\n"), write("later.txt", "text\n"));
    await editor.notification("earlier.txt").waitFor();
    await editor.palette("Assent: Reject");
    await editor.notification("later.txt").waitFor();
    await editor.palette("Notifications: Show Notifications");
    await editor.answer("Approve once", "earlier.txt");
    await editor.notification("already over").waitFor();
    await editor.answer("Reject", "later.txt");
    await session().results();
    assert.deepEqual([editor.workspace.has("earlier.txt"), editor.workspace.has("later.txt")], [false, false]);
  });

  it("stops a waiting request", async () => {
    const { editor } = session();
    await session().start(write("stopped.txt", "text\n"));
    await editor.tab("stopped.txt").waitFor();
    await editor.palette("Assent: Stop");
    await editor.idle();
    await editor.tab("stopped.txt").waitFor({ state: "hidden" });
    assert.equal(editor.workspace.has("stopped.txt"), false);
  });

  it("stops a command, and the processes that it started", async () => {
    const { editor } = session();
    editor.workspace.write({
      "parent.js": 'require("child_process").fork("child.js");',
      "child.js": 'require("fs").writeFileSync("child.pid", String(process.pid)); setInterval(() => {}, 1000);',
    });
    await session().start(command("node parent.js"));
    await editor.answer("Approve once");
    const pid = await eventually(() => Number(/\d+/.exec(editor.workspace.read("child.pid"))![0]));
    await editor.palette("Assent: Stop");
    await editor.idle();
    await eventually(() => assert.throws(() => process.kill(pid, 0), { code: "ESRCH" }));
  });

  it("streams the answer into the conversation, and stops a model that stalls", async () => {
    const { editor, model } = session();
    await session().play("Think.", { text: "Half a thought", fault: "stall" });
    await new ConversationView(editor).reply("Half a thought").waitFor();
    await editor.statusItem("Assent: working").waitFor();
    await editor.palette("Assent: Stop");
    await model.requests[0]!.closed;
    await editor.idle();
  });
});
