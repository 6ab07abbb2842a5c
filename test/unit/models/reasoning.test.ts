import assert from "node:assert/strict";
import { endpointOf } from "../../../src/models/endpoint";
import { EFFORTS } from "../../../src/config/options";
import type { Message } from "../../../src/models/model";
import { sdkModel } from "../../../src/models/sdk";
import { DONE, useModel } from "../agent/agent";
import { ask, KEY, MODELS, TASK } from "./ask";

const SUMMARIZED = { type: "adaptive", display: "summarized" };

describe("reasoning", function () {
  this.timeout(20_000);
  const model = useModel();
  const at = (name: string) => sdkModel(endpointOf(name, model.server.url), KEY);
  const refusal = (message: string) => ({ error: { status: 400, message } });
  const asked = () =>
    model.server.requests.map(({ body }) =>
      [
        body.thinking,
        body.output_config,
        body.reasoning,
        body.generationConfig?.thinkingConfig,
        body.reasoning_effort,
      ].filter(Boolean),
    );
  afterEach(() => (model.server.strict = false));

  for (const [name, effort, ...sent] of [
    ["anthropic/claude-sonnet-5-5", undefined, SUMMARIZED],
    ["anthropic/claude-sonnet-5-5", "off", { type: "between_tools" }, { effort: "low" }],
    ["anthropic/claude-opus-5-5", "off", { effort: "low" }],
    ["anthropic/claude-haiku-5-5", "off", { type: "disabled" }, { effort: "low" }],
    ["anthropic/claude-opus-4-7", "medium", SUMMARIZED, { effort: "medium" }],
    ["anthropic/claude-opus-4-7", undefined],
    ["anthropic/claude-sonnet-4-20250514", "low", { type: "enabled", budget_tokens: 2048 }],
    ["anthropic/claude-3-5-haiku-latest", "high"],
    ["openai/gpt-6.1-sol", undefined, { summary: "auto" }],
    ["openai/gpt-6.1-sol", "off", { effort: "low", summary: "auto" }],
    ["openai/gpt-6-luna", "off", { effort: "none", summary: "auto" }],
    ["openai/gpt-4.1", "high"],
    ["google/gemini-pro-latest", "high", { includeThoughts: true, thinkingLevel: "high" }],
    ["google/gemini-2.5-flash", "off", { includeThoughts: false, thinkingBudget: 0 }],
    ["google/gemini-2.0-flash", "high"],
    ["openai-compatible/m", undefined],
    ["openai-compatible/m", "off", "none"],
    ["openai-compatible/m", "high", "high"],
  ] as const)
    it(`is asked of ${name} at effort ${effort}`, async () => {
      model.server.script(DONE);
      await ask(at(name), [TASK], effort).reply;
      assert.deepEqual(asked(), [sent]);
    });

  for (const name of MODELS)
    it(`passes the rules of ${name} at every effort, and streams unless it is off`, async () => {
      model.server.strict = true;
      for (const effort of [undefined, ...EFFORTS]) {
        model.server.script({ ...DONE, thinking: "First this.\n\nThen that." });
        const { reply, thoughts, texts } = ask(at(name), [TASK], effort);
        await reply;
        assert.equal(texts.join(""), "Done.");
        if (effort !== "off") assert.equal(thoughts.join(""), "First this.\n\nThen that.");
      }
    });

  it("streams from a server that names it `reasoning`", async () => {
    model.server.script({ ...DONE, thinking: "Hm.", thinkingField: "reasoning" });
    const { reply, thoughts } = ask(at("openai-compatible/m"));
    await reply;
    assert.equal(thoughts.join(""), "Hm.");
  });

  it("is no longer asked of a model that refused it, which the user hears once", async () => {
    model.server.script(refusal("Unrecognized request argument supplied: reasoning_effort"), DONE, DONE);
    const [plain, heard] = [at("openai-compatible/m"), [] as string[][]];
    while (heard.length < 2) {
      const { reply, notices } = ask(plain, [TASK], "high");
      heard.push(await reply.then(() => notices));
    }
    assert.deepEqual(asked(), [["high"], [], []]);
    assert.deepEqual(heard, [
      ['openai-compatible/m does not take the effort "high", so it runs at its own default.'],
      [],
    ]);
  });

  it("keeps its effort where OpenAI refuses only the summary", async () => {
    model.server.script(refusal("Your organization must be verified to generate reasoning summaries."), DONE);
    await ask(at("openai/gpt-5"), [TASK], "high").reply;
    assert.deepEqual(asked()[1], [{ effort: "high" }]);
  });

  it("is not sent back to a server that refuses it", async () => {
    model.server.script(refusal("messages.2: property 'reasoning_content' is unsupported"), DONE);
    const parts = [
      { type: "reasoning", text: "Hm." },
      { type: "text", text: "Yes." },
    ] as const;
    const messages: Message[] = [TASK, { role: "assistant", parts }, TASK];
    await ask(at("openai-compatible/m"), messages).reply;
    assert.deepEqual(
      model.server.requests.map(({ body }) => body.messages[2].reasoning_content),
      ["Hm.", undefined],
    );
  });

  it("fails where the refusal stays", async () => {
    model.server.script(...Array(9).fill(refusal("Bad thinking.")));
    await assert.rejects(ask(at("google/gemini-pro-latest"), [TASK], "off").reply, /Bad thinking/);
    assert.equal(model.server.requests.length, 4);
  });

  it("is asked again after a refusal that it did not cause", async () => {
    model.server.script(...Array(2).fill(refusal("m-thinking is busy.")), DONE);
    const thinker = at("openai-compatible/m-thinking");
    await assert.rejects(ask(thinker, [TASK], "high").reply, /busy/);
    await ask(thinker, [TASK], "high").reply;
    assert.deepEqual(asked(), [["high"], [], ["high"]]);
  });

  it("leaves room for a long reply from a model that Anthropic's client does not know", async () => {
    model.server.script(DONE, DONE);
    for (const id of ["other", "claude-sonnet-5-5"]) await ask(at(`anthropic/${id}`)).reply;
    assert.deepEqual(
      model.server.requests.map(({ body }) => body.max_tokens),
      [16_384, 128_000],
    );
  });
});
