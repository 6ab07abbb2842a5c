/** How a message names a file for the agent to read. */
export function mentionOf(path: string): string {
  return /^[\p{L}\p{N}_./\\-]*[\p{L}\p{N}_]$/u.test(path) ? `@${path}` : `@"${path}"`;
}

/** The unfinished mention that `text` ends in. `lines` is an ending such as ":12-20". */
export function mentionAtEnd(text: string): { start: number; query: string; lines: string } | undefined {
  const match = /(?<=^|\s)@(?:"([^"\n]*)|([^\s"]*?)(:\d*|:\d+-\d*)?)$/.exec(text);
  return match ? { start: match.index, query: match[1] ?? match[2] ?? "", lines: match[3] ?? "" } : undefined;
}

/** Whether the query starts the file's name or one of its folders. A looser match may be chance, as for "@param". */
export function isMeant(path: string, query: string): boolean {
  const spelled = (text: string): string => `/${text.toLowerCase().replaceAll("\\", "/")}`;
  return query !== "" && spelled(path).includes(spelled(query));
}
