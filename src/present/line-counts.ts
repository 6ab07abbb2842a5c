import { diffLines } from "diff";
import type { FileChange } from "../workspace/change-set";
import type { LineCounts } from "./request-parts";

/** Past this many changed lines in one file, counting would hold the editor up. */
const MAX_EDITS = 1000;

// Views are redrawn often.
const known = new WeakMap<FileChange, LineCounts | undefined>();

/** The sum over the files that have lines. Nothing where one has too many changes to count. */
export function lineCounts(files: readonly FileChange[]): LineCounts | undefined {
  let [added, removed] = [0, 0];
  for (const file of files) {
    if (file.isDescribed) continue;
    if (!known.has(file)) known.set(file, count(file));
    const counts = known.get(file);
    if (!counts) return undefined;
    added += counts.added;
    removed += counts.removed;
  }
  return { added, removed };
}

function count({ before = "", after = "" }: FileChange): LineCounts | undefined {
  const linesIn = (text: string): number => (text === "" ? 0 : text.replace(/\n$/, "").split("\n").length);
  if (before === "" || after === "") return { added: linesIn(after), removed: linesIn(before) };
  const parts = diffLines(before, after, { maxEditLength: MAX_EDITS });
  const sum = (side: keyof LineCounts): number => parts!.reduce((all, part) => all + (part[side] ? part.count : 0), 0);
  return parts && { added: sum("added"), removed: sum("removed") };
}

/** Such as "cart.js +1 −1". A count of 0 is left out. */
export function withCounts(text: string, counts: LineCounts | undefined): string {
  const { added = 0, removed = 0 } = counts ?? {};
  return [text, added > 0 && `+${added}`, removed > 0 && `−${removed}`].filter(Boolean).join(" ");
}
