export function spliced(text: string, start: number, end: number, inserted: string): string {
  return text.slice(0, start) + inserted + text.slice(end);
}

/** Takes out a range with the spaces beside it, and its line if nothing else is on it. */
function without(text: string, start: number, end: number): string {
  const lineStart = text.slice(0, start).lastIndexOf("\n") + 1;
  const lead = text.slice(lineStart, start);
  const [trail, spaces = "", lineEnd] = /^([ \t]*)(\r?\n|$)?/.exec(text.slice(end))!;
  if (lineEnd !== undefined && lead.trim() === "") return spliced(text, lineStart, end + trail.length, "");
  const isLast = lead.trim() !== "" && (lineEnd !== undefined || text[end] === "]");
  return spliced(text, isLast ? lineStart + lead.trimEnd().length : start, end + spaces.length, "");
}

/** Takes out an item of a list, with the comma after it or else the one before. Each is an offset, where there is one. */
export function withoutItem(text: string, start: number, end: number, before?: number, after?: number): string {
  if (after !== undefined) return without(spliced(text, after, after + 1, ""), start, end);
  return before === undefined ? without(text, start, end) : spliced(without(text, start, end), before, before + 1, "");
}
