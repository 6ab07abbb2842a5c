import { createHash } from "node:crypto";

interface Body {
  system: unknown;
  tools: unknown;
  messages: { content: { type: string; signature?: string }[] }[];
}

/** What Anthropic binds a thinking block to: the system prompt, the tools and the messages before it. */
export function signatureAfter({ system, tools, messages }: Body, count = messages.length): string {
  const prefix = JSON.stringify([system, tools, messages.slice(0, count)], (key, value) =>
    key === "cache_control" ? undefined : value,
  );
  return createHash("sha256").update(prefix).digest("base64");
}

/** Why Anthropic would answer these messages with status 400. */
export function thinkingFault(body: Body): string | undefined {
  for (const [index, { content }] of body.messages.entries()) {
    if (content.length === 0) return `messages.${index}: all messages must have non-empty content`;
    if (content.some(({ type, signature }) => type === "thinking" && signature !== signatureAfter(body, index)))
      return `messages.${index}: Invalid signature in thinking block. The block is bound to a different conversation.`;
  }
  return undefined;
}
