import assert from "node:assert/strict";
import { MAX_STEPS, MAX_UNUSABLE_REPLIES } from "../../../src/agent/loop";
import { MAX_SELECTION_LENGTH, taskPrompt } from "../../../src/agent/prompt";
import { connect, endpointOf } from "../../../src/models/endpoint";
import type { Model, Reply } from "../../../src/models/model";
import { eventually } from "../../support/eventually";
import { ModelServer, type Turn } from "../../support/model-server";
import { Project } from "../project";
import { startAgent } from "./agent";

const WRITE = { tool: "write_file", input: { path: "new.txt", content: "fresh\n" } };
const READ = { tool: "read_file", input: { path: "new.txt" } };
const DONE = { text: "Done." };

const always = (reply: Reply | Promise<Reply>): Model => ({ name: "fixed", respond: async () => reply });

describe("the agent loop", () => {
  let server: ModelServer;
  before(async () => (server = await ModelServer.start()));
  after(() => server.close());
  const playing = (...turns: Turn[]) => {
    server.script(...turns);
    return connect(endpointOf("openai-compatible/scripted", server.url), undefined);
  };

  it("runs a turn's calls in order, each with its own id and one outcome", async () => {
    const calls = [WRITE, READ].map((call, index) => ({ ...call, id: `call_${index}` }));
    const run = startAgent(await playing({ calls }, { calls: [{ ...READ, id: "call_0" }] }, DONE));
    assert.deepEqual(await run.result, { status: "done" });
    assert.deepEqual(server.toolResults.slice(1), ["1\tfresh", "1\tfresh"]);
    const order = run.events.flatMap((event) => ("id" in event ? [`${event.type} ${event.id}`] : []));
    assert.deepEqual(
      order,
      ["1.0", "1.1", "2.0"].flatMap((id) => [`call ${id}`, `outcome ${id}`]),
    );
    assert.equal(run.texts().join(""), "Done.");
  });

  it("tells the model the workspace, the mode and the selection", async () => {
    const project = new Project();
    project.userSettings = { defaultMode: "plan" };
    const task = { text: "Why?", activeFile: { path: "a.js", selection: { text: "x++", startLine: 3, endLine: 4 } } };
    await startAgent(await playing(DONE), { project, task }).result;
    const [system, user] = server.requests[0]!.body.messages;
    assert.ok(system.content.includes(project.root));
    assert.match(system.content, /mode: Plan/);
    assert.match(user.content, /^Why\?.*a\.js.*lines 3-4.*x\+\+/s);
  });

  it("points to a long selection instead of quoting it", () => {
    const selection = { text: "x".repeat(MAX_SELECTION_LENGTH + 1), startLine: 1, endLine: 9 };
    assert.match(taskPrompt({ text: "Why?", activeFile: { path: "a.js", selection } }), /1-9.*from the file\.$/);
  });

  it("answers unusable and rejected calls, and goes on", async () => {
    const calls = [{ tool: "teleport", input: {} }, { ...WRITE, input: "{oops" }, { ...WRITE, input: {} }, WRITE];
    const run = startAgent(await playing({ calls }, DONE), {
      ask: async () => ({ choice: "reject", feedback: "No." }),
    });
    assert.equal((await run.result).status, "done");
    assert.deepEqual(run.statuses(), ["failed", "failed", "failed", "rejected"]);
    const expected = [/no tool named "teleport".*read_file/, /not valid JSON/, /Invalid arguments/, /They said: No\./];
    expected.forEach((pattern, index) => assert.match(server.toolResults[index]!, pattern));
  });

  it("runs no call of a cut reply, and has a cut text continued", async () => {
    const run = startAgent(await playing({ calls: [WRITE], cut: true }, { text: "Half", cut: true }, DONE));
    assert.equal((await run.result).status, "done");
    assert.equal(run.project.has("new.txt"), false);
    assert.match(server.toolResults[0]!, /cut off/);
    assert.match(server.requests[2]!.body.messages.at(-1).content, /Go on/);
  });

  it("runs no call of a filtered reply", async () => {
    const run = startAgent(always({ parts: [{ type: "call", id: "1", ...WRITE }], end: "filtered" }));
    assert.match((await run.result).error!, /content filter/);
    assert.deepEqual(run.events, []);
  });

  it("fails on an empty first reply and on a model's error", async () => {
    assert.match((await startAgent(await playing({})).result).error!, /empty reply/);
    const { status, error } = await startAgent(await playing({ error: { status: 401, message: "No." } })).result;
    assert.equal(status, "failed");
    assert.match(error!, /valid key/);
  });

  for (const [tool, limit, expected] of [
    ["teleport", MAX_UNUSABLE_REPLIES, /no usable call/],
    ["read_file", MAX_STEPS, /limit of 200 steps/],
  ] as const) {
    it(`ends after ${limit} calls of ${tool}`, async () => {
      const run = startAgent(always({ parts: [{ type: "call", id: "1", tool, input: READ.input }], end: "complete" }));
      assert.match((await run.result).error!, expected);
      assert.equal(run.statuses().length, limit);
    });
  }

  it("stops even if the model ignores the signal", async () => {
    const run = startAgent(always(new Promise(() => {})));
    run.stop.abort();
    assert.deepEqual(await run.result, { status: "stopped" });
  });

  it("stops at a prompt, and leaves a conversation that can be resumed", async () => {
    let asked = false;
    const run = startAgent(await playing({ calls: [WRITE, READ] }), { ask: () => new Promise(() => (asked = true)) });
    await eventually(() => assert.ok(asked));
    run.stop.abort();
    assert.deepEqual(await run.result, { status: "stopped" });
    assert.deepEqual(run.statuses(), ["cancelled", "cancelled"]);
    assert.equal(run.project.has("new.txt"), false);

    const messages = JSON.parse(JSON.stringify(run.messages));
    assert.equal((await startAgent(await playing(DONE), { messages }).result).status, "done");
    const roles = server.requests[0]!.body.messages.map(({ role }: { role: string }) => role);
    assert.deepEqual(roles, ["system", "user", "assistant", "tool", "tool", "user"]);
  });
});
