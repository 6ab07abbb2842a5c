// What each provider answers with status 400, written from its documentation and from reported errors.
/* eslint-disable @typescript-eslint/no-explicit-any -- a body's shape is what these rules check */
import assert from "node:assert/strict";
import { ollamaRules, type OllamaModel } from "./ollama-rules";
import { thinkingFault } from "./thinking-binding";

interface Rules {
  /** Throws why the request is refused. */
  check(body: any, ollama: OllamaModel): void;
  /** Otherwise its thinking stays hidden. */
  showsThinking(body: any): boolean;
}

/** Each object within a value, at any depth. */
function objectsIn(value: unknown): any[] {
  if (typeof value !== "object" || value === null) return [];
  return [...(Array.isArray(value) ? [] : [value]), ...Object.values(value).flatMap(objectsIn)];
}

function hasOnly(value: object, keys: string): void {
  for (const key of Object.keys(value)) assert.ok(keys.split(" ").includes(key), `Unknown field ${key}`);
}

function checkTool(name: string, schema: any): void {
  assert.match(name, /^[\w-]{1,64}$/);
  assert.equal(schema.type, "object", `${name}: the schema must be an object`);
  assert.ok(!(schema.anyOf ?? schema.oneOf ?? schema.allOf), `${name}: no anyOf, oneOf or allOf at the top level`);
}

function checkArrays(schema: object): void {
  for (const each of objectsIn(schema)) assert.ok(each.type !== "array" || each.items, "Array schema missing items");
}

const IMAGE_URL = /^data:image\/(png|jpeg|webp|gif);base64,[\w+/]+=*$/;
const ofType = (blocks: any[] = [], type: string) => blocks.filter((block) => block.type === type);

/** As for Sonnet 5.5. */
const anthropic: Rules = {
  check(body) {
    const { messages, tools = [], thinking } = body;
    hasOnly(body, "model max_tokens system messages tools tool_choice thinking output_config stream");
    assert.ok(body.max_tokens <= 128_000, "max_tokens is too large");
    assert.match(thinking?.type ?? "adaptive", /^(adaptive|between_tools)$/);
    for (const { name, input_schema } of tools) checkTool(name, input_schema);
    assert.deepEqual([messages[0].role, messages.at(-1).role], ["user", "user"], "The user must begin and end");
    assert.ok(objectsIn(body).filter((each) => each.cache_control).length <= 4, "At most 4 blocks with cache_control");
    for (const [at, { content }] of messages.entries()) {
      const calls = ofType(messages[at - 1]?.content, "tool_use").map(({ id }) => id);
      const results = ofType(content, "tool_result");
      assert.deepEqual(
        results.map(({ tool_use_id }) => tool_use_id),
        calls,
        "Each tool_use needs its tool_result next",
      );
      assert.deepEqual(content.slice(0, results.length), results, "tool_result blocks must come first");
    }
    const blocks = objectsIn(messages);
    for (const { text } of ofType(blocks, "text")) assert.match(text, /\S/, "Text blocks must not be blank");
    assert.ok(ofType(blocks, "image").length <= 20, "Too many images of this size");
    for (const { source } of ofType(blocks, "image")) {
      assert.match(`data:${source.media_type};base64,${source.data}`, IMAGE_URL);
      assert.ok(source.data.length <= 5 * 2 ** 20, "The image exceeds 5 MB");
    }
    const fault = thinkingFault(body);
    assert.ok(!fault, fault);
  },
  showsThinking: ({ thinking }) => thinking?.display === "summarized",
};

/** As for GPT-6.1 Sol, with nothing stored. */
const openai: Rules = {
  check(body) {
    const { input, tools = [] } = body;
    hasOnly(body, "model input tools tool_choice reasoning include store stream");
    assert.match(body.reasoning?.effort ?? "medium", /^(low|medium|high|xhigh|max)$/);
    for (const { name, parameters, strict } of tools) {
      checkTool(name, parameters);
      checkArrays(parameters);
      assert.equal(strict, false, `${name}: a strict schema must require every property`);
    }
    const ids = (type: string) => ofType(input, type).map(({ call_id }) => call_id);
    assert.deepEqual(ids("function_call_output"), ids("function_call"), "Each function call needs its output");
    for (const [at, item] of input.entries()) {
      assert.notEqual(item.type, "item_reference", "Items are not persisted when store is false");
      if (item.type !== "reasoning") continue;
      assert.ok(item.encrypted_content && body.include?.includes("reasoning.encrypted_content"), "Item not found");
      const next = input[at + 1];
      assert.ok(next?.type === "function_call" || next?.role === "assistant", "An item lacks its following item");
    }
    for (const { image_url } of ofType(objectsIn(input), "input_image")) assert.match(image_url, IMAGE_URL);
  },
  showsThinking: ({ reasoning }) => reasoning?.summary !== undefined,
};

/** As for Gemini 3.1 Pro. */
const google: Rules = {
  check(body) {
    const { contents, tools = [], generationConfig } = body;
    hasOnly(body, "contents systemInstruction tools toolConfig generationConfig");
    hasOnly(generationConfig.thinkingConfig ?? {}, "includeThoughts thinkingLevel");
    assert.notEqual(
      generationConfig.thinkingConfig?.thinkingLevel,
      "minimal",
      "Thinking level MINIMAL is not supported",
    );
    for (const { name, parameters, parametersJsonSchema } of tools.flatMap((each: any) => each.functionDeclarations)) {
      const schema = parameters ?? parametersJsonSchema ?? { type: "object" };
      checkTool(name, schema);
      checkArrays(schema);
      for (const { $ref, enum: values } of objectsIn(schema)) {
        assert.notEqual(typeof $ref, "string", `${name}: unknown name $ref`);
        assert.ok(!Array.isArray(values) || values.every((each) => typeof each === "string"), `${name}: a mixed enum`);
      }
    }
    assert.deepEqual([contents[0].role, contents.at(-1).role], ["user", "user"], "The user must begin and end");
    for (const [at, { parts }] of contents.entries()) {
      assert.notEqual(parts.length, 0, "contents.parts must not be empty");
      const names = (list: any[] = [], key: string) => list.flatMap((part) => part[key]?.name ?? []);
      const calls = names(contents[at - 1]?.parts, "functionCall");
      assert.deepEqual(names(parts, "functionResponse"), calls, "Each function call needs its response next");
      const call = parts.find((part: any) => part.functionCall);
      // The client's stand-in for a lost signature would pass the real service, at a cost in quality.
      if (call) assert.match(call.thoughtSignature ?? "", /^signed/, "Function call is missing a thought_signature");
    }
    for (const { inlineData } of objectsIn(contents))
      if (inlineData) assert.match(`data:${inlineData.mimeType};base64,${inlineData.data}`, IMAGE_URL);
  },
  showsThinking: ({ generationConfig }) => generationConfig.thinkingConfig?.includeThoughts === true,
};

const chatCompletions: Rules = {
  check(body) {
    const { messages, tools = [] } = body;
    hasOnly(body, "model messages tools tool_choice reasoning_effort stream stream_options");
    for (const { function: tool } of tools) {
      checkTool(tool.name, tool.parameters);
      checkArrays(tool.parameters);
      for (const { properties = {} } of objectsIn(tool.parameters))
        assert.ok(!Object.values(properties).includes(true), "Unrecognized schema: true");
    }
    let unanswered: string[] = [];
    for (const [at, { role, content, tool_calls = [], tool_call_id }] of messages.entries()) {
      assert.ok(role !== "system" || at === 0, "The system message must be at the beginning");
      assert.equal(tool_call_id, unanswered.shift(), "Tool calls must be followed by their tool messages");
      if (role === "assistant") unanswered = tool_calls.map(({ id }: any) => id);
      if (role === "tool") assert.doesNotMatch(content, /base64|image-data/, "A tool message holds only text");
      for (const { image_url } of ofType(objectsIn(content), "image_url")) assert.match(image_url.url, IMAGE_URL);
    }
    assert.notEqual(messages.at(-1).role, "assistant", "The last message must not be the assistant's");
  },
  showsThinking: () => true,
};

/** By how the request's path ends. */
export const RULES: Record<string, Rules> = {
  "/chat/completions": chatCompletions,
  "/api/chat": ollamaRules,
  "/messages": anthropic,
  "/responses": openai,
  ":streamGenerateContent?alt=sse": google,
};
