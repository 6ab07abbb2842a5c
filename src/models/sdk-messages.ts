import type { LanguageModelV3Message, SharedV3ProviderOptions } from "@ai-sdk/provider";
import { argumentsOf, type Message, type ReplyPart } from "./model";

export function toSdkMessage(message: Message): LanguageModelV3Message {
  switch (message.role) {
    case "user":
      return { role: "user", content: [{ type: "text", text: message.text }] };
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

function toSdkPart(part: ReplyPart): Extract<LanguageModelV3Message, { role: "assistant" }>["content"][number] {
  const providerOptions = part.providerData as SharedV3ProviderOptions | undefined;
  return part.type === "call"
    ? { type: "tool-call", toolCallId: part.id, toolName: part.tool, input: argumentsOf(part), providerOptions }
    : { type: part.type, text: part.text, providerOptions };
}
