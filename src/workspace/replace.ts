import { restoreEndings, usualEnding } from "./line-endings";
import { TextNotFound } from "./near-miss";

export interface Replacement {
  readonly find: string;
  readonly replaceWith: string;
  readonly all: boolean;
}

/** Matches exactly, but for `\n` against `\r\n`. Text outside the matches is left as it is. */
export function replaceText(text: string, { find, replaceWith, all }: Replacement): string {
  const haystack = text.replaceAll("\r\n", "\n");
  const needle = find.replaceAll("\r\n", "\n");
  if (needle === "") throw new Error("The text to replace is empty.");
  const first = haystack.indexOf(needle);
  if (first < 0) {
    const message = "The text to replace was not found. Read the file and copy it exactly, without line numbers.";
    throw new TextNotFound(message, haystack.split("\n"), needle.split("\n"));
  }
  if (!all && haystack.includes(needle, first + 1)) {
    throw new Error("The text to replace occurs more than once. Add surrounding lines, or set replace_all.");
  }

  const usual = usualEnding(text);
  const offsetOf = offsetsInto(text);
  let result = "";
  let copied = 0;
  for (let at = first; at >= 0; at = haystack.indexOf(needle, at + needle.length)) {
    const [start, end] = [offsetOf(at), offsetOf(at + needle.length)];
    result += text.slice(copied, start) + restoreEndings(text.slice(start, end), replaceWith, usual);
    copied = end;
  }
  return result + text.slice(copied);
}

/** Turns rising offsets that count `\r\n` as one character into offsets in `text`. */
function offsetsInto(text: string): (offset: number) => number {
  let pairs = 0;
  let next = text.indexOf("\r\n");
  return (offset) => {
    for (; next >= 0 && next < offset + pairs; pairs++) next = text.indexOf("\r\n", next + 2);
    return offset + pairs;
  };
}
