import assert from "node:assert/strict";
import * as vscode from "vscode";
import { currentModel } from "../../src/editor/models/choose";
import { editorModel } from "../../src/editor/models/editor-model";
import { knownKey, type KeyStorage } from "../../src/editor/models/keys";
import { endpointOf } from "../../src/models/endpoint";
import type { Message } from "../../src/models/model";
import { eventually } from "../support/eventually";

type Respond = vscode.LanguageModelChatProvider["provideLanguageModelChatResponse"];

const TASK: Message = { role: "user", text: "Fix it." };
const TOOL = { name: "read_file", description: "Reads.", parameters: { type: "object", properties: {} } };
const INFO = { id: "one", name: "One", family: "ones", version: "1", maxInputTokens: 9999, maxOutputTokens: 999 };

const holding = (saved: Record<string, string> = {}) =>
  ({ secrets: { get: async (slot: string) => saved[slot] } }) as unknown as KeyStorage;

describe("a model from vscode.lm", () => {
  let respond: Respond;
  let registration: vscode.Disposable;

  before(async () => {
    registration = vscode.lm.registerLanguageModelChatProvider("stand-in", {
      provideLanguageModelChatInformation: () => [{ ...INFO, capabilities: { toolCalling: true } }],
      provideLanguageModelChatResponse: (...args) => respond(...args),
      provideTokenCount: async () => 1,
    });
    await eventually(async () => assert.equal((await vscode.lm.selectChatModels({ vendor: "stand-in" })).length, 1));
  });
  after(() => registration.dispose());

  async function ask(messages = [TASK], signal = new AbortController().signal, texts: string[] = []) {
    const model = await currentModel(holding(), { model: "vscode/stand-in/one" });
    const onText = (text: string) => texts.push(text);
    return model!.respond({ system: "Be brief.", messages, tools: [TOOL], signal, onText, onNotice() {} });
  }

  it("is the default, and is found by id or family", async () => {
    for (const model of [undefined, "vscode/one", "vscode/ones"]) {
      assert.equal((await currentModel(holding(), { model }))?.name, "vscode/stand-in/one");
    }
    await assert.rejects(currentModel(holding(), { model: "vscode/two" }), /no model named.*vscode\/stand-in\/one/);
  });

  it("streams text and calls, and takes their results", async () => {
    const seen: { tools?: string[]; last?: readonly unknown[] }[] = [];
    respond = async (_, messages, { tools }, progress) => {
      seen.push({ tools: tools?.map(({ name }) => name), last: messages.at(-1)?.content });
      progress.report(new vscode.LanguageModelTextPart("Looking."));
      progress.report(new vscode.LanguageModelToolCallPart("c1", "read_file", { path: "a" }));
    };
    const texts: string[] = [];
    const { parts } = await ask([TASK], undefined, texts);
    assert.deepEqual(texts, ["Looking."]);
    assert.deepEqual(parts[1], { type: "call", id: "c1", tool: "read_file", input: { path: "a" } });

    const results = [{ id: "c1", tool: "read_file", status: "done" as const, text: "content" }];
    await ask([TASK, { role: "assistant", parts }, { role: "tool", results }]);
    const { callId, content } = seen[1]!.last![0] as vscode.LanguageModelToolResultPart;
    const { value } = content[0] as vscode.LanguageModelTextPart;
    assert.deepEqual([seen[0]!.tools, callId, value], [["read_file"], "c1", "content"]);
  });

  it("gets a line of text in place of an image, and the user a notice", async () => {
    let seen: unknown;
    respond = async (_, messages) => void (seen = messages.at(-1)!.content[0]);
    const notices: string[] = [];
    const model = await currentModel(holding(), { model: "vscode/stand-in/one" });
    const messages = [{ ...TASK, images: [{ mediaType: "image/png", base64: "AAAA" }] }];
    const request = { system: "", messages, tools: [], signal: new AbortController().signal, onText() {} };
    await model!.respond({ ...request, onNotice: (text) => notices.push(text) });
    assert.match((seen as vscode.LanguageModelTextPart).value, /^Fix it\.\n\[An image is left out/);
    assert.match(notices.join(), /does not see 1 image/);
  });

  it("cancels its request on Stop, without waiting for the provider", async () => {
    const stop = new AbortController();
    respond = (_model, _messages, _options, progress) => {
      progress.report(new vscode.LanguageModelTextPart("Half"));
      return new Promise(() => {});
    };
    const chat = (await vscode.lm.selectChatModels({ vendor: "stand-in" }))[0]!;
    let token: vscode.CancellationToken | undefined;
    const model = editorModel({
      ...chat,
      sendRequest: (messages, options, given) => chat.sendRequest(messages, options, (token = given)),
    });
    const request = { system: "Be brief.", messages: [TASK], tools: [], signal: stop.signal, onNotice() {} };
    await assert.rejects(model.respond({ ...request, onText: () => stop.abort() }), { name: "AbortError" });
    assert.equal(token?.isCancellationRequested, true);
  });

  it("takes Copilot's errors for a full context or a cut reply, and sends at most 128 tools", async () => {
    respond = () => Promise.reject(new Error("Message exceeds token limit."));
    await assert.rejects(ask(), { code: "CONTEXT_FULL" });
    let offered: number | undefined;
    respond = async (_model, _messages, { tools }, progress) => {
      offered = tools?.length;
      progress.report(new vscode.LanguageModelTextPart("Half"));
      throw new Error("Response too long.");
    };
    const tools = Array.from({ length: 129 }, (_, at) => ({ ...TOOL, name: `tool_${at}` }));
    const notices: string[] = [];
    const model = await currentModel(holding(), { model: "vscode/stand-in/one" });
    const request = { system: "", messages: [TASK], tools, signal: new AbortController().signal, onText() {} };
    const { end } = await model!.respond({ ...request, onNotice: (text) => notices.push(text) });
    assert.deepEqual([end, offered], ["cut", 128]);
    assert.match(notices.join(), /left out: tool_128$/);
  });

  it("explains its errors, also in mid-reply", async () => {
    respond = () => Promise.reject(vscode.LanguageModelError.Blocked("Quota used."));
    await assert.rejects(ask(), /blocked the request.*Quota used/);
    respond = async (_model, _messages, _options, progress) => {
      progress.report(new vscode.LanguageModelTextPart("Half"));
      throw new Error("Lost.");
    };
    await assert.rejects(ask(), /One failed.*Lost/);
  });
});

describe("a provider's key", () => {
  const PROXY = "http://localhost:8080";
  const original = process.env.ANTHROPIC_API_KEY;
  before(() => (process.env.ANTHROPIC_API_KEY = "from-variable"));
  after(() => (original ? (process.env.ANTHROPIC_API_KEY = original) : delete process.env.ANTHROPIC_API_KEY));
  const saved = holding({ "key anthropic https://api.anthropic.com": "saved" });

  it("comes from secret storage, else the environment", async () => {
    assert.deepEqual(await knownKey(saved, endpointOf("anthropic/m")), { key: "saved" });
    assert.deepEqual(await knownKey(holding(), endpointOf("anthropic/m")), { key: "from-variable" });
  });

  it("goes to another address only once the user chose that", async () => {
    const endpoint = endpointOf("anthropic/m", PROXY);
    assert.equal(await knownKey(saved, endpoint), undefined);
    const chosen = holding({ [`key anthropic ${PROXY}`]: "(variable)" });
    assert.deepEqual(await knownKey(chosen, endpoint), { key: "from-variable" });
  });
});
