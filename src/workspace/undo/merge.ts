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

/** What the conflict markers call the two sides. */
export type Labels = readonly [one: string, other: string];

/** Both sets of changes to `base`. Where they overlap it gives nothing or, with `labels`, both between markers. */
export function merge(base: string, one: string, other: string, labels?: Labels): string | undefined {
  const linesOf = (text: string): string[] => text.split(/(?<=\n)/);
  const lines = linesOf(base);
  const [ours, theirs] = [hunksOf(lines, linesOf(one)), hunksOf(lines, linesOf(other))];
  if (!ours || !theirs) return undefined;
  const withHunks = (hunks: readonly Hunk[], start: number, end: number): string =>
    hunks
      .map((hunk, at) => lines.slice(hunks[at - 1]?.end ?? start, hunk.start).join("") + hunk.lines.join(""))
      .join("") + lines.slice(hunks.at(-1)?.end ?? start, end).join("");
  const eol = /\r?\n/.exec(one)?.[0] ?? "\n";
  const isOurs = new Set(ours);
  const merged: Hunk[] = [];
  for (const { start, end, hunks } of overlapping([...ours, ...theirs])) {
    const sides = [true, false].map((side) => hunks.filter((hunk) => isOurs.has(hunk) === side));
    const texts = sides.filter((side) => side.length > 0).map((side) => withHunks(side, start, end));
    if (new Set(texts).size === 1) merged.push({ start, end, lines: [texts[0]!] });
    else if (!labels) return undefined;
    else {
      const [first, second] = texts.map((text) => text.replace(/[^\n]$/, `$&${eol}`));
      const marked = [`<<<<<<< ${labels[0]}`, `${first}=======`, `${second}>>>>>>> ${labels[1]}`, ""];
      merged.push({ start, end, lines: [marked.join(eol)] });
    }
  }
  return withHunks(merged, 0, lines.length);
}

/** Runs of hunks that cannot be applied apart from each other. */
function overlapping(hunks: Hunk[]): { start: number; end: number; hunks: Hunk[] }[] {
  const groups: ReturnType<typeof overlapping> = [];
  for (const hunk of hunks.sort((a, b) => a.start - b.start || a.end - b.end)) {
    const group = groups.at(-1);
    const last = group?.hunks.at(-1);
    // Two insertions at one place have no right order, and nothing can follow a line that has no end.
    const isUnended = last?.end === hunk.start && last.lines.at(-1)?.endsWith("\n") === false;
    if (group && (hunk.start < group.end || hunk.end === last!.start || isUnended)) {
      group.hunks.push(hunk);
      group.end = Math.max(group.end, hunk.end);
    } else groups.push({ start: hunk.start, end: hunk.end, hunks: [hunk] });
  }
  return groups;
}
