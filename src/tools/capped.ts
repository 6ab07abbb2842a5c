/** About 12,000 tokens. */
export const MAX_RESULT_LENGTH = 50_000;

/** The start of a text from outside, which says how much of it is left out. */
export function capped(text: string, max = MAX_RESULT_LENGTH): string {
  // A cut may halve a surrogate pair, which is not valid in a request to a model.
  const kept = text.slice(0, max).toWellFormed();
  return text.length > max ? `${kept}\n[${text.length - max} more characters not shown.]` : kept;
}
