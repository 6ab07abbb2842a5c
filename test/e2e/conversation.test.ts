import assert from "node:assert/strict";
import { command, numberedLines, read, write } from "../support/calls";
import { ConversationView } from "../support/conversation";
import { eventually } from "../support/eventually";
import { useSession } from "../support/use-session";

describe("the conversation view", () => {
  const session = useSession();
  let view: ConversationView;
  const toldModel = () => JSON.stringify(session().model.requests.at(-1)?.body.messages);

  beforeEach(async () => {
    view = await ConversationView.open(session().editor);
    await view.newRun();
  });

  it("completes a mention, shows Markdown with inert HTML, and follows safe links only", async () => {
    const { editor, model } = session();
    editor.workspace.write({ "talk/release notes.txt": "first\nsecond of the notes\n" });
    const text = [
      "**Bold** <img src=x> [run](command:assent.newRun) [site](https://example.invalid/a)",
      "[notes](<talk/release notes.txt:2>) [settings](../data/User/settings.json)",
      "```sh\necho copied\n```",
    ].join("\n\n");
    model.script({ text });
    await view.input.pressSequentially("Read @relnotes");
    await view.frame.getByRole("option", { name: "talk/release notes.txt", selected: false }).waitFor();
    await view.input.press("ArrowDown");
    await view.frame.getByRole("option", { name: "talk/release notes.txt", selected: true }).waitFor();
    await view.input.press("Enter");
    await view.input.press("Shift+Enter");
    assert.equal(await view.input.inputValue(), 'Read @"talk/release notes.txt" \n');
    await view.input.dispatchEvent("keydown", { key: "Enter", isComposing: true });
    await view.input.pressSequentially("now");
    await view.input.press("Enter");

    await view.announcement.filter({ hasText: "Assent is done." }).waitFor();
    assert.match(toldModel(), /second of the notes/);
    assert.match(await view.log.getByRole("article", { name: "You" }).innerText(), /txt" \nnow$/);
    assert.equal(await view.input.inputValue(), "");
    assert.match(await view.reply().innerText(), /^Bold <img src=x> \[run\]\(command:assent.newRun\)/);
    await view.button("Usage: 150 tokens").waitFor();
    await view.button("Copy").click();
    await eventually(async () =>
      assert.equal(await editor.page.evaluate(() => navigator.clipboard.readText()), "echo copied"),
    );
    await view.frame.getByRole("link", { name: "site" }).click();
    await editor.confirm("Cancel");
    await view.frame.getByRole("link", { name: "settings" }).click();
    await editor.notification("is not a file of this workspace").waitFor();
    await view.frame.getByRole("link", { name: "notes" }).press("Enter");
    await editor.statusItem("Ln 2, Col 1").waitFor();
  });

  it("keeps a request above the input, where Enter never answers it, and shows the command's output", async () => {
    const { editor, model } = session();
    const script = 'console.log("early\\u202e"); setInterval(() => fs.existsSync("talk-go") && process.exit(3), 20)';
    model.script({ calls: [command(`node -e '${script}'`)] }, { text: "It failed." }, { text: "Noted." });
    await view.send("Run it.");
    await view.card("node -e").waitFor();
    await editor.page.keyboard.type("yes");
    await editor.page.keyboard.press("Enter");
    await eventually(async () => assert.equal(await view.input.inputValue(), ""));
    await view.call("waiting").waitFor();

    await view.button("Approve once").click();
    await view.call().locator(".live", { hasText: "early<U+202E>" }).waitFor();
    editor.workspace.write({ "talk-go": "" });
    await view
      .call(/exit code 3.*approved/)
      .getByRole("button", { expanded: false })
      .press("Enter");
    assert.equal(await view.call().getByRole("group", { name: "Output" }).innerText(), "early<U+202E>");
    await editor.idle();
    assert.match(toldModel(), /"yes"/);
  });

  it("writes only the ticked files, and undoes them", async () => {
    const { editor, model } = session();
    model.script({ calls: [write("talk-a.txt", "a\n"), write("talk-b.txt", "b\n")] }, { text: "Written." });
    await view.send("Write both.");
    const box = view.card().getByRole("checkbox", { name: "talk-b.txt" });
    await box.uncheck();
    await view.card().locator(".primary").click();
    await view.button("Review changes").waitFor();
    assert.deepEqual([editor.workspace.has("talk-a.txt"), editor.workspace.has("talk-b.txt")], [true, false]);
    await view.call("talk-a.txt").getByRole("button", { name: "Undo this call" }).click();
    await view.button("Review changes").waitFor({ state: "hidden" });
    assert.equal(editor.workspace.has("talk-a.txt"), false);
    await view
      .call(/talk-a.txt.*undone/)
      .locator(".head:focus")
      .waitFor();
  });

  it("puts a request on lines, and keeps Stop for a job that outlasts the turn", async () => {
    const job = "node -e 'setInterval(() => 0, 1000)'";
    session().model.script(
      { calls: [{ tool: "execute_command", input: { command: job, background: true } }] },
      { text: "Up." },
    );
    await view.send("Serve.");
    await view.card().getByText(job, { exact: true }).waitFor();
    await view.card().locator(".primary").click();
    const jobs = view.frame.getByRole("group", { name: "Background jobs" });
    await jobs.getByText("1 background job running.").waitFor();
    await jobs.getByRole("button", { name: "Stop" }).click();
    await jobs.waitFor({ state: "hidden" });
  });

  it("keeps the focus in its empty input when a change set asks, and follows an undo from the palette", async () => {
    const { editor, model } = session();
    await editor.palette("View: Close All Editors");
    model.script({ calls: [write("talk-c.txt", "c\n"), write("talk-d.txt", "d\n")] }, { text: "Written." });
    await view.send("Write two more.");
    await editor.page.locator(".tab", { hasText: "talk-c.txt" }).waitFor();
    await editor.page.keyboard.type("mine");
    assert.equal(await view.input.inputValue(), "mine");
    await view.input.fill("");
    await view.card().locator(".primary").click();
    await view.button("Review changes").waitFor();
    await editor.openFile("talk-c.txt");
    await editor.palette("Assent: Undo the Run");
    await view.button("Review changes").waitFor({ state: "hidden" });
  });

  it("retries a failed run, stays where the user scrolled to, stops, and keeps the draft", async () => {
    const { editor, model } = session();
    editor.workspace.write({ "talk.txt": "talk\n" });
    const long = { text: numberedLines(60).replaceAll("\n", "\n\n"), calls: [read("talk.txt"), command("./talk.sh")] };
    model.script({ error: { status: 400, message: "No such model." } }, long, { text: "Still going", fault: "stall" });
    await view.send("Go.");
    await view.frame.getByRole("group", { name: "The run failed" }).getByText("No such model.").waitFor();
    await view.button("Retry").click();
    await view.card().waitFor();
    const toEnd = () => view.log.evaluate((log) => log.scrollHeight - log.scrollTop - log.clientHeight);
    await eventually(async () => assert.ok((await toEnd()) < 2));
    await view.log.evaluate((log) => (log.scrollTop = 100));
    await view.button("Reject").click();
    await view.reply("Still going").waitFor();
    assert.equal(await view.log.evaluate((log) => log.scrollTop), 100);
    await view.button("Scroll to the end").click();
    await eventually(async () => assert.ok((await toEnd()) < 2));
    await view.button("Stop").click();
    await view.log.getByText("Stopped", { exact: true }).waitFor();

    // A configuration that does not load refuses the message.
    editor.workspace.write({ ".vscode/settings.json": '{ "assent.deny": ["run("] }' });
    await view.send("Keep this.");
    await editor.notification("cannot start").waitFor();
    await editor.palette("View: Show Explorer");
    await ConversationView.open(editor);
    assert.equal(await view.input.inputValue(), "Keep this.");
    await view.input.fill("");
  });

  it("offers Resume after a reload cut a run off, with the draft still there", async () => {
    const { editor, model } = session();
    model.script({ text: "Half", fault: "stall" }, { text: "Resumed." });
    await view.send("Go.");
    await view.reply("Half").waitFor();
    await view.input.fill("Next.");
    await editor.reload();
    await view.button("Resume").click();
    await view.reply("Resumed.").waitFor();
    assert.equal(await view.input.inputValue(), "Next.");
    await view.input.fill("");
  });

  it("comes into sight for Fix with Assent, and leaves the focus in the editor", async () => {
    const { editor, model } = session();
    editor.workspace.write({ "talk.json": '{\n  "a": 1\n  "b": 2\n}\n' });
    model.script({ text: "A comma is missing." });
    await editor.palette("View: Show Explorer");
    await editor.openFile("talk.json");
    await editor.page.locator(".squiggly-error").waitFor();
    await editor.page.keyboard.press("F8");
    await editor.page.keyboard.press("ControlOrMeta+.");
    await editor.page.locator(".action-widget .focused", { hasText: "Fix with Assent" }).waitFor();
    await editor.page.keyboard.press("Enter");
    await view.reply("A comma is missing.").waitFor();
    assert.match(toldModel(), /@talk\.json\\nLine 3: Expected comma/);
    assert.ok(await editor.page.locator(".editor-instance .monaco-editor.focused").isVisible());
  });
});
