import assert from "node:assert/strict";
import path from "node:path";
import { endpointOf } from "../../../src/models/endpoint";
import { sdkModel } from "../../../src/models/sdk";
import { pixel, PIXELS } from "../../support/images";
import type { RecordedRequest } from "../../support/model-server";
import { DONE, runAgent, useModel } from "../agent/agent";
import { Project } from "../project";
import { ask, KEY, MODELS, READ, TASK } from "./ask";

const OVERFLOWS = {
  anthropic: "prompt is too long: 1000001 tokens > 1000000 maximum",
  openai: "Your input exceeds the context window of this model.",
  google: "The input token count (1048577) exceeds the maximum number of tokens allowed (1048576).",
  ollama: "the input length exceeds the context length",
  "openai-compatible": "the request exceeds the available context size, try increasing it",
} as Record<string, string>;

const read = (path: string) => ({ tool: "read_file", input: { path } });

/** A request as text that ends with its last message. The mark for Anthropic's cache moves, and is no part of that. */
function textOf({ body }: RecordedRequest): string {
  const { messages, input, contents, ...rest } = body;
  const text = JSON.stringify([rest, messages ?? input ?? contents], (key, value) =>
    key === "cache_control" ? undefined : value,
  );
  return text.slice(0, -"]]".length);
}

describe("a server that enforces its provider's rules", function () {
  this.timeout(60_000);
  const model = useModel();
  before(() => (model.server.strict = true));

  for (const name of MODELS) {
    const connected = () => sdkModel(endpointOf(name, model.server.url), KEY);

    it(`${name}: passes images, reasoning, a plan approval, an odd MCP schema and a compaction`, async () => {
      const { server } = model;
      server.script(
        { thinking: "Look first.", calls: [read("shot.webp"), read("README.md")] },
        { thinking: "Now plan.", calls: [{ tool: "present_plan", input: { plan: "# Plan\n\n1. Draw\n" } }] },
        { text: "Drawing.", calls: [{ tool: "odd_draw", input: { scale: 1 } }] },
        { calls: [read("todo.txt")] },
        { error: { status: 400, message: OVERFLOWS[name.split("/")[0]!]! } },
        { text: "I drew it." },
        { calls: [read("lib/main.js")] },
        DONE,
      );
      const project = new Project({ "shot.webp": pixel("webp") });
      const odd = { command: "node", args: [path.join(__dirname, "odd-mcp-server.mjs"), PIXELS.png] };
      project.userSettings = { defaultMode: "plan", effort: "high", mcpServers: { odd } };
      const task = { text: "Draw this.", images: [{ mediaType: "image/jpeg", base64: PIXELS.jpeg }] };
      const run = await runAgent(connected(), { project, task });
      await run.assent.dispose();

      assert.deepEqual([server.faults, run.error, run.status], [[], undefined, "done"]);
      assert.deepEqual([run.conversation.mode, run.statuses()], ["default", Array(6).fill("done")]);
      const thoughts = run.events.flatMap((event) => (event.type === "thinking" ? event.text : []));
      assert.equal(thoughts.join(""), "Look first.Now plan.");

      const sent = server.requests.map(textOf);
      assert.match(sent[0]!, /(effort|think|thinkingLevel)":"high"/);
      const firstWith = (text: string) => sent.findIndex((each) => each.includes(text));
      assert.deepEqual([PIXELS.jpeg, PIXELS.webp, PIXELS.png, "I drew it."].map(firstWith), [0, 1, 3, 6]);
      // The mode changes before request 2. Request 5 asks for the summary, with which 6 begins anew.
      for (const at of [1, 2, 3, 4, 7]) assert.equal(sent[at]!.slice(0, sent[at - 1]!.length), sent[at - 1]);
    });

    // Ollama takes such a call.
    if (name.startsWith("ollama/")) continue;
    it(`${name}: refuses a call that has no result`, async () => {
      model.server.script({ calls: [READ] }, DONE);
      const { parts } = await ask(connected()).reply;
      await assert.rejects(ask(connected(), [TASK, { role: "assistant", parts }, TASK]).reply, /status 400/);
      assert.match(model.server.faults.join(), /needs its|must be followed/);
    });
  }
});
