import type { SharedV3ProviderOptions } from "@ai-sdk/provider";
import { InvalidToolInputError, type AssistantContent, type ContentPart, type ModelMessage, type ToolSet } from "ai";
import { argumentsOf } from "./arguments";
import type { Message, ReplyPart } from "./model";

export function toSdkMessage(message: Message): ModelMessage {
  switch (message.role) {
    case "user":
      return { role: "user", content: message.text };
    case "assistant":
      return { role: "assistant", content: message.parts.map(toSdkPart) };
    case "tool":
      return {
        role: "tool",
        content: message.results.map(({ id, tool, status, text }) => ({
          type: "tool-result",
          toolCallId: id,
          toolName: tool,
          output: { type: status === "done" ? "text" : "error-text", value: text },
        })),
      };
  }
}

function toSdkPart(part: ReplyPart): Exclude<AssistantContent, string>[number] {
  const providerOptions = part.providerData as SharedV3ProviderOptions | undefined;
  return part.type === "call"
    ? { type: "tool-call", toolCallId: part.id, toolName: part.tool, input: argumentsOf(part), providerOptions }
    : { type: part.type, text: part.text, providerOptions };
}

export function fromSdkPart(part: ContentPart<ToolSet>): ReplyPart[] {
  if (part.type === "text" || part.type === "reasoning") {
    const { type, text, providerMetadata: providerData } = part;
    // Anthropic sends blank text, but refuses to take it back.
    return text.trim() || providerData ? [{ type, text, providerData }] : [];
  }
  if (part.type !== "tool-call") return [];
  const malformed = InvalidToolInputError.isInstance(part.error) ? "they are not valid JSON" : undefined;
  const { toolCallId: id, toolName: tool, providerMetadata: providerData } = part;
  return [{ type: "call", id, tool, input: part.input, malformed, providerData }];
}
