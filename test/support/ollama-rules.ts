// What Ollama 0.24 was seen to do. `npm run test:models` checks the same against the real server.
import assert from "node:assert/strict";
import { isRecord } from "../../src/base/records";

export interface OllamaModel {
  /** The most that the model takes. */
  contextLength: number;
  capabilities: string[];
  /** As in a Modelfile. */
  parameters?: string;
  remote_host?: string;
}

interface Chat {
  messages: { content: unknown; images?: string[]; tool_calls?: { function: { arguments: unknown } }[] }[];
  tools?: { function: { parameters: Record<string, unknown> } }[];
  options?: { num_ctx?: number };
  think?: boolean | string;
  truncate?: boolean;
}

const DEFAULT_CONTEXT = 4096;

export const shown = ({ contextLength, ...rest }: OllamaModel) => ({
  ...rest,
  model_info: { "general.architecture": "qwen3", "qwen3.context_length": contextLength },
});

/** Why Ollama answers with status 400. What it would drop without a word is refused here too. */
function faultOf({ messages, tools = [], options, think, truncate }: Chat, model: OllamaModel) {
  const schemas = tools.map((tool) => tool.function.parameters);
  const calls = messages.flatMap(({ tool_calls = [] }) => tool_calls);
  if (schemas.some((schema) => typeof schema.type !== "string" || !isReadable(schema)))
    return "json: cannot unmarshal into Go struct field ToolFunctionParameters";
  if (messages.some(({ content }) => typeof content !== "string") || calls.some((c) => !isRecord(c.function.arguments)))
    return "json: cannot unmarshal into Go struct field ChatRequest.messages";
  if (think && !model.capabilities.includes("thinking")) return '"scripted" does not support thinking';
  const images = messages.flatMap(({ images = [] }) => images);
  if (images.some((image) => !/^[A-Za-z0-9+/]+=*$/.test(image))) return "illegal base64 data";
  if (images.length > 0 && !model.capabilities.includes("vision")) return "A picture was dropped unseen.";
  const tokens = JSON.stringify([messages.map((message) => ({ ...message, images: [] })), tools]).length / 4;
  if (tokens <= Math.min(options?.num_ctx ?? DEFAULT_CONTEXT, model.contextLength)) return undefined;
  return truncate === false ? "the input length exceeds the context length" : "Messages were dropped unseen.";
}

function isReadable(schema: unknown): boolean {
  if (!isRecord(schema)) return false;
  const { properties = {}, anyOf = [], required = [] } = schema as Record<string, object>;
  return Array.isArray(required) && [properties, anyOf].flatMap(Object.values).every(isReadable);
}

export const ollamaRules = {
  check(chat: Chat, model: OllamaModel): void {
    const fault = faultOf(chat, model);
    assert.ok(!fault, fault);
  },
  showsThinking: ({ think }: Chat) => think !== false,
};
