import { structuredPatch } from "diff";
import type { FileChange } from "./change-set";

const DIFF_MS = 300;
const NO_NEWLINE = "\\ No newline at end of file";

/** The hunks of one file's change, line by line. Where a diff would take long, all is removed and all is added. */
export function hunkLines({ before = "", after = "" }: FileChange, { forPatch = false } = {}): string[] {
  // A reader sees line endings only where they are not CRLF throughout.
  const isCrlf = !forPatch && [before, after].every((text) => !/(?<!\r)\n/.test(text));
  const shown = (text: string): string => (isCrlf ? text.replaceAll("\r\n", "\n") : text);
  const [old, proposed] = [shown(before), shown(after)];
  const patch =
    old && proposed ? structuredPatch("", "", old, proposed, "", "", { context: 3, timeout: DIFF_MS }) : undefined;
  if (patch) {
    return patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
      ...lines,
    ]);
  }
  const [removed, added] = [marked("-", old), marked("+", proposed)];
  const range = ({ length }: string[]): string => `${Math.sign(length)},${length}`;
  const end = (text: string): string[] => (forPatch && text && !text.endsWith("\n") ? [NO_NEWLINE] : []);
  return [`@@ -${range(removed)} +${range(added)} @@`, ...removed, ...end(old), ...added, ...end(proposed)];
}

function marked(mark: string, text: string): string[] {
  const lines = text === "" ? [] : text.replace(/\n$/, "").split("\n");
  return lines.map((line) => mark + line);
}
