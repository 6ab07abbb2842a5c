import type { Hunk } from "../check/patch";
import { usualEnding } from "./line-endings";
import { TextNotFound } from "./near-miss";

/** Trailing blanks may differ only where there is no exact match. Indentation never may. */
const LIKENESSES = [(line: string): string => line, (line: string): string => line.trimEnd()];

/** Applies hunks in order. Lines that a hunk only names as context stay byte for byte. */
export function applyHunks(text: string, hunks: readonly Hunk[]): string {
  const usual = usualEnding(text) ?? "\n";
  const isEnded = text === "" || text.endsWith("\n");
  const ending = usual === "\r" ? "\n" : usual;
  const lines = text === "" ? [] : (isEnded ? text : text + ending).split(/(?<=\n)/);
  const bodies = lines.map((line) => line.replace(/\r?\n$/, ""));
  let [result, at] = ["", 0];
  for (const [index, hunk] of hunks.entries()) {
    const start = locate(bodies, hunk, at, `Hunk ${index + 1}`);
    result += lines.slice(at, start).join("");
    at = start;
    for (const { kind, text: line } of hunk.lines) {
      if (kind !== "-") result += kind === "+" ? line + ending : lines[at];
      if (kind !== "+") at++;
    }
  }
  result += lines.slice(at).join("");
  const finalEnding = (at === lines.length ? hunks.at(-1)?.finalEnding : undefined) ?? isEnded;
  return finalEnding ? result : result.replace(/\r?\n$/, "");
}

function locate(lines: readonly string[], hunk: Hunk, from: number, name: string): number {
  let first = from;
  for (const anchor of hunk.anchors) {
    const find = (matches: (line: string) => boolean, since: number): number =>
      lines.findIndex((line, index) => index >= since && matches(line.trim()));
    const whole = find((line) => line === anchor, first);
    const found = whole < 0 ? find((line) => line.startsWith(anchor), first) : whole;
    // Several hunks of one function each name it.
    if (found < 0 && find((line) => line.startsWith(anchor), 0) < 0) {
      throw new Error(`${name}: the line after its @@ was not found.`);
    }
    first = Math.max(first, found);
  }
  const old = hunk.lines.filter(({ kind }) => kind !== "+").map(({ text }) => text);
  if (old.length === 0) {
    const place = hunk.start ?? (hunk.anchors.length > 0 && !hunk.atEnd ? first + 1 : lines.length);
    if (place < from || place > lines.length) throw new Error(`${name} is outside the file, or out of order.`);
    return place;
  }
  for (const like of LIKENESSES) {
    const [have, wanted] = [lines.map(like), old.map(like)];
    const last = lines.length - old.length;
    const places: number[] = [];
    for (let place = hunk.atEnd ? Math.max(first, last) : first; place <= last; place++) {
      if (wanted.every((line, offset) => have[place + offset] === line)) places.push(place);
    }
    if (hunk.start !== undefined && places.includes(hunk.start)) return hunk.start;
    if (places.length === 1 || (places.length > 1 && hunk.anchors.length > 0)) return places[0]!;
    if (places.length > 1) throw new Error(`${name} fits in ${places.length} places. Give it more context lines.`);
  }
  const message = `${name} was not found. Read the file, copy its lines exactly, and keep the hunks in order.`;
  throw new TextNotFound(message, lines, old);
}
