import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { command, edit, oneTurnEach, write } from "../support/calls";
import { ConversationView } from "../support/conversation";
import { eventually } from "../support/eventually";
import type { Session } from "../support/session";
import { useSession } from "../support/use-session";

const SERVER = 'require("http").createServer((_, reply) => reply.end("pong")).listen(18431, "127.0.0.1");\n';
const CLIENT = `const ask = () => fetch("http://127.0.0.1:18431").then((reply) => reply.text(), () => new Promise(setImmediate).then(ask));
ask().then((text) => (require("fs").mkdirSync("dist"), require("fs").writeFileSync("dist/reply.txt", text)));\n`;
const FILES = { ".gitignore": "dist\n", "package.json": '{ "scripts": { "test": "node --version" } }\n' };

const lastSent = ({ model }: Session) => JSON.stringify(model.requests.at(-1));

describe("a draft in the editor", () => {
  const session = useSession({
    files: FILES,
    settings: { "assent.sandbox": "preview", "workbench.colorTheme": "Light Modern" },
  });
  before(function () {
    if (process.platform !== "linux") this.skip();
  });
  beforeEach(() => session().editor.switchMode("Draft"));

  it("asks nothing for edits, a script, a server and a commit, and then applies and is undone", async () => {
    const { editor } = session();
    const { workspace } = editor;
    const view = new ConversationView(editor);
    const git = (...args: string[]) => execFileSync("git", args, { cwd: workspace.root, encoding: "utf8" });
    workspace.write({ "notes.txt": "old\n" });
    git("init", "-q");
    git("config", "user.name", "Tester");
    git("config", "user.email", "tester@example.com");
    git("add", ".");
    git("commit", "-qm", "Begin");
    await session().start(
      write("server.js", SERVER),
      write("client.js", CLIENT),
      edit("notes.txt", "old", "new"),
      { tool: "execute_command", input: { command: "node server.js", background: true } },
      command("node client.js"),
      command("npm test"),
      command('git add . && git commit -m "Add a server"'),
    );
    await editor.notification(/The draft is ready: 3 files, 1 commit.*passed: npm test/).waitFor();
    await editor.diffEntry("notes.txt").waitFor();
    await view.card(/Passed: npm test.*Add a server.*on disk/).waitFor();
    await view.call("notes.txt").getByRole("button", { name: "Show the draft" }).waitFor({ state: "attached" });
    assert.deepEqual([workspace.read("notes.txt"), workspace.has("server.js")], ["old\n", false]);
    await view.button("Port 18431").waitFor();
    await editor.screenshot("draft-ready");
    await view.card().getByRole("checkbox", { name: "dist", checked: false }).click();
    await (await editor.pendingView()).getByRole("treeitem", { name: /^\w{7} Add a server/ }).waitFor();
    await (await editor.pendingView()).getByText("Draft: 3 files").hover();
    await editor.screenshot("draft-pending");
    await editor.titleButton("Apply Draft").click();
    await view.button("Undo").waitFor();
    assert.deepEqual([workspace.read("notes.txt"), workspace.read("dist/reply.txt")], ["new\n", "pong"]);
    assert.equal(git("log", "--format=%s"), "Add a server\nBegin\n");
    await view.button("Undo").click();
    await eventually(() =>
      assert.deepEqual([workspace.read("notes.txt"), workspace.has("server.js")], ["old\n", false]),
    );
    await editor.palette("Assent: Stop");
  });

  it("tells the model that the language servers do not see it", async () => {
    const { editor, model } = session();
    editor.workspace.write({ "cart.ts": "export class Cart {}\n" });
    const lookUp = { tool: "find_symbol", input: { find: "file_symbols", path: "cart.ts" } };
    await session().start(edit("cart.ts", "Cart", "Bag"), lookUp, edit("cart.ts", "Bag", "Cart"));
    await model.request(3);
    assert.match(model.toolResults[1]!, /^1:class Cart\n[^]*see the user's own files, not your draft/);
    await new ConversationView(editor).frame.getByPlaceholder("Follow up").waitFor();
  });

  it("sends a line comment back, shows only the change at the second look, and applies everything", async () => {
    const { editor, model } = session();
    const calls = [write("retry.js", "const a = 1;\nconst tries = 9;\n"), write("other.js", "const b = 2;\n")];
    const view = await ConversationView.open(editor);
    model.script({ calls }, { text: "Done." });
    await view.send("Add two.");
    // The multi-file diff would take the keyboard from the input.
    await editor.tab("1 of 2 files").waitFor();
    await editor.page.keyboard.type("next");
    assert.equal(await view.input.inputValue(), "next");
    await view.input.clear();
    await view.button("Show diff").click();
    await editor.comment("retry.js", "tries", "Too **many**");
    await editor.comment("other.js", "const", "Never mind");
    await editor.commentThread("Never mind").hover();
    await editor.commentThread("Never mind").getByRole("button", { name: "Delete Comment" }).click();
    await editor.commentThread("Too **many**").hover();
    await editor.commentThread("Too **many**").getByRole("button", { name: "Edit Comment" }).click();
    await editor.page.locator(".review-comment .monaco-editor.focused").waitFor();
    await editor.page.keyboard.insertText(", use 3");
    await editor.page.getByRole("button", { name: "Save Comment" }).click();
    await editor.commentThread("Too **many**, use 3").waitFor();
    await editor.screenshot("draft-comment");

    model.script({ calls: [edit("retry.js", "9", "3")] }, { text: "Changed." });
    await editor.titleButton("Apply Draft").click();
    await editor.confirm("Send Comments");
    await editor.tab(/of 2 files: since your last look \(1 file\)/).waitFor();
    assert.ok(lastSent(session()).includes("retry.js, line 2:\\n> const tries = 9;\\nToo **many**, use 3"));
    assert.doesNotMatch(lastSent(session()), /Never mind/);
    await editor.diffEntry("retry.js").locator(".char-insert").first().waitFor();
    await editor.screenshot("draft-second-look");
    await editor.titleButton("Show All").click();
    await editor.diffEntry("other.js").waitFor();
    await editor.titleButton("Show Changes Since the Last Look").click();
    await editor.tab("all changes").waitFor({ state: "hidden" });
    await editor.page.keyboard.press("ControlOrMeta+K");
    await editor.page.keyboard.press("ControlOrMeta+Enter");
    await view.button("Undo").waitFor();
    assert.equal(editor.workspace.read("other.js"), "const b = 2;\n");
    assert.match(editor.workspace.read("retry.js"), /tries = 3/);
  });

  it("writes nothing on a conflict, and has the agent resolve it", async () => {
    const { editor, model } = session();
    const { workspace } = editor;
    const view = new ConversationView(editor);
    workspace.write({ "both.txt": "base\n" });
    await session().play("Change it.", { calls: [edit("both.txt", "base", "agent"), write("beside.txt", "x\n")] });
    await editor.diffEntry("both.txt").waitFor();
    workspace.write({ "both.txt": "person\n" });
    await editor.answer("Apply");
    await view.card("Conflict: both.txt").waitFor();
    assert.deepEqual([workspace.read("both.txt"), workspace.has("beside.txt")], ["person\n", false]);
    await editor.titleButton("Bring Draft Up to Date").or(editor.titleButton("Bring Up to Date")).waitFor();
    await editor.screenshot("draft-conflict");

    // The notification's button must not apply once its meaning has changed.
    await view.card().getByRole("checkbox", { name: "both.txt" }).click();
    await view.button("Apply").waitFor();
    await editor.answer("Bring Up to Date");
    await editor.notification("Nothing was decided").waitFor();
    assert.equal(workspace.has("beside.txt"), false);
    await view.card().getByRole("checkbox", { name: "both.txt" }).click();

    model.script({ calls: [write("both.txt", "person and agent\n")] }, { text: "Resolved." });
    await view.button("Bring Up to Date").click();
    await view.button("Apply").click();
    await view.button("Undo").waitFor();
    assert.equal(workspace.read("both.txt"), "person and agent\n");
    assert.equal(workspace.read("beside.txt"), "x\n");
  });

  it("names the unsaved file that conflicts, and saves it to bring the draft up to date", async () => {
    const { editor, model } = session();
    const { workspace } = editor;
    const view = new ConversationView(editor);
    workspace.write({ "typed.txt": "base\n" });
    await editor.openFile("typed.txt");
    await editor.replaceText("person\n");
    await session().play("Change it.", { calls: [command("echo agent > typed.txt")] });
    await view.card("Save typed.txt first").waitFor();

    model.script({ calls: [command("cat typed.txt; echo both > typed.txt")] }, { text: "Resolved." });
    await view.card().locator(".primary[aria-disabled=false]").click();
    await editor.confirm("Save and Continue");
    await view.button("Apply").waitFor();
    assert.match(model.toolResults.at(-1)!, /agent\n={7}\nperson/);
    assert.equal(await view.call(/failed/).count(), 0);
    await view.button("Apply").click();
    await view.button("Undo").waitFor();
    assert.equal(workspace.read("typed.txt"), "both\n");
  });

  it("keeps comments, edits and unticked files over a reload and for later, and is discarded", async () => {
    const { editor } = session();
    const view = new ConversationView(editor);
    const isAsLeft = async () => {
      await editor.commentThread("Why?").waitFor();
      await editor.diffEntry("kept-b.txt").getByText("mine").waitFor();
      await view.card("1 comment not sent").getByRole("checkbox", { name: "kept-a.txt", checked: false }).waitFor();
    };
    await session().play("Add two.", { calls: [write("kept-a.txt", "first\n"), write("kept-b.txt", "second\n")] });
    await editor.comment("kept-a.txt", "first", "Why?");
    await editor.editProposal("second", "mine\n", "kept-b.txt");
    await view.card().getByRole("checkbox", { name: "kept-a.txt" }).click();
    await view.card("1 of 2 files").waitFor();
    await editor.reload();
    await isAsLeft();
    assert.equal(await editor.notification("were not used").count(), 0);

    await view.button("Keep for Later").click();
    await editor.notification("1 comment not sent").waitFor();
    await view.button("Review").click();
    // For someone who was just at work in the conversation, only the first file may open.
    await view.card().getByRole("button", { name: "Show diff" }).click();
    await isAsLeft();
    await view.button("More…").click();
    await editor.pick("Discard Draft");
    await editor.confirm("Discard Draft");
    await view.call("discarded the draft").waitFor();
    assert.equal(editor.workspace.has("kept-b.txt"), false);
  });

  it("is shown while the agent works, and goes on after a reload", async () => {
    const { editor, model } = session();
    const view = new ConversationView(editor);
    await session().play("Take long.", ...oneTurnEach([write("early.txt", "early\n"), command("sleep 600")]));
    await view.call("sleep").waitFor();
    await view.button("Show changes").click();
    await editor.diffEntry("early.txt").getByText("early", { exact: true }).waitFor();
    await editor.screenshot("draft-so-far");
    model.script({ calls: [write("late.txt", "late\n")] }, { text: "Finished." });
    await editor.reload();
    await editor.answer("Resume");
    await editor.answer("Apply", "2 files");
    await eventually(() =>
      assert.deepEqual(
        ["early.txt", "late.txt"].map((file) => editor.workspace.has(file)),
        [true, true],
      ),
    );
  });

  it("shows many files a page at a time, and applies them all", async () => {
    const { editor } = session();
    await session().start(command("mkdir many && for n in $(seq 100 159); do echo $n > many/$n.txt; done && node -v"));
    await editor.tab("1–50 of 60 files").waitFor();
    await editor.titleButton("Next Files").click();
    await editor.diffEntry("150.txt").waitFor();
    await editor.tab("1–50 of").waitFor({ state: "hidden" });
    await editor.titleButton("Apply Draft").click();
    await new ConversationView(editor).button("Undo").waitFor();
    assert.deepEqual(
      [editor.workspace.read("many/100.txt"), editor.workspace.read("many/159.txt")],
      ["100\n", "159\n"],
    );
  });
});
