import { readdirSync } from "node:fs";
import path from "node:path";
import { messageOf } from "../../policy/errors";
import { plural } from "../../policy/text";
import type { Documents } from "../documents";
import { stateWith, withUnsavedText } from "../encoding";
import { type DiskState, MAX_FILE_BYTES, obstacleAbove, readEntry, sameContent, sameState } from "../file-state";
import { takeSnapshot } from "../snapshot";
import { checkWritable, type FileWrite } from "../writes";
import { byPath, isOfFolder } from "./history";
import { merge } from "./merge";
import { type Change, type RunStore, sameKept } from "./run-store";
import type { Plan, Step } from "./transaction";

/** What to do with files that were reported as conflicts. */
export interface Resolution {
  readonly overwrite?: readonly string[];
  readonly skip?: readonly string[];
}

export interface UndoPlan extends Plan {
  readonly conflicts: readonly string[];
  readonly missed: readonly string[];
}

/** Works out the writes that take `changes` back, as the call `call`. */
export async function planUndo(
  call: string,
  changes: readonly Change[],
  { overwrite = [], skip = [] }: Resolution,
  store: RunStore,
  documents: Documents,
): Promise<UndoPlan> {
  const writes = new Map<string, FileWrite>();
  const [steps, conflicts, missed]: [Step[], string[], string[]] = [[], [], []];
  const groups = byPath(changes);
  // A move is undone at both of its ends or at neither.
  const skipped = new Set(skip);
  for (const { gone, heirs } of soleCopies(changes)) {
    for (const heir of heirs) skipped.add(heir);
    const others = heirs.length > 1 ? ` and ${plural(heirs.length - 1, "other file")}` : "";
    missed.push(`Undo leaves ${heirs[0]}${others}, which may be all that is left of ${gone}.`);
  }
  for (const { path: to, movedFrom: from } of [...changes, ...changes.toReversed()]) {
    if (from !== undefined && (skipped.has(from) || skipped.has(to))) skipped.add(from).add(to);
  }
  // What is in a folder comes first: only then is it known whether the folder can go.
  for (const [file, own] of [...groups].sort(([a], [b]) => b.length - a.length)) {
    if (skipped.has(file)) continue;
    try {
      const obstacle = obstacleAbove(file);
      const isUndone = obstacle !== undefined && !skipped.has(obstacle) && groups.has(obstacle);
      if (obstacle && !isUndone) throw new Error(`${obstacle} is no longer a folder`);
      const disk = readEntry(file);
      const mayBeText = disk.kind === "file" && disk.bytes.length <= MAX_FILE_BYTES;
      const snapshot = mayBeText ? await takeSnapshot(file, "entry", documents) : undefined;
      const now = snapshot ? await withUnsavedText(snapshot, documents) : disk;
      const oldest = store.load(own[0]!.before);
      const after = overwrite.includes(file) ? oldest : await takenBack(now, own, store, documents);
      if (!after) {
        conflicts.push(file);
        continue;
      }
      const isLeft = (name: string): boolean => writes.get(path.join(file, name))?.after.kind !== "absent";
      if (disk.kind === "folder" && after.kind !== "folder" && readdirSync(file).some(isLeft)) {
        if (own.every(isOfFolder)) continue;
        throw new Error("it is now a folder with other files");
      }
      if (!sameState(now, after)) {
        // A file that the change itself left read-only is no sign that the user wants it left alone.
        const left = own.at(-1)!.after;
        const replaces =
          left.kind === "file" && disk.kind === "file" && left.mode === disk.mode && !((left.mode ?? 0) & 0o200);
        if (!replaces && disk.kind === "file" && after.kind === "file" && disk.mode === after.mode) checkWritable(file);
        const text = snapshot?.editor && after.kind === "file" ? await documents.decode(after.bytes, file) : undefined;
        const editor = text === undefined ? undefined : { path: file, text, base: snapshot?.text, unsaved: now };
        writes.set(file, { path: file, before: disk, after, editor, replaces });
      }
      steps.push({ call, path: file, before: now, after, reverts: own.map(({ id }) => id) });
    } catch (error) {
      missed.push(`${file} cannot be undone: ${messageOf(error).replace(/\.$/, "")}.`);
    }
  }
  return { writes: [...writes.values()], steps, conflicts: conflicts.sort(), missed };
}

/** What each call made that also removed a file of which there is no copy, as `mv` or `gzip` does with a large one. */
function soleCopies(changes: readonly Change[]): { gone: string; heirs: string[] }[] {
  const losses = changes.filter(({ before, after }) => before.kind === "lost" && after.kind === "absent");
  const made = changes.filter(
    ({ before, after }) => after.kind === "lost" || (before.kind === "absent" && after.kind === "file"),
  );
  return [...new Map(losses.map(({ call, path }) => [call, path]))]
    .map(([call, gone]) => ({ gone, heirs: made.filter((change) => change.call === call).map(({ path }) => path) }))
    .filter(({ heirs }) => heirs.length > 0);
}

/** `now` without the changes, and with all that others did; nothing where the two overlap. */
async function takenBack(
  now: DiskState,
  changes: readonly Change[],
  store: RunStore,
  documents: Documents,
): Promise<DiskState | undefined> {
  let state: DiskState | undefined = now;
  for (const change of joined(changes).reverse()) {
    if (!state || change.after.kind === "lost") return undefined;
    const [before, after] = [store.load(change.before), store.load(change.after)];
    if (state.kind === "file" && before.kind === "file" && after.kind === "file") {
      const mode: number | undefined = before.mode === after.mode ? state.mode : before.mode;
      const bytes = await mergedBytes(change.path, state, before, after, documents);
      state = bytes && { kind: "file", bytes, mode };
    } else if (sameContent(state, after)) state = before;
    else if (!sameContent(state, before) && !sameContent(before, after)) return undefined;
  }
  return state;
}

/** Changes with nothing between them, as one. */
function joined(changes: readonly Change[]): Change[] {
  const spans: Change[] = [];
  for (const change of changes) {
    const last = spans.at(-1);
    if (last && sameKept(last.after, change.before)) spans[spans.length - 1] = { ...last, after: change.after };
    else spans.push(change);
  }
  return spans;
}

type File = Extract<DiskState, { kind: "file" }>;

async function mergedBytes(
  file: string,
  now: File,
  before: File,
  after: File,
  documents: Documents,
): Promise<Uint8Array | undefined> {
  if (sameContent(now, after)) return before.bytes;
  if (sameContent(now, before) || sameContent(before, after)) return now.bytes;
  try {
    const decode = ({ bytes }: File): Promise<string> => documents.decode(bytes, file);
    const [base, savedText, old] = await Promise.all([decode(after), decode(now), decode(before)]);
    const text = merge(base, savedText, old);
    if (text === undefined) return undefined;
    const like = { path: file, real: file, reach: "entry", savedText, text, editor: undefined } as const;
    // Throws if decoding lost characters of the old version.
    await stateWith({ ...like, state: before, savedText: old }, old, documents);
    return ((await stateWith({ ...like, state: now }, text, documents)) as File).bytes;
  } catch {
    // Bytes that are not text cannot be merged.
    return undefined;
  }
}
