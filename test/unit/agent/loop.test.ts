import assert from "node:assert/strict";
import { MAX_UNUSABLE_REPLIES } from "../../../src/agent/loop";
import { MAX_STEPS } from "../../../src/agent/loop-guard";
import { MAX_SELECTION_LENGTH, taskPrompt } from "../../../src/agent/prompt";
import type { Model, Reply } from "../../../src/models/model";
import { oneTurnEach, read, write } from "../../support/calls";
import { Project } from "../project";
import { DONE, NEVER, runAgent, startAgent, useModel } from "./agent";

const [WRITE, READ] = [write("new.txt", "fresh\n"), read("new.txt")];

const always = (reply: () => Reply | Promise<Reply>): Model => ({ name: "fixed", respond: async () => reply() });
const calling = (tool: string, input: unknown): Reply => ({
  parts: [{ type: "call", id: "1", tool, input }],
  end: "complete",
});

describe("the agent loop", () => {
  const model = useModel();
  const { playing, sent } = model;

  it("runs a turn's calls in order, each with its own id and one outcome", async () => {
    const calls = [WRITE, READ].map((call, index) => ({ ...call, id: `call_${index}` }));
    const run = await runAgent(await playing({ calls }, { calls: [{ ...READ, id: "call_0" }] }, DONE));
    assert.equal(run.status, "done");
    assert.deepEqual(model.server.toolResults.slice(1), ["1\tfresh", "1\tfresh"]);
    const order = run.events.flatMap((event) => ("id" in event ? [`${event.type} ${event.id}`] : []));
    assert.deepEqual(
      order,
      ["1.0", "1.1", "2.0"].flatMap((id) => [`call ${id}`, `outcome ${id}`]),
    );
    assert.equal(run.texts().join(""), "Done.");
  });

  it("tells the model the workspace, the mode, AGENTS.md and the selection", async () => {
    const project = new Project({ "AGENTS.md": "\uFEFFUse tabs.\r\nAlways.\r\n" });
    project.userSettings = { defaultMode: "plan" };
    const task = { text: "Why?", activeFile: { path: "a.js", selection: { text: "x++", startLine: 3, endLine: 4 } } };
    await runAgent(await playing(DONE), { project, task });
    assert.ok(sent().includes(project.root));
    assert.match(sent(), /mode: Plan.*AGENTS.md:\nUse tabs.\nAlways.\n.*Why\?.*a\.js.*lines 3-4.*x\+\+/s);
  });

  it("sends no selection, mention or AGENTS.md that the agent may not read", async () => {
    const project = new Project({ "AGENTS.md": "hidden rules", "my notes.txt": "in the open" });
    project.settings({ "assent.deny": ["read(vault/**)", "read(AGENTS.md)"] });
    const activeFile = { path: ".env", selection: { text: "TOKEN=dummy", startLine: 1, endLine: 1 } };
    const task = { text: 'See @vault/memo.txt, @.env and @"my notes.txt", me@example.com or @nobody.', activeFile };
    const run = await runAgent(await playing(DONE), { project, task, ask: async () => ({ choice: "reject" }) });
    assert.deepEqual(run.statuses().sort(), ["denied", "done", "rejected"]);
    assert.match(sent(), /in the open/);
    assert.doesNotMatch(sent(), /hidden rules|dummy|\tmemo/);
  });

  it("points to a long selection instead of quoting it", () => {
    const selection = { text: "x".repeat(MAX_SELECTION_LENGTH + 1), startLine: 1, endLine: 9 };
    assert.match(taskPrompt({ text: "Why?", activeFile: { path: "a.js", selection } }), /1-9.*from the file\.$/);
  });

  it("answers unusable and rejected calls, and goes on", async () => {
    const calls = [{ tool: "teleport", input: {} }, { ...WRITE, input: "{oops" }, { ...WRITE, input: {} }, WRITE];
    const run = await runAgent(await playing({ calls }, DONE), {
      ask: async () => ({ choice: "reject", feedback: "No." }),
    });
    assert.deepEqual([run.status, ...run.statuses()], ["done", "failed", "failed", "failed", "rejected"]);
    const expected = [/no tool named "teleport".*read_file/, /not valid JSON/, /Invalid arguments/, /They said: No\./];
    expected.forEach((pattern, index) => assert.match(model.server.toolResults[index]!, pattern));
  });

  it("runs no call of a cut reply, and has a cut text continued", async () => {
    const run = await runAgent(await playing({ calls: [WRITE], cut: true }, { text: "Half", cut: true }, DONE));
    assert.deepEqual([run.status, run.project.has("new.txt")], ["done", false]);
    assert.match(model.server.toolResults[0]!, /cut off/);
    assert.match(sent(), /Go on from there, briefly.$/);
  });

  it("runs no call of a filtered reply", async () => {
    const run = await runAgent(always(() => ({ ...calling(WRITE.tool, WRITE.input), end: "filtered" })));
    assert.match(run.error!, /content filter/);
    assert.deepEqual(run.statuses(), []);
  });

  it("fails on an empty first reply and on a model's error, and can try again", async () => {
    assert.match((await runAgent(await playing({}))).error!, /empty reply/);
    const run = await runAgent(await playing({ error: { status: 401, message: "No." } }, DONE));
    assert.match(run.error!, /valid key/);
    assert.deepEqual(await run.conversation.resume(), { status: "done" });
  });

  it("ends after a few replies with no usable call", async () => {
    const run = await runAgent(always(() => calling("teleport", {})));
    assert.match(run.error!, /no usable call/);
    assert.equal(run.statuses().length, MAX_UNUSABLE_REPLIES);
  });

  it("stops even if the model ignores the signal", async () => {
    const run = await startAgent(always(() => new Promise(() => {})));
    setImmediate(() => run.conversation.stop());
    assert.deepEqual(await run.result, { status: "stopped" });
  });

  it("stops at a prompt, and then takes a follow-up", async () => {
    const run = await startAgent(await playing({ calls: [WRITE, READ] }, DONE), { ask: NEVER });
    await run.request();
    run.conversation.stop();
    assert.deepEqual(
      [await run.result, run.statuses(), run.project.has("new.txt")],
      [{ status: "stopped" }, ["cancelled", "cancelled"], false],
    );
    assert.equal((await run.conversation.send({ text: "Never mind." })).status, "done");
    const roles = model.server.requests[1]!.body.messages.map(({ role }: { role: string }) => role);
    assert.deepEqual(roles, ["system", "user", "assistant", "tool", "tool", "user"]);
  });

  it("queues a message while a request waits, and takes no text for consent", async () => {
    let answer!: (answer: { choice: "reject" }) => void;
    const run = await startAgent(await playing({ calls: [WRITE] }, DONE), {
      ask: () => new Promise((resolve) => (answer = resolve)),
    });
    await run.request();
    void run.conversation.send({ text: "yes, approve it" });
    await new Promise(setImmediate);
    answer({ choice: "reject" });
    await run.result;
    assert.equal(run.project.has("new.txt"), false);
    assert.match(sent(), /rejected.*yes, approve it$/s);
  });

  it("tells the model of new errors after an edit, but not of those in a secret file", async () => {
    const news = async () => [
      { path: "new.txt", text: "1: Too fresh." },
      { path: ".env", text: "1: dummy" },
    ];
    await runAgent(await playing({ calls: [READ] }, { calls: [WRITE] }, DONE), { watchProblems: () => ({ news }) });
    assert.doesNotMatch(sent(1), /Too fresh/);
    assert.match(sent(), /new.txt:1: Too fresh.$/);
  });

  it("summarises a conversation that the model refuses as too long, and keeps the user's words", async () => {
    const project = new Project({ "big.txt": "lots of text\n".repeat(1500) });
    const tooLong = { error: { status: 400, message: "maximum context length exceeded" } };
    const turns = [...oneTurnEach([read("big.txt"), read("todo.txt")]), tooLong, { text: "I read big.txt." }, DONE];
    const run = await runAgent(await playing(...turns), { project, task: { text: "Count the lines." } });
    assert.deepEqual([run.status, run.texts().join("")], ["done", "Done."]);
    assert.match(sent(), /Count the lines.*I read big.txt.*1\tone/s);
    assert.doesNotMatch(sent(), /lots of text/);
  });

  describe("pauses and asks", () => {
    const [a, b] = [read("todo.txt"), read("README.md")];
    const loops: [string, ReturnType<typeof read>[], RegExp][] = [
      ["at a repeated call", [a, a, a, a], /repeats a call of read_file/],
      ["at two alternating calls", [a, b, a, b, a], /alternates/],
      ["at a retry of a rejected call", [WRITE, a, WRITE], /call of write_file that you rejected/],
    ];
    for (const [name, calls, question] of loops) {
      it(name, async () => {
        const run = await runAgent(await playing(...oneTurnEach(calls), DONE), {
          ask: async () => ({ choice: "reject" }),
        });
        assert.deepEqual(
          [run.status, run.asked.at(-1)!.kind, run.statuses().at(-1)],
          ["stopped", "question", "cancelled"],
        );
        assert.equal(run.statuses().length, calls.length);
        assert.match(run.error!, question);
      });
    }

    it("but not where the result changes, or once the user said to go on", async () => {
      const rewrites = [1, 2, 3].flatMap((round) => [write("todo.txt", `${round}\n`), a]);
      const run = await runAgent(await playing(...oneTurnEach([...rewrites, b, b, b, b, b]), DONE));
      assert.deepEqual([run.status, run.asked.filter(({ kind }) => kind === "question").length], ["done", 1]);
    });

    it("at the step limit", async () => {
      let offset = 0;
      const run = await runAgent(
        always(() => calling("read_file", { path: "todo.txt", offset: ++offset })),
        { ask: async () => ({ choice: "reject" }) },
      );
      assert.deepEqual([run.error, run.statuses().length], [`The agent has taken ${MAX_STEPS} steps.`, MAX_STEPS]);
    });

    it("at the budget, which in Don't Ask mode ends the run", async () => {
      const project = new Project();
      project.userSettings = { tokenBudget: 250, defaultMode: "dont_ask" };
      const run = await runAgent(
        always(() => ({ ...calling(a.tool, a.input), usage: { input: 100, output: 30 } })),
        { project },
      );
      assert.deepEqual([run.error, run.asked], ["The agent has used 260 tokens, and its budget is 250.", []]);
    });
  });
});
