import { plural } from "../base/text";

const MAX_COMPARED_LINES = 40;
const MAX_SHOWN_LENGTH = 4000;

/** An edit's text is not in the file. `nearest` quotes the file, so it is only for someone who may read that. */
export class TextNotFound extends Error {
  readonly nearest: string | undefined;

  constructor(message: string, lines: readonly string[], wanted: readonly string[]) {
    super(message);
    this.nearest = describeNearest(lines, wanted.slice(0, MAX_COMPARED_LINES));
  }
}

function describeNearest(lines: readonly string[], wanted: readonly string[]): string | undefined {
  const start = nearestStart(lines, wanted);
  if (start === undefined) return undefined;
  const found = lines.slice(start, start + wanted.length);
  // An edit's text may start and end within a line.
  const fits = (line: string, at: number): boolean =>
    at === 0 || at === wanted.length - 1 ? line.includes(wanted[at]!) : line === wanted[at];
  const at = found.findIndex((line, index) => !fits(line, index));
  const how = at < 0 ? "" : ` Line ${start + at + 1} ${differenceOf(found[at]!, wanted[at]!)}.`;
  const quoted = found.map((line, index) => `${start + index + 1}\t${line}`).join("\n");
  // A quotation is never cut, since half of a secret would not be masked.
  return `The nearest text starts at line ${start + 1}.${how}${quoted.length > MAX_SHOWN_LENGTH ? "" : `\n${quoted}`}`;
}

/** Where the most of the wanted words stand on the right lines, if that is at least half of them. */
function nearestStart(lines: readonly string[], wanted: readonly string[]): number | undefined {
  const wordsOf = (line: string): Set<string> => new Set(line.match(/[\p{L}\p{N}_]+/gu));
  const offsets = new Map<string, number[]>();
  for (const [offset, line] of wanted.entries())
    for (const word of wordsOf(line)) offsets.set(word, [...(offsets.get(word) ?? []), offset]);
  const scores = new Uint32Array(lines.length);
  for (const [at, line] of lines.entries())
    for (const word of wordsOf(line))
      for (const offset of offsets.get(word) ?? []) if (offset <= at) scores[at - offset]! += word.length;
  const whole = [...offsets].reduce((sum, [word, { length }]) => sum + word.length * length, 0);
  const best = scores.reduce((most, score) => Math.max(most, score), 0);
  return best > 0 && best * 2 >= whole ? scores.indexOf(best) : undefined;
}

function differenceOf(found: string, wanted: string): string {
  if (found.replace(/\s/g, "") !== wanted.replace(/\s/g, "")) return "is the first that differs from yours";
  if (indentOf(found) === indentOf(wanted)) return "differs from yours only in white space";
  return `is indented with ${indentOf(found)}, and yours with ${indentOf(wanted)}`;
}

function indentOf(line: string): string {
  const indent = /^[ \t]*/.exec(line)![0];
  const tabs = indent.replaceAll(" ", "").length;
  const parts = [tabs > 0 && plural(tabs, "tab"), indent.length > tabs && plural(indent.length - tabs, "space")];
  return parts.filter(Boolean).join(" and ") || "nothing";
}
