import { isBelow } from "../file-state";
import type { Change, Entry } from "./run-store";

/** One call, one file by its real path, or, with neither, the whole run. */
export interface Scope {
  readonly call?: string;
  readonly path?: string;
}

export interface Undo {
  readonly id: string;
  readonly paths: readonly string[];
  /** It took an undo back, so the run's changes are there again. */
  readonly isRedo: boolean;
}

/** Oldest first. */
export function undosIn(entries: readonly Entry[]): Undo[] {
  const ofUndos = new Set<string>();
  return entries.flatMap(({ id, changes }) => {
    if (!changes.some(({ reverts }) => reverts)) return [];
    const isRedo = changes.some(({ reverts }) => reverts?.some((reverted) => ofUndos.has(reverted)));
    if (!isRedo) for (const change of changes) ofUndos.add(change.id);
    const files = changes.filter((change) => !isOfFolder(change));
    return { id, paths: (files.length > 0 ? files : changes).map(({ path }) => path), isRedo };
  });
}

/** The changes that no undo has taken back, oldest first. An undo that was itself undone counts for nothing. */
function standing(entries: readonly Entry[]): Change[] {
  const reverted = new Set<string>();
  const newestFirst = entries.flatMap(({ changes }) => changes).reverse();
  return newestFirst
    .filter((change) => {
      if (reverted.has(change.id)) return false;
      for (const id of change.reverts ?? []) reverted.add(id);
      return true;
    })
    .reverse();
}

export function isOfFolder({ before, after }: Pick<Change, "before" | "after">): boolean {
  return [before, after].every(({ kind }) => kind === "folder" || kind === "absent");
}

/** What is left to undo in a scope. A file brings along its other names in a move, and the folders made for it. */
export function changesIn(entries: readonly Entry[], { call, path }: Scope): Change[] {
  const changes = standing(entries).filter((change) => (call === undefined ? !change.reverts : change.call === call));
  if (path === undefined) return call === undefined ? changes : [...leftFoldersAbove(changes, entries), ...changes];
  const names = new Set([path]);
  for (const name of names) {
    for (const { path: to, movedFrom: from } of changes) {
      if (from !== undefined && (from === name || to === name)) names.add(from).add(to);
    }
  }
  const holdsOne = (change: Change): boolean => [...names].some((name) => isBelow(name, change.path));
  return changes.filter((change) => names.has(change.path) || (isOfFolder(change) && holdsOne(change)));
}

/** Folders that were made for a call that is undone, and that stayed for the sake of these changes. */
function leftFoldersAbove(changes: readonly Change[], entries: readonly Entry[]): Change[] {
  const listed = new Set([...undoableCalls(entries), changes[0]?.call]);
  const created = changes.filter(({ before, reverts }) => before.kind === "absent" && !reverts);
  return changesIn(entries, {}).filter(
    ({ call, path, before, after }) =>
      !listed.has(call) &&
      before.kind === "absent" &&
      after.kind === "folder" &&
      created.some((change) => isBelow(change.path, path)),
  );
}

/** A call whose files are undone does not stay listed for a folder that still holds other files. */
export function undoableCalls(entries: readonly Entry[]): string[] {
  const ofFiles = entries.flatMap(({ changes }) => changes.filter((change) => !isOfFolder(change)));
  const changedFiles = new Set(ofFiles.map(({ call }) => call));
  const left = changesIn(entries, {}).filter((change) => !isOfFolder(change) || !changedFiles.has(change.call));
  return [...new Set(left.map(({ call }) => call))];
}

export function gapsIn(entries: readonly Entry[], { call, path }: Scope): string[] {
  const gaps = path === undefined ? entries.flatMap((entry) => entry.gaps ?? []) : [];
  return [...new Set(gaps.filter((gap) => call === undefined || gap.call === call).map(({ text }) => text))];
}

export function byPath(changes: readonly Change[]): Map<string, Change[]> {
  const groups = new Map<string, Change[]>();
  for (const change of changes) {
    if (!groups.get(change.path)?.push(change)) groups.set(change.path, [change]);
  }
  return groups;
}
