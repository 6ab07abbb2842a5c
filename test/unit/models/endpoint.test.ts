import assert from "node:assert/strict";
import { endpointOf, isHomeOfKey } from "../../../src/models/endpoint";
import { PROVIDERS } from "../../../src/models/providers";
import { commandVariables } from "../../../src/processes/variables";

const LOCAL = "http://localhost:8080/v1";

describe("a model's endpoint", () => {
  it("keeps slashes in the model's own name", () => {
    const { provider, id, url } = endpointOf("OpenAI-Compatible/org/Model:7b", ` ${LOCAL}/ `);
    assert.deepEqual([provider, id, url], ["openai-compatible", "org/Model:7b", LOCAL]);
  });

  it("adds the provider's path to a bare host", () => {
    assert.equal(endpointOf("ollama/m", "http://localhost:8080").url, LOCAL);
  });

  for (const [name, url, expected] of [
    ["gpt-5", undefined, /does not name a model.*anthropic\//],
    ["openai/", undefined, /does not name a model/],
    ["openai-compatible/m", undefined, /Set assent.baseUrl/],
    ["ollama/m", "localhost:11434", /must start with http/],
    ["ollama/m", "http://me:word@localhost/v1", /cannot hold a user/],
  ] as const) {
    it(`refuses ${name} at ${url}`, () => assert.throws(() => endpointOf(name, url), expected));
  }

  it("is the home of a variable's key only at the provider's own address", () => {
    assert.equal(isHomeOfKey(endpointOf("anthropic/m"), LOCAL), true);
    assert.equal(isHomeOfKey(endpointOf("anthropic/m", LOCAL), LOCAL), false);
    assert.equal(isHomeOfKey(endpointOf("openai-compatible/m", LOCAL), LOCAL), true);
    assert.equal(isHomeOfKey(endpointOf("openai-compatible/m", LOCAL), "http://localhost:9090/v1"), false);
    assert.equal(isHomeOfKey(endpointOf("openai-compatible/m", LOCAL)), false);
  });

  it("has a key variable that commands do not inherit", () => {
    for (const { keyVariable } of Object.values(PROVIDERS)) {
      assert.equal(commandVariables({ [keyVariable]: "k" }, "/")[keyVariable], undefined, keyVariable);
    }
  });
});
