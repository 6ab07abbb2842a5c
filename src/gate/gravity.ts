// The order in which files and reasons are shown, so that what is cut off or scrolled away matters least.
import { normalize } from "node:path";
import { isFile } from "../policy/effects";
import type { FileVerb, Reason } from "../policy/verdict";
import type { ChangeSet, FileChange } from "../workspace/change-set";

/** From the most to the least that is lost by it, each with the state that it leaves a file in. */
export const STATES = {
  deletes: "deleted",
  overwrites: "overwritten",
  edits: "edited",
  moves: "moved",
  creates: "new",
} as const;
type ChangeVerb = keyof typeof STATES;

const ORDER: readonly (FileVerb | undefined)[] = Object.keys(STATES) as ChangeVerb[];
export const LOSSES: readonly ChangeVerb[] = ["deletes", "overwrites"];

// Views are redrawn often, and a file may be large.
const verbs = new WeakMap<FileChange, ChangeVerb>();

export function verbOf(change: FileChange): ChangeVerb {
  const verb = verbs.get(change) ?? readVerb(change);
  verbs.set(change, verb);
  return verb;
}

function readVerb({ before, after, movedFrom }: FileChange): ChangeVerb {
  if (after === undefined) return "deletes";
  if (before === undefined) return "creates";
  // Only letters and digits count, so that formatting a file does not overwrite it.
  const linesOf = (text: string): string[] => text.replace(/[^\p{L}\p{N}\r\n]+/gu, "").match(/.+/g) ?? [];
  const [old, fresh] = [linesOf(before), new Set(linesOf(after))];
  if (old.length > 0 && old.filter((line) => fresh.has(line)).length < old.length / 2) return "overwrites";
  return movedFrom === undefined ? "edits" : "moves";
}

export function isLoss(verb: FileVerb | undefined): boolean {
  return LOSSES.some((loss) => loss === verb);
}

export function gravestFirst({ files }: ChangeSet): ChangeSet {
  return { files: files.toSorted((a, b) => ORDER.indexOf(verbOf(a)) - ORDER.indexOf(verbOf(b))) };
}

/** The files of a request that changes several; else none. */
export function filesOfSet({ changes }: { readonly changes?: ChangeSet }): readonly FileChange[] {
  return changes && changes.files.length > 1 ? changes.files : [];
}

/** Losses, then what asks for a cause of its own, then the rest. Only `changes` tell a move or an overwrite. */
export function gravestReasons(reasons: readonly Reason[], changes?: ChangeSet): Reason[] {
  const moved = new Set(changes?.files.map(({ movedFrom }) => movedFrom));
  const overwritten = new Set(filesOfSet({ changes }).map((file) => verbOf(file) === "overwrites" && file.path));
  const refined = reasons.map((reason): Reason => {
    const { effect, target } = reason;
    if (!isFile(effect) || effect.kind === "read" || target === undefined) return reason;
    const [verb, paths] =
      effect.kind === "delete" ? (["moves", moved] as const) : (["overwrites", overwritten] as const);
    const fits = [effect.path.spelled, effect.path.real].some((path) => paths.has(normalize(path)));
    return fits ? { ...reason, verb, action: `${verb} ${target}` } : reason;
  });
  const rank = ({ verb, routine }: Reason): number =>
    isLoss(verb) ? ORDER.indexOf(verb) : !routine ? 2 : verb === "edits" ? 3 : 4;
  return refined.sort((a, b) => rank(a) - rank(b));
}
