import { diffArrays } from "diff";

const DIFF_TIMEOUT_MS = 2000;

/** Lines `start` to `end` of the base become `lines`. */
interface Hunk {
  readonly start: number;
  end: number;
  lines: readonly string[];
}

function hunksOf(base: string[], changed: string[]): Hunk[] | undefined {
  const parts = diffArrays(base, changed, { timeout: DIFF_TIMEOUT_MS });
  const hunks: Hunk[] = [];
  let at = 0;
  for (const { added, removed, value } of parts ?? []) {
    if ((added || removed) && hunks.at(-1)?.end !== at) hunks.push({ start: at, end: at, lines: [] });
    if (added) hunks.at(-1)!.lines = value;
    else at += value.length;
    if (removed) hunks.at(-1)!.end = at;
  }
  return parts && hunks;
}

/** Both sets of changes to `base`, or nothing where they overlap. */
export function merge(base: string, one: string, other: string): string | undefined {
  const linesOf = (text: string): string[] => text.split(/(?<=\n)/);
  const lines = linesOf(base);
  const [ours, theirs] = [hunksOf(lines, linesOf(one)), hunksOf(lines, linesOf(other))];
  if (!ours || !theirs) return undefined;
  let result = "";
  let last: Hunk | undefined;
  for (const hunk of [...ours, ...theirs].sort((a, b) => a.start - b.start || a.end - b.end)) {
    if (last && JSON.stringify(last) === JSON.stringify(hunk)) continue;
    // Two insertions at one place have no right order.
    if (last && (hunk.start < last.end || hunk.end === last.start)) return undefined;
    if (last?.end === hunk.start && last.lines.at(-1)?.endsWith("\n") === false) return undefined;
    result += lines.slice(last?.end ?? 0, hunk.start).join("") + hunk.lines.join("");
    last = hunk;
  }
  return result + lines.slice(last?.end ?? 0).join("");
}
