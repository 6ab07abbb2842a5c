import assert from "node:assert/strict";
import { connect } from "../../../src/models/connect";
import { endpointOf } from "../../../src/models/endpoint";
import type { Message, ModelRequest } from "../../../src/models/model";
import { ModelServer } from "../../support/model-server";
import { runAgent } from "../agent/agent";
import { Project } from "../project";

const IMAGE = { mediaType: "image/png", base64: "aW1hZ2U=" };
const user = (text: string): Message => ({ role: "user", text });

describe("Ollama", () => {
  let server: ModelServer;
  beforeEach(async () => {
    server = await ModelServer.start({ text: "Done." });
    server.strict = true;
  });
  afterEach(() => server.close());
  const sent = () => server.requests.at(-1)!.body;

  async function ask(request: Partial<ModelRequest> = {}, url = server.url) {
    const notices: string[] = [];
    const model = await connect(endpointOf("ollama/scripted", url), undefined);
    const reply = await model.respond({
      ...{ system: "Work.", messages: [user("Go.")], tools: [], signal: new AbortController().signal },
      onText: () => {},
      onNotice: (text) => notices.push(text),
      ...request,
    });
    return { model, reply, notices };
  }

  for (const [title, model, size] of [
    ["room for the work", { contextLength: 262_144 }, 32_768],
    ["no more than the model takes", { contextLength: 4096, parameters: "num_ctx 65536" }, 4096],
    ["the size in the model's Modelfile", { parameters: "top_k   20\nnum_ctx   65536" }, 65_536],
    ["more than a Modelfile's size that leaves no room", { parameters: "num_ctx 2048" }, 8192],
    ["all that a cloud model takes", { contextLength: 131_072, remote_host: "https://cloud.test" }, 131_072],
  ] as const)
    it(`asks for ${title}, and reports it`, async () => {
      Object.assign(server.ollama, model);
      const { contextTokens } = (await ask()).model;
      const { options, truncate, shift } = sent();
      assert.deepEqual([contextTokens, options, truncate, shift], [size, { num_ctx: size }, false, false]);
    });

  it("sends whole what Ollama's default context would cut, and reports what does not fit", async () => {
    await ask({ messages: [user("word ".repeat(10_000))] });
    await assert.rejects(ask({ messages: [user("word ".repeat(40_000))] }), { code: "CONTEXT_FULL" });
  });

  it("has the conversation summarised before the context is full", async () => {
    server.ollama.contextLength = 16_384;
    const files = Object.fromEntries(["a", "b", "c"].map((name) => [name, `${"word ".repeat(20)}\n`.repeat(150)]));
    const calls = Object.keys(files).map((path) => ({ tool: "read_file", input: { path } }));
    server.script({ calls }, { text: "I read them." }, { text: "Done." });
    const run = await runAgent(await connect(endpointOf("ollama/scripted", server.url), undefined), {
      project: new Project(files),
    });
    assert.deepEqual([run.error, server.faults], [undefined, []]);
    assert.match(JSON.stringify(sent()), /conversation was shortened/);
    assert.deepEqual(new Set(server.requests.map(({ body }) => body.options.num_ctx)), new Set([16_384]));
  });

  for (const [base, path] of [
    ["", "/api/chat"],
    ["/v1/", "/api/chat"],
    ["/api", "/api/chat"],
    ["/ollama/v1", "/ollama/api/chat"],
  ])
    it(`finds ${path} from a base URL with the path "${base}"`, async () => {
      await ask({}, new URL(server.url).origin + base);
      assert.equal(server.requests[0]!.path, path);
    });

  it("sends an image to a model that sees, and says so where it does not", async () => {
    const messages = [{ ...user("Look."), images: [IMAGE] }];
    await ask({ messages });
    assert.deepEqual(sent().messages[1].images, [IMAGE.base64]);
    server.ollama.capabilities = ["completion", "tools"];
    server.script({ text: "Done." });
    assert.match((await ask({ messages })).notices.join(), /does not see 1 image/);
    assert.match(sent().messages[1].content, /image is left out/);
  });

  it("asks for an effort, and goes on where the model cannot think", async () => {
    const thinks = [];
    for (const effort of [undefined, "off", "high"] as const) {
      server.script({ text: "Done." });
      thinks.push(await ask({ effort }).then(() => sent().think));
    }
    assert.deepEqual(thinks, [undefined, false, "high"]);
    server.ollama.capabilities = ["completion", "tools"];
    server.script({ text: "Done." });
    assert.match((await ask({ effort: "high" })).notices.join(), /does not take the effort/);
  });

  it("puts a schema in the fields that Ollama reads", async () => {
    const properties = { any: true, kind: { oneOf: [{ const: "a" }, false] }, old: { type: "string", required: true } };
    await ask({ tools: [{ name: "odd", description: "Odd.", parameters: { properties, required: ["kind"] } }] });
    assert.deepEqual(sent().tools[0].function.parameters, {
      type: "object",
      properties: { any: {}, kind: { anyOf: [{ enum: ["a"] }, {}] }, old: { type: "string" } },
      required: ["kind"],
    });
  });

  it("gives each call an id where Ollama sends none", async () => {
    server.script({ calls: [1, 2].map(() => ({ tool: "read_file", input: {}, id: undefined })) });
    const ids = (await ask()).reply.parts.map((part) => part.type === "call" && part.id);
    assert.equal(new Set(ids.filter(Boolean)).size, 2);
  });

  it("fails with Ollama's words on an error during the reply", async () => {
    server.script({ text: "Half", lastEvent: { error: "model runner has unexpectedly stopped" } });
    await assert.rejects(ask(), /broke off.*runner has unexpectedly stopped/);
  });
});
