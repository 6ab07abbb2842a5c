import { createHash } from "node:crypto";
import type { Message, ModelRequest, Reply, ReplyPart } from "./model";

export interface BoundRequest {
  /** Without the thinking that no longer follows what it followed when it was made. */
  readonly messages: readonly Message[];
  /** Notes in the reply's thinking what it followed. */
  readonly bind: (reply: Reply) => Reply;
}

/**
 * Anthropic refuses a thinking block once the system prompt, the tools or an earlier message has changed. Leaving the
 * block out works with every model and gateway, which its `drop_block` option does not.
 */
export function bindThinking({ system, tools, messages }: ModelRequest): BoundRequest {
  const hash = createHash("sha256").update(JSON.stringify([system, tools]));
  const kept = messages.flatMap((message): Message[] => {
    const valid =
      message.role === "assistant" ? withValidThinking(message.parts, hash.copy().digest("hex")) : [message];
    hash.update(JSON.stringify(valid));
    return valid;
  });
  const assent = { prefix: hash.digest("hex") };
  const bound = (part: ReplyPart): ReplyPart =>
    part.type === "reasoning" ? { ...part, providerData: { ...part.providerData, assent } } : part;
  return { messages: kept, bind: (reply) => ({ ...reply, parts: reply.parts.map(bound) }) };
}

/** A message with no content is refused too. */
function withValidThinking(all: readonly ReplyPart[], prefix: string): Message[] {
  const parts = all.filter((part) => part.type !== "reasoning" || part.providerData?.assent?.prefix === prefix);
  return parts.length > 0 ? [{ role: "assistant", parts }] : [];
}
