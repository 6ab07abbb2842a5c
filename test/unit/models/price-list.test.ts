import assert from "node:assert/strict";
import { endpointOf } from "../../../src/models/endpoint";
import { contextTokensOf } from "../../../src/models/price-list";
import { PROVIDERS } from "../../../src/models/providers";
import { sdkModel } from "../../../src/models/sdk";
import { USAGE } from "../../support/model-wire";
import { useModel } from "../agent/agent";
import { ask, KEY } from "./ask";

describe("a model's context size", () => {
  for (const [name, tokens, url] of [
    ["anthropic/claude-sonnet-5-5", 1_000_000],
    ["anthropic/claude-haiku-4-5-20251001", 200_000],
    ["anthropic/claude-sonnet-5-5", 1_000_000, "http://localhost:4000"],
    ["openai/gpt-5", 272_000],
    ["openai/gpt-4o-2024-08-06", 128_000],
    ["google/gemini-pro-latest", 1_048_576],
    ["google/gemini-flash-latest", 1_000_000],
    ["openai-compatible/gpt-4o", 128_000, "https://api.openai.com/v1"],
    ["openai-compatible/gpt-4o", undefined, "http://localhost:8080/v1"],
    ["anthropic/constructor", undefined],
  ] as const)
    it(`is ${tokens} for ${name} at ${url ?? "its own address"}`, () => {
      assert.equal(contextTokensOf(endpointOf(name, url)), tokens);
    });
});

describe("a reply's cost", function () {
  this.timeout(20_000);
  const model = useModel();
  /** Requests go to the local server. Only the price goes by `origin`. */
  function usageAt(name: string, origin: string, cache = { read: 80, written: 20 }) {
    model.server.script({ text: "Done.", thinking: "Hm.", cache });
    return ask(sdkModel({ ...endpointOf(name, model.server.url), origin }, KEY)).reply.then(({ usage }) => usage!);
  }

  // In dollars for a million tokens: plain input, reads of the cache, writes to it, and output.
  for (const [name, origin, millionths] of [
    ["anthropic/claude-sonnet-5-5", "https://api.anthropic.com", 20 * 2 + 80 * 0.1 + 20 * 2.5 + 30 * 10],
    ["openai/gpt-6.1-sol", "https://api.openai.com", 20 * 2 + 80 * 0.1 + 20 * 2.5 + 30 * 10],
    ["google/gemini-3.1-pro-preview", "https://generativelanguage.googleapis.com", 40 * 2 + 80 * 0.2 + 30 * 12],
    ["openai-compatible/gpt-4o", "https://api.openai.com", 40 * 2.5 + 80 * 1.25 + 30 * 10],
  ] as const)
    it(`counts the cache of ${name}`, async () => {
      const { cost, ...tokens } = await usageAt(name, origin);
      assert.deepEqual([tokens, Math.round(cost! * 1e6)], [{ ...USAGE, cached: 80 }, millionths]);
    });

  for (const [what, name, origin] of [
    ["an unknown model", "anthropic/other", "https://api.anthropic.com"],
    ["a local server", "openai-compatible/gpt-4o", "http://localhost:8080"],
    ["a gateway", "anthropic/claude-sonnet-5-5", "https://api.anthropic.com.gateway.test"],
  ] as const)
    it(`is left out for ${what}`, async () => {
      assert.deepEqual(await usageAt(name, origin), { ...USAGE, cached: 80 });
    });

  for (const provider of ["anthropic", "openai", "google"] as const)
    for (const name of PROVIDERS[provider].models.map((id) => `${provider}/${id}`))
      it(`is known for the suggested ${name}, as is its context size`, async () => {
        assert.ok((await usageAt(name, endpointOf(name).origin)).cost! > 0);
        assert.ok(contextTokensOf(endpointOf(name)));
      });

  it("is left out where the counts do not add up", async () => {
    const usage = await usageAt("openai/gpt-6.1-sol", "https://api.openai.com", { read: 500, written: 0 });
    assert.equal(usage.cost, undefined);
  });
});
