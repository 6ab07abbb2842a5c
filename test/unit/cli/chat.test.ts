import assert from "node:assert/strict";
import { blocksOf, markdownRows } from "../../../src/cli/chat/markdown";
import { eventually } from "../../support/eventually";
import { Cli, DONE, runs, writes } from "./cli";

const IDLE = "Accept Edits > ";
const BLOCKS = runs("until [ -e go ]; do sleep 0.05; done");

describe("the chat", () => {
  const cli = new Cli();
  const last = () =>
    cli.model.requests.at(-1)!.body as { model: string; messages: { role: string; content: string }[] };
  const said = () =>
    last()
      .messages.flatMap(({ role, content }) => (role === "user" ? content : []))
      .join("|");
  const chat = (...args: string[]) => cli.inTerminal("chat", "--mode", "accept-edits", ...args);
  const written = () => ["a", "b"].filter((file) => cli.project.has(file));

  for (const [TERM, paste] of [
    ["xterm", "\x1b[200~all:\r\tcc ü\r\x1b[201~"],
    ["xterm", "all:\r\tcc ü\r"],
    ["dumb", "all:\r\tcc ü\r"],
  ]) {
    it(`holds the paste ${JSON.stringify(paste)} until Enter, on TERM=${TERM}`, async () => {
      cli.variables = { TERM };
      cli.model.script(DONE);
      const terminal = chat();
      await terminal.sees(IDLE);
      terminal.type(paste);
      await terminal.sees("cc ü");
      if (TERM === "dumb") await terminal.sees(`${IDLE}all:`);
      terminal.type("why?\r");
      await terminal.sees("All done.");
      assert.match(said(), /^all:\n\tcc ü\nwhy\?/);
      assert.equal(cli.model.requests.length, 1);
      if (TERM === "dumb") assert.ok(!terminal.stdout.includes("\x1b"));
    });
  }

  it("passes on a message that is typed while the agent works, and takes it for no answer", async () => {
    cli.model.script({ calls: [...BLOCKS.calls!, ...writes("a").calls!] }, DONE);
    const terminal = cli.inTerminal("chat", "go");
    await terminal.sees("until [");
    await terminal.answers("Working…", "y");
    await terminal.sees("Queued: y");
    cli.project.write({ go: "" });
    await terminal.answers("Approve?", "");
    await terminal.sees("All done.");
    assert.deepEqual([last().messages.at(-1)!.content, written()], ["y", []]);
  });

  it("stops on Ctrl-C, says that the jobs ended, and gives back what was queued", async () => {
    cli.model.script(runs("sleep 600", true), { text: "Hm", fault: "stall" }, DONE);
    const terminal = chat("go");
    await terminal.answers("Hm", "and this");
    await terminal.sees("Queued: and this");
    terminal.type("\x03");
    await terminal.sees("Ended 1 background job.");
    await terminal.answers(`${IDLE}and this`, " too");
    await terminal.sees("All done.");
    assert.deepEqual(said().match(/and this( too)?/g), ["and this too"]);
  });

  it("renders Markdown with no escape sequence of the model's, and leaves a pipe plain", async () => {
    const text = "**Bold** [link](http://a.test/\x1b]0;x\x07) &#27;]0;y&#7; \x9b2J\n\n| a |\n|---|\n| 1 |";
    cli.variables = { TERM_PROGRAM: "vscode" };
    cli.model.script({ text }, { text });
    const terminal = chat("go");
    await terminal.sees("│ 1 │");
    assert.ok(terminal.stdout.includes("\x1b[1mBold"));
    for (const sequence of ["\x1b]", "\x07", "\x9b"]) assert.ok(!terminal.stdout.includes(sequence));
    cli.program = ["sh", "-c", '"$@" > ../piped', "sh", ...cli.program];
    await chat("go").sees(IDLE);
    assert.match(cli.home.read("piped"), /^\*\*Bold\*\* \[link\]\(http:\/\/a.test\/<U\+001B>[^]*\| 1 \|\n$/);
  });

  it("sends what is no command as text, and switches the model", async () => {
    cli.model.script(DONE, DONE);
    const terminal = chat();
    await terminal.answers(IDLE, "/login returns 500");
    await terminal.sees("All done.");
    await terminal.answers(IDLE, "/model anthropic/claude-sonnet-5-5");
    await terminal.sees("needs a key");
    await terminal.answers(IDLE, "/model openai-compatible/other");
    await terminal.sees("Later turns use");
    await terminal.answers(IDLE, "/clear the cache");
    await terminal.sees("All done.");
    assert.match(said(), /^\/login returns 500[^]*\/clear the cache/);
    assert.equal(last().model, "other");
  });

  it("sends no other provider's key to a typed address", async () => {
    cli.variables = { ANTHROPIC_API_KEY: "dummy" };
    const terminal = chat("--base-url", cli.model.url);
    await terminal.answers(IDLE, "/model anthropic/claude-sonnet-5-5");
    await terminal.sees("--base-url names another provider's server");
  });

  it("undoes a message's files, redoes them, and rewinds to a message", async () => {
    cli.model.script(writes("a"), DONE, writes("b"), DONE, DONE);
    const terminal = chat("first");
    await terminal.answers(IDLE, "second");
    await terminal.sees("All done.");
    for (const [command, left] of [
      ["/undo", ["a"]],
      ["/redo", ["a", "b"]],
    ] as const) {
      await terminal.answers(IDLE, command);
      await terminal.answers("[y/N]", "y");
      await terminal.sees("Restored 1 file");
      assert.deepEqual(written(), left);
    }
    await terminal.answers(IDLE, "/rewind");
    await terminal.answers("which message?", "2");
    await terminal.answers("Rewind what?", "1");
    await terminal.answers("Undo it?", "y");
    await terminal.answers(`${IDLE}second`, " try");
    await terminal.sees("All done.");
    assert.deepEqual([written(), said().match(/first|second( try)?/g)], [["a"], ["first", "second try"]]);
  });

  it("starts anew on /clear, and says what became of the jobs and the draft", async () => {
    cli.model.script(writes("a"), runs("sleep 600", true), DONE, { text: "Fresh." });
    const terminal = cli.inTerminal("chat", "old task", "--mode", "draft");
    await terminal.answers("Apply", "");
    await terminal.answers("Draft > ", "/undo");
    await terminal.sees("undo does not reach them");
    await terminal.answers("Draft > ", "/clear");
    await terminal.sees("Ended 1 background job.");
    await terminal.sees("assent draft apply");
    await terminal.answers("Draft > ", "new task");
    await terminal.sees("Fresh.");
    assert.doesNotMatch(said(), /old task/);
  });

  it("shows where a continued run was, and takes a number for its open question", async () => {
    const asks = { calls: [{ tool: "ask_user", input: { question: "Which?", choices: ["Red", "Blue"] } }] };
    cli.model.script({ ...asks, text: "Two ways." }, DONE);
    const first = chat("paint it");
    await first.answers(IDLE, "/exit");
    await first.code;
    const terminal = chat("--continue");
    for (const text of ["> paint it", "Two ways.", "2. Blue"]) await terminal.sees(text);
    await terminal.answers(IDLE, "2");
    await eventually(() => assert.match(last().messages.at(-1)!.content, /^Blue/));
  });

  it("keeps a personal grant out of the repository", async () => {
    cli.model.script(writes("src/a"), DONE);
    const terminal = cli.inTerminal("chat", "go");
    await terminal.answers("Approve?", "i");
    await terminal.sees("All done.");
    assert.deepEqual([await cli.decision("touch src/c"), cli.project.has(".vscode")], ["allow", false]);
  });
});

describe("a streamed reply", () => {
  it("is cut only between blocks", () => {
    const blocks = ["One.\n\n", "- a\n\n  more\n\n", "````md\n```\n\ncode\n```\n\nstill code\n````\n\n", "Next"];
    assert.deepEqual(blocksOf(blocks.join("")), blocks);
  });

  it("wraps prose, but no line of code", () => {
    assert.deepEqual(markdownRows("2. one two three", 10), ["2. one two", "   three"]);
    assert.equal(markdownRows("```sh\nrm -r one two three\n```", 10)[1], "rm -r one two three");
  });

  it("is shown as it is where the parser would not end", () => {
    const text = "[a](".repeat(20_000);
    assert.deepEqual(markdownRows(text, 80, 50), [text]);
  });
});
