import assert from "node:assert/strict";
import fc from "fast-check";
import { endpointOf } from "../../../src/models/endpoint";
import type { Message, ToolDescription } from "../../../src/models/model";
import { sdkModel } from "../../../src/models/sdk";
import { ModelServer } from "../../support/model-server";
import { DONE, runAgent } from "../agent/agent";
import { Project } from "../project";

const READ = { calls: [{ tool: "read_file", input: { path: "README.md" } }] };
const tool = (name: string): ToolDescription => ({ name, description: name, parameters: { type: "object" } });

describe("Anthropic's thinking, which is bound to what came before it", function () {
  this.timeout(30_000);
  let server: ModelServer;
  before(async () => {
    server = await ModelServer.start();
    server.strict = true;
  });
  after(() => server.close());
  const model = () => sdkModel(endpointOf("anthropic/claude-sonnet-5-5", server.url), "dummy");
  const thoughtsSent = () => server.requests.map(({ body }) => JSON.stringify(body).split('"signature"').length - 1);

  it("lets a run go on after its plan is approved, and keeps its thinking", async () => {
    server.script(READ, { calls: [{ tool: "present_plan", input: { plan: "# Plan\n\n1. Read\n" } }] }, READ, DONE);
    const project = new Project();
    project.userSettings = { defaultMode: "plan" };
    const run = await runAgent(model(), { project });
    assert.deepEqual([run.conversation.mode, run.texts().join("")], ["default", "Done."]);
    assert.deepEqual(thoughtsSent(), [0, 1, 2, 3]);
  });

  it("is never refused, whatever changes between requests, and is kept while nothing does", async () => {
    const changes = fc.constantFrom("nothing", "system", "tools", "summary", "result", "restart", "only thinking");
    const holds = async (steps: string[]) => {
      let [system, tools] = ["a", [tool("read_file")]];
      let messages: Message[] = [{ role: "user", text: "Fix it." }];
      let sent = -1;
      for (const [index, step] of steps.entries()) {
        // These two also change back.
        if (step === "system") system = system === "a" ? "b" : "a";
        if (step === "tools") tools = tools.length > 1 ? tools.slice(0, 1) : [...tools, tool("late")];
        if (step === "summary") messages = [{ role: "user", text: `Summary ${index}` }, ...messages.slice(3)];
        if (step === "result" && messages[2]?.role === "tool")
          messages[2] = { role: "tool", results: [{ ...messages[2].results[0]!, text: `Cleared ${index}` }] };
        if (step === "restart") messages = JSON.parse(JSON.stringify(messages));
        server.script(step === "only thinking" ? { cut: true } : READ);
        const { signal } = new AbortController();
        const { parts } = await model().respond({ system, tools, messages, signal, onText() {}, onNotice() {} });
        if (["nothing", "restart"].includes(step)) assert.deepEqual(thoughtsSent(), [sent + 1]);
        sent = thoughtsSent()[0]!;
        const call = parts.find((part) => part.type === "call");
        messages.push(
          { role: "assistant", parts },
          call
            ? { role: "tool", results: [{ id: call.id, tool: call.tool, status: "done", text: "content" }] }
            : { role: "user", text: "Go on." },
        );
      }
    };
    await fc.assert(fc.asyncProperty(fc.array(changes, { minLength: 6 }), holds), { seed: 1, numRuns: 25 });
  });
});
