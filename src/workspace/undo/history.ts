import { foldersAbove, isBelow } from "../../base/files";
import type { Change, JournalEntry } from "./run-store";

/** One call, one file by its real path, or, with neither, the whole run. */
export interface Scope {
  readonly call?: string;
  /** Narrows the whole run to these calls. */
  readonly calls?: readonly string[];
  readonly path?: string;
}

export interface Undo {
  readonly id: string;
  /** What it changed. Output and installed packages, which lie deep or are git-ignored, come last. */
  readonly paths: readonly string[];
  /** It took an undo back, so the run's changes are there again. */
  readonly isRedo: boolean;
  readonly call: string;
  readonly at: number;
}

/** Oldest first. */
export function undosIn(entries: readonly JournalEntry[]): Undo[] {
  const ofUndos = new Set<string>();
  return entries.flatMap(({ id, changes, at = 0 }) => {
    if (!changes.some(({ reverts }) => reverts)) return [];
    const isRedo = changes.some(({ reverts }) => reverts?.some((reverted) => ofUndos.has(reverted)));
    if (!isRedo) for (const change of changes) ofUndos.add(change.id);
    return {
      id,
      paths: pathsOf(changes.filter((change) => !staysAsItWas(change)).sort(nearestFirst)),
      isRedo,
      call: changes[0]!.call,
      at,
    };
  });
}

/** Undo records a new branch or stash entry, which it leaves alone, as unchanged. */
function staysAsItWas({ before, after }: Change): boolean {
  return before.kind === "ref" && after.kind === "ref" && before.commit === after.commit;
}

function nearestFirst(a: Change, b: Change): number {
  const depth = ({ path }: Change): number => path.split(/[\\/]/).length;
  return Number(a.ignored ?? false) - Number(b.ignored ?? false) || depth(a) - depth(b);
}

/** The changes that no undo has taken back, oldest first. An undo that was itself undone counts for nothing. */
function standing(entries: readonly JournalEntry[]): Change[] {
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

/** The newest undo that was not taken back. */
export function lastUndoIn(entries: readonly JournalEntry[]): Undo | undefined {
  const left = new Set(unfinished(standing(entries), entries));
  return undosIn(entries).findLast(({ call, isRedo }) => !isRedo && left.has(call));
}

export function isOfFolder({ before, after }: Pick<Change, "before" | "after">): boolean {
  return [before, after].every(({ kind }) => kind === "folder" || kind === "absent");
}

/** Those of the files; of the folders only where no file changed. */
export function pathsOf(changes: readonly Change[]): string[] {
  const files = changes.filter((change) => !isOfFolder(change));
  return (files.length > 0 ? files : changes).map(({ path }) => path);
}

/**
 * What is left to undo in a scope. A file brings along its other names in a move, the folders made for it, and a
 * stash entry that its content may have come from.
 */
export function changesIn(entries: readonly JournalEntry[], scope: Scope): Change[] {
  const { call, path } = scope;
  const changes = standing(entries).filter(
    (change) => isIn(scope, change.call) && (call !== undefined || !change.reverts),
  );
  if (path === undefined)
    return (call ?? scope.calls) === undefined ? changes : [...leftFoldersAbove(changes, entries), ...changes];
  const names = new Set([path]);
  for (const name of names) {
    for (const { path: to, movedFrom: from } of changes) {
      if (from !== undefined && (from === name || to === name)) names.add(from).add(to);
    }
  }
  const holdsOne = (change: Change): boolean => [...names].some((name) => isBelow(name, change.path));
  const calls = new Set(changes.filter((change) => names.has(change.path)).map((change) => change.call));
  const isSource = ({ call: own, before }: Change): boolean =>
    before.kind === "ref" && before.branch === undefined && calls.has(own);
  return changes.filter(
    (change) => names.has(change.path) || isSource(change) || (isOfFolder(change) && holdsOne(change)),
  );
}

function isIn({ call, calls }: Scope, id: string): boolean {
  return call === undefined ? (calls?.includes(id) ?? true) : id === call;
}

/** Folders that were made for a call that is undone, and that stayed for the sake of these changes. */
function leftFoldersAbove(changes: readonly Change[], entries: readonly JournalEntry[]): Change[] {
  const listed = new Set([...undoableCalls(entries), changes[0]?.call]);
  const created = changes.filter(({ before, reverts }) => before.kind === "absent" && !reverts);
  const above = new Set(created.flatMap(({ path }) => foldersAbove(path)));
  return changesIn(entries, {}).filter(
    ({ call, path, before, after }) =>
      !listed.has(call) && before.kind === "absent" && after.kind === "folder" && above.has(path),
  );
}

export function undoableCalls(entries: readonly JournalEntry[]): string[] {
  return unfinished(changesIn(entries, {}), entries);
}

/** The calls of these changes. One whose files are undone does not stay listed for a folder that holds other files. */
function unfinished(changes: readonly Change[], entries: readonly JournalEntry[]): string[] {
  const ofFiles = entries.flatMap((entry) => entry.changes.filter((change) => !isOfFolder(change)));
  const changedFiles = new Set(ofFiles.map(({ call }) => call));
  const left = changes.filter((change) => !isOfFolder(change) || !changedFiles.has(change.call));
  return [...new Set(left.map(({ call }) => call))];
}

export function gapsIn(entries: readonly JournalEntry[], scope: Scope): { missed: string[]; notes: string[] } {
  const gaps = scope.path === undefined ? entries.flatMap((entry) => entry.gaps ?? []) : [];
  const inScope = gaps.filter((gap) => isIn(scope, gap.call));
  const textsOf = (areNotes: boolean): string[] => [
    ...new Set(inScope.filter(({ isNote = false }) => isNote === areNotes).map(({ text }) => text)),
  ];
  return { missed: textsOf(false), notes: textsOf(true) };
}

/** Each file's changes, in the order in which they happened. */
export function byPath(changes: readonly Change[]): Map<string, Change[]> {
  const groups = new Map<string, Change[]>();
  for (const change of changes) {
    const group = groups.get(change.path) ?? [];
    const later = change.precedes === undefined ? -1 : group.findIndex(({ id }) => id === change.precedes);
    groups.set(change.path, group);
    group.splice(later < 0 ? group.length : later, 0, change);
  }
  return groups;
}
