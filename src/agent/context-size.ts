import type { Message } from "../models/model";
import type { ContextUse } from "./transcript";

/** Where a model does not say how much it takes. A smaller one says so by refusing a request. */
export const USUAL_CONTEXT_TOKENS = 200_000;
export const CHARACTERS_PER_TOKEN = 3.5;
/** Providers scale an image down to about this. */
const TOKENS_PER_IMAGE = 1600;
const FULL = 0.8;

const estimates = new WeakMap<Message, number>();

export function tokensIn(text: string): number {
  return Math.ceil(text.length / CHARACTERS_PER_TOKEN);
}

export function estimatedTokens(messages: readonly Message[]): number {
  let total = 0;
  for (const message of messages) {
    if (!estimates.has(message)) estimates.set(message, estimateOf(message));
    total += estimates.get(message)!;
  }
  return total;
}

function estimateOf(message: Message): number {
  const holders = message.role === "tool" ? message.results : message.role === "user" ? [message] : [];
  const images = new Set<unknown>(holders.flatMap((each) => each.images ?? []));
  const text = JSON.stringify(message, (_, value: unknown) => (images.has(value) ? null : value));
  return tokensIn(text) + images.size * TOKENS_PER_IMAGE;
}

/**
 * `fixed` are the tokens of the system prompt and the tools. Where they fill the context, a summary would not help.
 * The provider's count at the last reply corrects the estimate, which is far too low for some scripts.
 */
export function isNearlyFull(
  messages: readonly Message[],
  fixed: number,
  counted: ContextUse | undefined,
  contextTokens = USUAL_CONTEXT_TOKENS,
): boolean {
  const sinceReply = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  const used = Math.max(estimatedTokens(messages), (counted?.used ?? 0) - fixed + estimatedTokens(sinceReply));
  const room = contextTokens * FULL;
  return messages.length > 1 && used > Math.max(room - fixed, room / 2);
}
