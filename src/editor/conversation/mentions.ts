/** How a message names a file for the agent to read. */
export function mentionOf(path: string): string {
  return /^[\p{L}\p{N}_./\\-]*[\p{L}\p{N}_]$/u.test(path) ? `@${path}` : `@"${path}"`;
}

/** The unfinished mention that `text` ends in. */
export function mentionAtEnd(text: string): { start: number; query: string } | undefined {
  const match = /(?<=^|\s)@(?:"([^"\n]*)|([^\s"]*))$/.exec(text);
  return match ? { start: match.index, query: match[1] ?? match[2] ?? "" } : undefined;
}
