export function spliced(text: string, start: number, end: number, inserted: string): string {
  return text.slice(0, start) + inserted + text.slice(end);
}

/** Takes out a range with the spaces beside it, and its line if nothing else is on it. */
export function without(text: string, start: number, end: number): string {
  const lineStart = text.slice(0, start).lastIndexOf("\n") + 1;
  const lead = text.slice(lineStart, start);
  const [trail, spaces = "", lineEnd] = /^([ \t]*)(\r?\n|$)?/.exec(text.slice(end))!;
  if (lineEnd !== undefined && lead.trim() === "") return spliced(text, lineStart, end + trail.length, "");
  const isLast = lead.trim() !== "" && (lineEnd !== undefined || text[end] === "]");
  return spliced(text, isLast ? lineStart + lead.trimEnd().length : start, end + spaces.length, "");
}
