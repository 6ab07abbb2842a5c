import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { imageSize } from "image-size";
import { command, read } from "../support/calls";
import { ConversationView } from "../support/conversation";
import { eventually } from "../support/eventually";
import { pixel } from "../support/images";
import { RunsView } from "../support/runs-view";
import { useSession } from "../support/use-session";

const todos = (...statuses: string[]) => ({
  tool: "update_todos",
  input: { todos: statuses.map((status, index) => ({ status, text: STEPS[index] })) },
});
const STEPS = ["Read the cart", "Round each line of the total to whole cents, and not only the sum", "Run the tests"];
const ask = (question: string, ...choices: string[]) => ({ tool: "ask_user", input: { question, choices } });
const drawing = (width: number) =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${width / 2}" viewBox="0 0 4 2"><path d="M0 0h4v2H0z" fill="teal"/><circle cx="2" cy="1" r=".7" fill="gold"/></svg>`;

describe("what the conversation shows beside text and calls", () => {
  const session = useSession({
    settings: { "assent.model": "anthropic/claude-sonnet-4-5" },
    env: { ANTHROPIC_API_KEY: "dummy" },
  });
  let view: ConversationView;
  let editorWithKey: unknown;
  const lastRequest = () => session().model.requests.at(-1)!.body;
  const done = () => view.announcement.filter({ hasText: "Assent is done." }).waitFor();

  beforeEach(async () => {
    const { editor } = session();
    view = await ConversationView.open(editor);
    if (editor === editorWithKey) return;
    editorWithKey = editor;
    session().model.script({ text: "Hello." });
    await view.send("Hello.");
    await editor.pick("Use ANTHROPIC_API_KEY");
    await done();
    await view.newRun();
  });

  /** Pastes or drops files, by name, type and text. */
  const give = (how: "paste" | "drop", ...files: [string, string, string][]) =>
    view.input.evaluate(
      (input, { how, files }) => {
        const data = new DataTransfer();
        for (const [name, type, text] of files) data.items.add(new File([text], name, { type }));
        const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
        input.dispatchEvent(how === "paste" ? new ClipboardEvent(how, init) : new DragEvent(how, init));
      },
      { how, files },
    );

  it("sends picked, pasted and dropped images in a form that providers take, and shows a call's", async () => {
    const { editor, model } = session();
    const attached = view.frame.getByRole("list", { name: "Attached images" }).getByRole("img");
    const [chooser] = await Promise.all([
      editor.page.waitForEvent("filechooser"),
      view.button("Attach images").click(),
    ]);
    await chooser.setFiles({ name: "dot.gif", mimeType: "image/gif", buffer: pixel("gif") });
    await give("paste", ["wide.svg", "image/svg+xml", drawing(6000)]);
    await give("drop", ["spare.svg", "image/svg+xml", drawing(40)], ["broken.png", "image/png", "no image"]);
    await view.frame.getByRole("alert").getByText("broken.png cannot be read as an image.").waitFor();
    await eventually(async () => assert.equal(await attached.count(), 3));
    await view.button("Remove spare.svg").click();

    await editor.page.screenshot({ path: editor.workspace.path("screen.png") });
    model.script({ calls: [read("screen.png")] }, { text: "Seen. ![a](data:image/png;base64,AAAA)" });
    await view.send("What do these show?");
    await done();
    const blocks: { type: string; source: { media_type: string; data: string } }[] = lastRequest().messages[0].content;
    const sent = blocks
      .filter(({ type }) => type === "image")
      .map(({ source }) => [source.media_type, imageSize(Buffer.from(source.data, "base64")).width]);
    assert.deepEqual(sent, [
      ["image/png", 1],
      ["image/png", 2000],
    ]);
    assert.equal(await attached.count(), 0);
    assert.equal(await view.log.getByRole("article", { name: "You" }).getByRole("img").count(), 2);
    const result = view.call("screen.png").getByRole("img");
    assert.ok(await result.evaluate((image: HTMLImageElement) => image.naturalWidth > 0));
    assert.equal(await view.reply().getByRole("img").count(), 0);

    await give(
      "paste",
      ...Array.from({ length: 9 }, (): [string, string, string] => ["a", "image/svg+xml", drawing(4)]),
    );
    await view.frame.getByRole("alert").getByText("A message takes 8 images.").waitFor();
    model.script({ text: "Eight." });
    await eventually(async () => assert.equal(await attached.count(), 8));
    await view.send("And these?");
    await view.reply("Eight.").waitFor();
  });

  it("folds thinking and reads, shows the to-dos, and takes a choice or free text as a message only", async () => {
    const { editor, model } = session();
    const files = ["cart.ts", "tax.ts", "packages/checkout/src/pricing/rules/rounding.ts"];
    editor.workspace.write(Object.fromEntries(files.map((file) => [file, "export {};\n"])));
    model.script(
      {
        signature: "signed",
        thinking: "Let me look.",
        calls: [todos("active", "pending", "pending"), ...files.map(read)],
      },
      {
        calls: [
          todos("done", "active", "pending"),
          ask("How should **halves** round?", "Up", "To the even cent, as banks do"),
        ],
      },
    );
    await view.send("Fix the total.");
    await view.announcement.filter({ hasText: /^Assent asks: How.*Choices: Up; To the even/ }).waitFor();
    await editor.statusItem("Assent: has a question").waitFor();
    const thinking = view.frame.getByRole("article", { name: "Thinking" });
    assert.deepEqual([await thinking.count(), await view.call().count()], [0, 0]);
    await view.button(/^Thought/).press("Enter");
    assert.equal(await thinking.innerText(), "Let me look.");
    await editor.page.keyboard.press("ArrowDown");
    await editor.page.keyboard.press("Enter");
    await view.call("rounding.ts").waitFor();
    await view.button(`To-do list, 1 of 3 done: ${STEPS[1]}`).click();
    assert.match(await view.frame.getByRole("list", { name: "Steps" }).innerText(), /^Done:\s+Read.*To do:\s+Run/s);

    await view.newRun();
    await new RunsView(editor).row(/Fix the total.*waiting/).waitFor();
    await view.button(/Waiting: Fix the total/).click();
    model.script({ calls: [ask("May I run the script?", "Approve once")] }, { calls: [command("./total.sh")] }, {});
    await view.button("Up").dblclick();
    await view.reply("May I run the script?").waitFor();
    assert.equal(await view.button("Up").count(), 0);
    assert.equal(await view.log.getByRole("article", { name: "You" }).filter({ hasText: "Up" }).count(), 1);
    await view.send("Yes, I approve.");
    await view.card("./total.sh").waitFor();
    assert.equal(await view.button(/^To-do list/).count(), 0);
    assert.equal(await view.frame.getByRole("group", { name: "Question" }).getByRole("button").count(), 0);
    assert.match(JSON.stringify(lastRequest().messages), /"Up".*"Yes, I approve\."/);
    await view.button("Stop").click();
  });

  it("shows the context in use, compacts on request, and sets the effort", async () => {
    const { editor, model } = session();
    await view.button("Reasoning effort: default").click();
    await editor.pick("High");
    await view.button("Reasoning effort: high").waitFor();
    assert.match(readFileSync(editor.profile.settingsFile, "utf8"), /"assent.effort": "high"/);

    const text = [
      '```ts\n// In cents\nexport function total(lines: Line[]) {\n  return sum(lines, "net") * 100;\n}\n```',
      "- [x] Round each line\n- [ ] Tell the shop",
      "| File | Why | Lines |\n|-|-|-:|\n| cart.ts | It rounded only the sum, so the lines did not add up | 12 |",
    ].join("\n\n");
    model.script(
      { text: "First." },
      { text, cache: { read: 100, written: 0 } },
      { text: "The gist." },
      { text: "Third." },
    );
    await view.send("One.");
    await done();
    await view.send("Two.");
    await view.reply("Tell the shop").getByRole("img", { name: "Done" }).waitFor();
    await editor.idle();
    const details = view.frame.getByRole("group", { name: "Usage" });
    await view.button("Usage: <1% of the context").focus();
    assert.match(
      await details.innerText(),
      /Context\s+150 of \w+ tokens\s+Input tokens\s+240\s+Of those, cached\s+100\b.*not known/s,
    );
    await details.getByRole("button", { name: "Compact conversation" }).waitFor();
    await editor.page.keyboard.press("Tab");
    await editor.page.keyboard.press("Enter");
    await view.log
      .getByText(/summarised/)
      .first()
      .waitFor();
    await model.request(2);
    await editor.idle();
    await view.send("Three.");
    await view.reply("Third.").waitFor();
    assert.match(JSON.stringify(lastRequest().messages), /The gist\./);

    await view.newRun();
    await editor.palette("Assent: Compact Conversation");
    await editor.notification("There is no conversation to compact.").waitFor();
  });
});
