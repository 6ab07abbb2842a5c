import { plural } from "../../base/text";
import { matchLines } from "../../workspace/line-endings";

const MAX_QUOTED_LINES = 40;
const MAX_QUOTED_LINE = 400;

/** The first and the last of some lines, counted from 0. */
export interface LineRange {
  readonly start: number;
  readonly end: number;
}

/** What a reviewer wrote about some lines. */
export interface Remark extends LineRange {
  /** Those lines when it was written. */
  readonly quote: string;
  /** The comments of its thread. */
  readonly bodies: readonly string[];
}

export interface RemarkedFile {
  readonly path: string;
  /** The text that the remarks' lines are counted in. */
  readonly text: string;
  readonly remarks: readonly Remark[];
}

const linesOf = (text: string): string[] => text.replace(/^\uFEFF/, "").split(/\r\n|\n|\r/);
const joined = (lines: readonly string[], { start, end }: LineRange): string => lines.slice(start, end + 1).join("\n");

export function quoteOf(text: string, range: LineRange): string {
  return joined(linesOf(text), range);
}

/** Finds lines of `before` in `after`. One that is gone is put as far below the line before it as it was. */
export function lineMover(before: string, after: string): (range: LineRange) => LineRange {
  const fresh = linesOf(after);
  let previous = -1;
  const places = matchLines(fresh, linesOf(before)).map(
    (place) => (previous = place ?? Math.min(previous + 1, fresh.length - 1)),
  );
  const placeOf = (line: number): number => places[line] ?? fresh.length - 1;
  return ({ start, end }) => ({ start: placeOf(start), end: Math.max(placeOf(start), placeOf(end)) });
}

export function countOfComments(files: readonly RemarkedFile[]): number {
  return files.flatMap(({ remarks }) => remarks.flatMap(({ bodies }) => bodies)).length;
}

/** The comments for the agent: each with its file, its lines and their code. */
export function feedbackOf(files: readonly RemarkedFile[], nameOf: (file: string) => string): string {
  const parts = files.flatMap(({ path, text, remarks }) => {
    const lines = linesOf(text);
    return remarks
      .toSorted((a, b) => a.start - b.start)
      .map((remark) => {
        const { start, end, quote, bodies } = remark;
        const place = start === end ? `line ${start + 1}` : `lines ${start + 1}-${end + 1}`;
        const since = joined(lines, remark) === quote ? "" : " (the quoted code has changed since)";
        return [`${nameOf(path)}, ${place}${since}:`, ...quoted(quote), bodies.join("\n\n")].join("\n");
      });
  });
  return [`${plural(countOfComments(files), "comment")} on the draft:`, ...parts].join("\n\n");
}

function quoted(quote: string): string[] {
  const lines = quote.split("\n");
  const cut = lines.length - MAX_QUOTED_LINES;
  const shown = lines
    .slice(0, MAX_QUOTED_LINES)
    .map((line) => `> ${line.length > MAX_QUOTED_LINE ? `${line.slice(0, MAX_QUOTED_LINE)}…` : line}`);
  return cut > 0 ? [...shown, `> … and ${plural(cut, "more line")}`] : shown;
}
