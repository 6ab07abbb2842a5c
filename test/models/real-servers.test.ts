import assert from "node:assert/strict";
import { connect } from "../../src/models/connect";
import { endpointOf } from "../../src/models/endpoint";
import type { Message, ModelRequest } from "../../src/models/model";
import { portableSchema } from "../../src/tools/mcp/portable-schema";
import { CONTEXT_TOKENS, ollama, startLlamaCpp, startOllama, type RealServer } from "./servers";
import { attempt, reportOf, TASKS } from "./tasks";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const WEATHER = {
  name: "get_weather",
  description: "Gets the weather in a city.",
  parameters: { type: "object", properties: { city: { type: "string" } }, required: ["city"] },
};
const FORECAST = "Light rain until 14:30, then sun. It is 12 degrees, with wind from the west at 25 km/h.";
const user = (text: string): Message => ({ role: "user", text });
const HELLO = user("Say hello in five words.");

for (const [name, start] of Object.entries({ Ollama: startOllama, "llama.cpp": startLlamaCpp }))
  describe(name, () => {
    let server: RealServer;
    before(async () => (server = await start()));
    after(() => server?.stop());

    async function ask(request: Partial<ModelRequest>, name = server.model, url = server.url) {
      const [texts, notices]: [string[], string[]] = [[], []];
      const model = await connect(endpointOf(name, url), undefined);
      const reply = await model.respond({
        ...{ system: "You are an assistant.", messages: [HELLO], tools: [], signal: new AbortController().signal },
        onText: (text) => texts.push(text),
        onNotice: (text) => notices.push(text),
        ...request,
      });
      return { ...reply, texts, notices, model };
    }

    describe("protocol", () => {
      it("streams text, and counts tokens", async () => {
        const { texts, parts, end, usage } = await ask({});
        assert.ok(texts.length > 1);
        assert.deepEqual([parts.map((part) => part.type === "text" && part.text), end], [[texts.join("")], "complete"]);
        assert.ok(usage!.input > 10 && usage!.output >= texts.length, JSON.stringify(usage));
      });

      it("carries a tool call and its result", async () => {
        const [question, tools] = [user("What is the weather in Paris? Use get_weather."), [WEATHER]];
        const { parts, usage } = await ask({ messages: [question], tools });
        const call = parts.find((part) => part.type === "call");
        assert.deepEqual([call?.tool, call?.input], ["get_weather", { city: "Paris" }], JSON.stringify(parts));
        const results = [{ id: call!.id, tool: call!.tool, status: "done", text: FORECAST }] as const;
        const next = await ask({
          messages: [question, { role: "assistant", parts }, { role: "tool", results }],
          tools,
        });
        assert.ok(next.usage!.input > usage!.input + usage!.output + 20, "The result is not in the prompt.");
      });

      it("refuses a conversation that is too long, and drops none of it", async () => {
        const reply: Message = { role: "assistant", parts: [{ type: "text", text: "Noted." }] };
        const messages = [user("word ".repeat(CONTEXT_TOKENS + 100)), reply, HELLO];
        await assert.rejects(ask({ messages }), { code: "CONTEXT_FULL" });
      });

      it("ends a reply on Stop", async () => {
        const stop = new AbortController();
        await assert.rejects(ask({ signal: stop.signal, onText: () => stop.abort() }), { name: "AbortError" });
      });

      it("says that the model does not see an image, and goes on", async () => {
        const images = [{ mediaType: "image/png", base64: PIXEL }];
        const { notices, texts } = await ask({ messages: [{ role: "user", text: "Say hello.", images }] });
        assert.match(notices.join(), /does not see 1 image/);
        assert.notEqual(texts.length, 0);
      });

      it("answers at an effort that the model does not have", async () => {
        for (const effort of ["off", "high"] as const) assert.equal((await ask({ effort })).end, "complete");
      });

      it("takes an odd MCP schema", async () => {
        const properties = { any: true, kind: { oneOf: [{ const: "a" }, { $ref: "#/$defs/n" }] } };
        const parameters = portableSchema({ type: "object", properties, $defs: { n: { enum: [1, null] } } });
        assert.notEqual((await ask({ tools: [{ ...WEATHER, parameters }] })).parts.length, 0);
      });

      if (name === "Ollama") {
        it("loads the model with the context that Assent reports", async () => {
          const { model } = await ask({}, server.model, new URL(server.url).origin);
          const loaded = (await ollama.ps()).models as unknown as { context_length: number }[];
          assert.deepEqual([model.contextTokens, loaded[0]?.context_length], [CONTEXT_TOKENS, CONTEXT_TOKENS]);
        });

        it("names a model that is not there", () => assert.rejects(ask({}, "ollama/absent"), /no model named absent/));
      }
    });

    // Whether a model this small solves a task is reported. What Assent does with its replies is asserted.
    describe("tasks", () => {
      for (const [title, task] of Object.entries(TASKS))
        it(title, async () => {
          const tried = await attempt(server, task);
          console.log(reportOf(tried));
          const idsOf = (type: string) =>
            tried.events.flatMap((event) => (event.type === type && "id" in event ? event.id : []));
          assert.deepEqual(idsOf("outcome").sort(), idsOf("call").sort());
          const inputs = tried.events.flatMap((event) => (event.type === "usage" ? event.input : []));
          assert.ok(inputs[0]! > 1000 && Math.max(...inputs) <= CONTEXT_TOKENS, `Tokens sent: ${inputs.join()}`);
          const end = tried.events.at(-1);
          assert.ok(end?.type === "end");
          // A model that goes round in circles, or writes nonsense, is not a fault of the connection.
          assert.doesNotMatch(end.error ?? "", /status \d|broke off|Cannot reach|sent nothing|too long/);
        });
    });
  });
