import type { LanguageModelV3CallOptions, LanguageModelV3Message } from "@ai-sdk/provider";
import type { ChatRequest, Message, Tool } from "ollama/browser";
import { isRecord } from "../base/records";

type OllamaMessage = Message & { tool_call_id?: string };
type Schema = Record<string, unknown>;

/** What a call says, in the terms of Ollama's /api/chat. */
export function chatOf({
  prompt,
  tools = [],
  providerOptions,
}: LanguageModelV3CallOptions): Omit<ChatRequest, "model"> {
  const effort = providerOptions?.ollama?.reasoningEffort as "none" | "low" | "medium" | "high" | undefined;
  return {
    messages: prompt.flatMap(messagesOf),
    tools: tools
      .filter((tool) => tool.type === "function")
      .map(({ name, description, inputSchema }): Tool => {
        const parameters = { ...readable(inputSchema), type: "object" };
        return { type: "function", function: { name, description, parameters } };
      }),
    think: effort === "none" ? false : effort,
  };
}

function messagesOf(message: LanguageModelV3Message): OllamaMessage[] {
  if (message.role === "system") return [{ role: "system", content: message.content }];
  if (message.role === "tool")
    return message.content
      .filter((part) => part.type === "tool-result")
      .map(({ toolCallId, toolName, output }) => ({
        role: "tool",
        content: (output as { value: string }).value,
        tool_name: toolName,
        tool_call_id: toolCallId,
      }));
  const { role, content: parts } = message;
  const textOf = (type: "text" | "reasoning"): string =>
    parts.flatMap((part) => (part.type === type ? part.text : [])).join("\n");
  const images = parts.flatMap((part) => (part.type === "file" ? (part.data as string) : []));
  const calls = parts.flatMap((part) =>
    part.type === "tool-call"
      ? { id: part.toolCallId, function: { name: part.toolName, arguments: part.input as Schema } }
      : [],
  );
  return [
    {
      role,
      content: textOf("text"),
      thinking: textOf("reasoning") || undefined,
      ...(images.length > 0 && { images }),
      ...(calls.length > 0 && { tool_calls: calls }),
    },
  ];
}

/**
 * Ollama reads a schema into fixed fields. It refuses the whole request for one of another shape, such as `true`, and
 * shows the model nothing of a `oneOf` or a `const`.
 */
function readable(schema: unknown): Schema {
  if (!isRecord(schema)) return {};
  const { properties, required, description, oneOf, anyOf = oneOf, const: only, ...rest } = schema;
  const named = isRecord(properties) && Object.entries(properties).map(([name, each]) => [name, readable(each)]);
  return {
    ...rest,
    ...(typeof description === "string" && { description }),
    ...(only !== undefined && { enum: [only] }),
    ...(Array.isArray(anyOf) && { anyOf: anyOf.map(readable) }),
    ...(named && { properties: Object.fromEntries(named) as Schema }),
    ...(Array.isArray(required) && { required: required.filter((name) => typeof name === "string") }),
  };
}
