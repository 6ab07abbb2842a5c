import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Server } from "proxy-chain";
import { endpointOf } from "../../../src/models/endpoint";
import type { Model } from "../../../src/models/model";
import { PROVIDER_NAMES } from "../../../src/models/providers";
import { MAX_RETRIES, sdkModel } from "../../../src/models/sdk";
import { stallMsOf } from "../../../src/models/watchdog";
import { eventually } from "../../support/eventually";
import { ModelServer } from "../../support/model-server";
import { USAGE } from "../../support/model-wire";
import { ask, KEY, READ, TASK } from "./ask";
import { serve } from "../network/servers";
import { pinnedLookup } from "../../../src/network/resolve-host";

describe("model providers", () => {
  let server: ModelServer;
  beforeEach(async () => (server = await ModelServer.start()));
  afterEach(() => server.close());
  const at = (name: string, stallMs?: number) => sdkModel(endpointOf(name, server.url), KEY, stallMs);

  /** Takes one reply with a call, and answers it from a saved copy of the conversation. */
  async function followUp(model: Model) {
    const { parts } = await ask(model).reply;
    const call = parts.find((part) => part.type === "call")!;
    const results = [{ id: call.id, tool: call.tool, status: "done", text: "the content" }];
    const messages = [TASK, { role: "assistant", parts }, { role: "tool", results }];
    await ask(model, JSON.parse(JSON.stringify(messages))).reply;
    return { call, sent: JSON.stringify(server.requests[1]!.body) };
  }

  for (const provider of PROVIDER_NAMES) {
    describe(provider, () => {
      const name = `${provider}/${provider === "openai" ? "gpt-5" : "scripted"}`;

      it("streams text and reports calls and usage", async () => {
        server.script({ text: "Looking.", calls: [READ] });
        const { reply, texts } = ask(at(name));
        const { parts, end, usage } = await reply;
        assert.deepEqual(texts.filter(Boolean), ["Look", "ing."]);
        const calls = parts.flatMap((part) => (part.type === "call" ? [{ tool: part.tool, input: part.input }] : []));
        assert.deepEqual({ calls, end, usage }, { calls: [READ], end: "complete", usage: USAGE });
        const { headers, body } = server.requests[0]!;
        assert.match(JSON.stringify(headers), new RegExp(KEY));
        for (const text of ["Be brief.", "Fix it.", "Reads."]) assert.ok(JSON.stringify(body).includes(text), text);
      });

      it("sends back signatures and results", async () => {
        server.script(
          { calls: [READ], [provider === "ollama" ? "thinking" : "signature"]: "signed-thought" },
          { text: "Done." },
        );
        const { sent } = await followUp(at(name));
        assert.match(sent, /signed-thought.*the content/);
      });

      if (provider !== "google" && provider !== "ollama") {
        it("marks broken arguments, and can go on after them", async () => {
          server.script({ calls: [{ tool: "read_file", input: '{"path": "unfinis' }] }, { text: "Done." });
          const { call, sent } = await followUp(at(name));
          assert.match(call.malformed!, /JSON/);
          assert.doesNotMatch(sent, /unfinis/);
        });
      }

      it("passes on a call to an unknown tool", async () => {
        server.script({ calls: [{ tool: "teleport", input: {} }] }, { text: "Done." });
        assert.equal((await followUp(at(name))).call.tool, "teleport");
      });

      it("reports a cut reply", async () => {
        server.script({ text: "Half", cut: true });
        assert.equal((await ask(at(name)).reply).end, "cut");
      });

      it("retries rate limits and server errors, with a notice", async () => {
        const errors = [429, 503].map((status) => ({ error: { status, message: "Busy." } }));
        server.script(...errors, { text: "Done." });
        const { reply, notices } = ask(at(name));
        assert.equal((await reply).end, "complete");
        assert.match(notices.join("\n"), /^.*limiting the rate.*Retry 1 of 5 now\.\n.*503.*Retry 2 of 5 now\.$/);
      });

      for (const fault of ["end", "drop"] as const) {
        it(`fails when a stream stops early by "${fault}"`, async () => {
          server.script({ text: "Looking.", calls: [READ], fault });
          await assert.rejects(ask(at(name)).reply, /broke off/);
        });
      }

      it("says that a base URL serves a web page", async () => {
        for (const status of [200, 404]) {
          const site = createServer((_, response) =>
            response.writeHead(status, { "content-type": "text/html; charset=utf-8" }).end("<!doctype html><p>Hello"),
          );
          await once(site.listen(0, "127.0.0.1"), "listening");
          const url = `http://127.0.0.1:${(site.address() as AddressInfo).port}/v1`;
          const { reply } = ask(sdkModel(endpointOf(name, url), KEY));
          const ended = reply.finally(() => site.close().closeAllConnections());
          await assert.rejects(ended, /:\d+\/v1 serves a web page, not a model\. Set the base URL/);
        }
      });

      it("hangs up on Stop", async () => {
        server.script({ text: "Looking.", fault: "stall" });
        const { reply, texts, stop } = ask(at(name));
        await eventually(() => assert.notEqual(texts.length, 0));
        stop.abort();
        await assert.rejects(reply, { name: "AbortError" });
        await server.requests[0]!.closed;
      });

      it("explains a wrong key, without repeating it", async () => {
        server.script({ error: { status: 401, message: `Bad key ${KEY}` } });
        await assert.rejects(ask(at(name)).reply, /needs a valid key.*\(Bad key \[key\]\)$/);
      });
    });
  }

  for (const [status, message, expected] of [
    [400, "prompt is too long: 250000 tokens > 200000 maximum", /too long for m\./],
    [400, "Your input exceeds the context window of this model.", /too long for m\./],
    [400, "API key not valid. Please pass a valid API key.", /needs a valid key/],
    [403, "No.", /does not let this key/],
    [404, "No such model.", /no model named m,/],
    [429, "insufficient_quota", /out of credit/],
    [400, "m does not support tools", /status 400\. \(m does not support tools\)/],
  ] as const) {
    it(`explains "${status} ${message}" without a retry`, async () => {
      server.script({ error: { status, message } });
      await assert.rejects(ask(at("ollama/m")).reply, expected);
      assert.equal(server.requests.length, 1);
    });
  }

  for (const [name, lastEvent, notice] of [
    ["anthropic/scripted", { type: "error", error: { type: "overloaded_error", message: "Overloaded" } }, /overloaded/],
    ["ollama/scripted", { error: "error parsing tool call: raw='{'" }, /cannot be read/],
    ["google/scripted", { candidates: [{ finishReason: "MALFORMED_FUNCTION_CALL" }] }, /cannot be read/],
  ] as const)
    it(`tries again where ${name} fails after its reply began, and keeps nothing of that`, async () => {
      server.script({ calls: [READ], lastEvent }, { text: "Done." });
      const { reply, notices } = ask(at(name));
      assert.deepEqual(
        (await reply).parts.map(({ type }) => type),
        ["text"],
      );
      assert.match(notices.join(), notice);
    });

  it("names a certificate that it does not trust, without a retry", async () => {
    const secure = await serve({ secure: true });
    const { reply, notices } = ask(sdkModel(endpointOf("anthropic/scripted", secure.url), KEY));
    await assert.rejects(reply.finally(secure.close), /not trusted.*NODE_EXTRA_CA_CERTS/);
    assert.deepEqual(notices, []);
  });

  it("goes through the user's proxy, but not to this machine", async () => {
    const relayed: string[] = [];
    const dnsLookup = pinnedLookup([{ address: "127.0.0.1", family: 4 }]) as never;
    const prepareRequestFunction = ({ hostname }: { hostname: string }) => (relayed.push(hostname), { dnsLookup });
    const [proxy, inherited] = [new Server({ host: "127.0.0.1", port: 0, prepareRequestFunction }), process.env];
    await proxy.listen();
    process.env = { HTTP_PROXY: `http://127.0.0.1:${proxy.port}` };
    try {
      server.script({ text: "Far." }, { text: "Near." });
      for (const url of [server.url.replace("127.0.0.1", "model.test"), server.url])
        await ask(sdkModel(endpointOf("anthropic/scripted", url), KEY)).reply;
    } finally {
      process.env = inherited;
      await proxy.close(true);
    }
    assert.deepEqual(relayed, ["model.test"]);
  });

  it("gives up after its retries", async () => {
    server.script(...Array(20).fill({ error: { status: 500, message: "Down." } }));
    const { reply, notices } = ask(at("ollama/m"));
    await assert.rejects(reply, /failed with status 500\. \(Down\.\)/);
    assert.deepEqual([server.requests.length, notices.length], [MAX_RETRIES + 1, MAX_RETRIES]);
  });

  it("stops while it waits to retry", async () => {
    server.script({ error: { status: 429, message: "Busy.", retryAfter: 50 } });
    const { reply, notices, stop } = ask(at("ollama/m"));
    await eventually(() => assert.match(notices.join(), /Retry 1 of 5 in 50 s\.$/));
    stop.abort();
    await assert.rejects(reply, { name: "AbortError" });
    assert.equal(server.requests.length, 1);
  });

  it("gives up on a silent server", async () => {
    server.script({ text: "Looking.", fault: "stall" });
    const { reply, notices } = ask(at("ollama/m", 400));
    await assert.rejects(reply, /sent nothing for 0.4 s/);
    assert.match(notices[0]!, /Still waiting/);
  });

  for (const [name, url, minutes] of [
    ["openai-compatible/m", "http://localhost:8080/v1", 20],
    ["openai-compatible/m", "http://192.168.1.5:8080/v1", 20],
    ["openai-compatible/m", "http://gpu-box:8080/v1", 20],
    ["anthropic/m", "http://[::1]:8080/v1", 20],
    ["ollama/m", "https://ollama.example.com", 20],
    ["openai-compatible/m", "https://api.example.com/v1", 4],
  ] as const)
    it(`lets ${name} at ${url} be silent for ${minutes} minutes`, () => {
      assert.equal(stallMsOf(endpointOf(name, url)), minutes * 60_000);
    });

  it("reaches this machine without the global fetch, to which the editor adds a limit of five minutes", async () => {
    const original = globalThis.fetch;
    globalThis.fetch = () => assert.fail("It used the global fetch.");
    server.script({ text: "Near." });
    const { reply, texts } = ask(at("openai-compatible/m"));
    await reply.finally(() => (globalThis.fetch = original));
    assert.equal(texts.join(""), "Near.");
  });

  it("says at once that no server is there", async () => {
    const gone = await ModelServer.start();
    const model = sdkModel(endpointOf("ollama/m", gone.url), undefined);
    await gone.close();
    const { reply, notices } = ask(model);
    await assert.rejects(reply, /Cannot reach http:\/\/127.0.0.1:\d+\. Check/);
    assert.deepEqual(notices, []);
  });

  it("does not carry a key through a redirect", async () => {
    const front = createServer((_, response) => response.writeHead(307, { location: `${server.url}/messages` }).end());
    await once(front.listen(0, "127.0.0.1"), "listening");
    const url = `http://127.0.0.1:${(front.address() as AddressInfo).port}`;
    try {
      await assert.rejects(ask(sdkModel(endpointOf("anthropic/m", url), KEY)).reply, /redirects elsewhere/);
      assert.deepEqual(server.requests, []);
    } finally {
      front.close().closeAllConnections();
    }
  });

  it("sends no Authorization header without a key", async () => {
    server.script({ text: "Done." });
    await ask(sdkModel(endpointOf("ollama/m", server.url), undefined)).reply;
    assert.equal(server.requests[0]!.headers.authorization, undefined);
  });

  it("marks the system prompt and the last message for Anthropic's cache", async () => {
    server.script({ calls: [READ] }, { text: "Done." });
    await followUp(at("anthropic/m"));
    const { system, messages } = server.requests[1]!.body;
    const marks = [system[0], messages[0].content[0], messages[2].content[0]].map((block) => block.cache_control?.type);
    assert.deepEqual(marks, ["ephemeral", undefined, "ephemeral"]);
  });

  it("asks OpenAI to store nothing, and to allow optional arguments", async () => {
    server.script({ text: "Done." });
    await ask(at("openai/gpt-5")).reply;
    const { store, tools } = server.requests[0]!.body;
    assert.deepEqual([store, tools[0].strict], [false, false]);
  });
});
