import type { RecordedRequest } from "./model-server";

export const MAX_FIRST_REQUEST = 14_500;

/** What a request gives the model, in any wire format, as JSON in the order in which providers cache it. */
function sentText({ body }: RecordedRequest): string {
  const parts = [body.tools, body.system ?? body.systemInstruction, ...(body.messages ?? body.contents)];
  // Anthropic's marks move on with each request, and are no part of what is cached.
  const withoutMarks = (key: string, value: unknown) => (key === "cache_control" ? undefined : value);
  return parts.map((part) => JSON.stringify(withBlocks(part), withoutMarks) ?? "").join("");
}

/** A text must become a block to take a mark, and the model gets the same either way. */
function withBlocks(part: { content?: { type?: string; text?: string }[] } | undefined): unknown {
  const [only, ...more] = Array.isArray(part?.content) ? part.content : [];
  return only?.type === "text" && more.length === 0 ? { ...part, content: only.text } : part;
}

/** In characters. `uncached` is what follows the longest start that each request shares with the one before. */
export function sentIn(requests: readonly RecordedRequest[]): { first: number; all: number; uncached: number } {
  const texts = requests.map(sentText);
  const sum = (lengthOf: (text: string, before: string) => number) =>
    texts.reduce((total, text, at) => total + lengthOf(text, texts[at - 1] ?? ""), 0);
  return {
    first: texts[0]!.length,
    all: sum((text) => text.length),
    uncached: sum((text, before) => text.length - sharedLength(text, before)),
  };
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}
