import assert from "node:assert/strict";
import { eventually } from "../../support/eventually";
import { useServers } from "../network/servers";
import { Cli, DONE, runs, writes } from "./cli";

const WAITS = "(a request waits: Tab shows it)";

describe("a chat's keyboard", function () {
  this.timeout(60_000);
  const [cli, serve] = [new Cli(), useServers()];
  const messages = () =>
    (cli.model.requests.at(-1)!.body as { messages: { role: string; content: string }[] }).messages
      .filter(({ role }) => role === "user")
      .map(({ content }) => content);

  /** An idle chat, whose background job connects to a server once `raise` is called. */
  async function idleChat(...flags: string[]) {
    const [server, trigger] = [await serve(), await serve()];
    let connections = 0;
    server.server.on("connection", () => connections++);
    cli.project.write({
      "job.sh": `until curl -sf ${trigger.url}/go; do sleep 0.1; done; curl -s --noproxy '' ${server.url}/`,
    });
    cli.model.script(runs("sh job.sh", true), DONE, { text: "Heard." });
    const terminal = cli.inTerminal("chat", "go", "--mode", "draft", "--allow", `send(${trigger.host})`, ...flags);
    await terminal.sees("Draft > ");
    return { terminal, raise: () => void (trigger.pages["/go"] = "go"), connections: () => connections };
  }

  it("gives an answer to the request alone", async () => {
    const { terminal, raise, connections } = await idleChat();
    raise();
    await terminal.answers("Approve?", "y");
    await eventually(() => assert.equal(connections(), 1));
    await terminal.answers("Draft > ", "next");
    await terminal.sees("Heard.");
    assert.match(messages().at(-1)!, /^next/);
  });

  for (const TERM of ["xterm", "dumb"]) {
    it(`keeps the keys with a message that was begun, on TERM=${TERM}`, async () => {
      cli.variables = { TERM };
      const { terminal, raise, connections } = await idleChat();
      terminal.type("please pick ");
      await terminal.sees("please pick ");
      raise();
      await terminal.answers(WAITS, "a");
      await terminal.sees("Approve?");
      await eventually(() => assert.match(messages().at(-1)!, /^please pick a/));
      assert.equal(connections(), 0);
    });
  }

  it("shows the request on Tab, and brings back the text and the cursor", async () => {
    const { terminal, raise, connections } = await idleChat();
    terminal.type("add sts\x1b[D\x1b[D\x1b[D");
    await terminal.sees("add sts");
    raise();
    await terminal.sees(WAITS);
    terminal.type("\t");
    await terminal.answers("Approve?", "y");
    await terminal.answers("Draft > add sts", "te");
    await terminal.sees("Heard.");
    assert.match(messages().at(-1)!, /^add tests/);
    await eventually(() => assert.equal(connections(), 1));
  });

  it("starts a timeout once the request shows, and brings back the text when it is withdrawn", async () => {
    const { terminal, raise, connections } = await idleChat("--approval-timeout", "2");
    terminal.type("please also ");
    await terminal.sees("please also ");
    raise();
    await terminal.sees(WAITS);
    terminal.type("\t");
    await terminal.sees("rejects itself in");
    await terminal.answers("Draft > please also ", "add tests");
    await terminal.sees("Heard.");
    assert.match(messages().at(-1)!, /^please also add tests/);
    assert.equal(connections(), 0);
  });

  it("gives back a message that was typed at the request", async () => {
    const { terminal, raise } = await idleChat();
    raise();
    await terminal.answers("Approve?", "add tests");
    await terminal.sees("That is none of");
    await terminal.answers("Approve?", "n");
    await terminal.sees("Draft > add tests");
  });

  it("ends while a request waits", async () => {
    const { terminal, raise, connections } = await idleChat();
    terminal.type("/exit");
    await terminal.sees("/exit");
    raise();
    await terminal.answers(WAITS, "");
    assert.deepEqual([await terminal.code, connections()], [0, 0]);
  });

  it("keeps a sentence that was begun while the agent worked", async () => {
    cli.model.script(runs("until [ -e go ]; do sleep 0.05; done"), writes("src/a"), DONE);
    const terminal = cli.inTerminal("chat", "go");
    await terminal.sees("done");
    terminal.type("then add dat");
    await terminal.sees("then add dat");
    cli.project.write({ go: "" });
    await terminal.answers(WAITS, "a");
    await terminal.answers("Approve?", "");
    await terminal.sees("Default > ");
    assert.match(messages().at(-1)!, /^then add data/);
    assert.equal(cli.project.has("src/a"), false);
  });
});
