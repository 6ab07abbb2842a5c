import type { ChangeSet, FileChange } from "../workspace/change-set";
import { plural } from "../base/text";
import type { Reason } from "../policy/verdict";

const LOSSES = ["deleted", "overwritten"] as const;
/** From the most to the least that is lost by it. */
const STATES = [...LOSSES, "edited", "moved", "new"] as const;
type FileState = (typeof STATES)[number];

const VERBS = { deleted: "deletes", overwritten: "overwrites", edited: "edits", moved: "moves", new: "creates" };

// Views are redrawn often, and a file may be large.
const states = new WeakMap<FileChange, FileState>();

export function stateOf(change: FileChange): FileState {
  const state = states.get(change) ?? readState(change);
  states.set(change, state);
  return state;
}

export function isLoss(change: FileChange): boolean {
  return LOSSES.some((state) => state === stateOf(change));
}

function readState({ before, after, movedFrom }: FileChange): FileState {
  if (after === undefined) return "deleted";
  if (before === undefined) return "new";
  // Only letters and digits count, so that formatting a file does not overwrite it.
  const linesOf = (text: string): string[] => text.replace(/[^\p{L}\p{N}\r\n]+/gu, "").match(/.+/g) ?? [];
  const [old, fresh] = [linesOf(before), new Set(linesOf(after))];
  if (old.length > 0 && old.filter((line) => fresh.has(line)).length < old.length / 2) return "overwritten";
  return movedFrom === undefined ? "edited" : "moved";
}

/** The order in which every surface shows files, so that what is cut off or scrolled away matters least. */
export function gravestFirst({ files }: ChangeSet): ChangeSet {
  const rank = (change: FileChange): number => STATES.indexOf(stateOf(change));
  return { files: files.toSorted((a, b) => rank(a) - rank(b)) };
}

/** The files of a request that changes several; else none. */
export function filesOfSet({ changes }: { readonly changes?: ChangeSet }): readonly FileChange[] {
  return changes && changes.files.length > 1 ? changes.files : [];
}

/** Such as "deletes SECURITY.md". */
export function fileAction(change: FileChange, nameOf: (file: string) => string): string {
  const [state, name] = [stateOf(change), nameOf(change.path)];
  if (change.movedFrom === undefined) return `${VERBS[state]} ${name}`;
  const from = nameOf(change.movedFrom);
  return state === "moved" ? `moves ${from} to ${name}` : `${VERBS[state]} ${name} (moved from ${from})`;
}

/** Such as "SECURITY.md (deleted)", for a list. */
export function fileLabel(change: FileChange, nameOf: (file: string) => string, withState = true): string {
  const { path, movedFrom, note } = change;
  const state = withState && stateOf(change) !== "moved" && stateOf(change);
  const notes = [state, withState && movedFrom !== undefined && `moved from ${nameOf(movedFrom)}`, note].filter(
    Boolean,
  );
  return nameOf(path) + (notes.length > 0 ? ` (${notes.join(", ")})` : "");
}

/** Such as "5 files (2 deleted, 1 overwritten)". */
export function countOf(files: readonly FileChange[]): string {
  const losses = LOSSES.map((state) => ({ state, count: files.filter((change) => stateOf(change) === state).length }))
    .flatMap(({ state, count }) => (count > 0 ? `${count} ${state}` : []))
    .join(", ");
  return plural(files.length, "file") + (losses && ` (${losses})`);
}

/** The reasons that a list of a set's files does not already give. */
export function beyondFiles(reasons: readonly Reason[]): Reason[] {
  return reasons.filter(({ routine, effect }) => !routine || (effect.kind !== "write" && effect.kind !== "delete"));
}
