import { readdirSync } from "node:fs";
import path from "node:path";
import { messageOf } from "../../base/errors";
import { plural } from "../../base/text";
import type { Documents } from "../documents";
import { stateWith, withUnsavedText } from "../encoding";
import {
  contentHash,
  type DiskState,
  isRegularFile,
  obstacleAbove,
  readEntry,
  sameContent,
  sameState,
} from "../file-state";
import { takeSnapshot } from "../snapshot";
import { checkWritable, type FileWrite } from "../writes";
import { type Blobs, type Kept, sameKept } from "./blobs";
import { byPath, isOfFolder } from "./history";
import { merge } from "./merge";
import type { Change } from "./run-store";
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

/** Works out the writes that take `changes` back, as the call `call`. `standing` is all that the run has left. */
export async function planUndo(
  call: string,
  changes: readonly Change[],
  standing: readonly Change[],
  { overwrite = [], skip = [] }: Resolution,
  blobs: Blobs,
  documents: Documents,
): Promise<UndoPlan> {
  const writes = new Map<string, FileWrite>();
  const [steps, conflicts, missed]: [Step[], string[], string[]] = [[], [], []];
  const groups = byPath(changes);
  // A move is undone at both of its ends or at neither.
  const [skipped, forced] = [new Set(skip), new Set(overwrite)];
  const { gone, made } = soleCopies(standing);
  const remnants = changes.filter(({ id }) => made.has(id)).map((change) => change.path);
  if (remnants.length > 0) {
    for (const remnant of remnants) skipped.add(remnant);
    const others = remnants.length > 1 ? ` and ${plural(remnants.length - 1, "other file")}` : "";
    missed.push(`Undo leaves ${remnants[0]}${others}, which may be all that is left of ${gone}.`);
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
      const snapshot = disk.kind === "file" ? await takeSnapshot(file, "entry", documents) : undefined;
      const now = snapshot ? await withUnsavedText(snapshot, documents) : disk;
      const oldest = blobs.load(own[0]!.before);
      let after = forced.has(file) ? oldest : await takenBack(now, own, blobs, documents);
      if (!after) {
        conflicts.push(file);
        continue;
      }
      // Nothing could be put back into a read-only folder.
      if (after.kind === "folder" && disk.kind !== "folder" && after.mode !== undefined)
        after = { ...after, mode: after.mode | 0o700 };
      const isLeft = (name: string): boolean => writes.get(path.join(file, name))?.after.kind !== "absent";
      if (disk.kind === "folder" && after.kind !== "folder" && readdirSync(file).some(isLeft)) {
        if (own.every(isOfFolder)) continue;
        throw new Error("it is now a folder with other files");
      }
      if (!sameState(now, after)) {
        // A file that the change itself left read-only is no sign that the user wants it left alone.
        const left = own.at(-1)!.after;
        const replaces =
          left.kind === "file" && isRegularFile(disk) && left.mode === disk.mode && !((left.mode ?? 0) & 0o200);
        if (!replaces && isRegularFile(disk) && isRegularFile(after) && disk.mode === after.mode) checkWritable(file);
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

/** What commands made before or while they removed a file of which there is no copy, as `gzip` does with a huge one. */
function soleCopies(changes: readonly Change[]): { gone?: string; made: Set<string> } {
  const loss = changes.findLast(({ before }) => before.kind === "lost");
  if (!loss) return { made: new Set() };
  const earlier = changes.slice(0, changes.findLastIndex(({ call }) => call === loss.call) + 1);
  const remnants = earlier
    .filter(({ call, named }) => call === loss.call || named !== undefined)
    .filter(({ before, after }) => before.kind === "absent" && (after.kind === "file" || after.kind === "lost"));
  return { gone: loss.path, made: new Set(remnants.map(({ id }) => id)) };
}

/** `now` without the changes, and with all that others did; nothing where the two overlap. */
async function takenBack(
  now: DiskState,
  changes: readonly Change[],
  blobs: Blobs,
  documents: Documents,
): Promise<DiskState | undefined> {
  let state: DiskState | undefined = now;
  for (const change of joined(changes).reverse()) {
    if (!state) return undefined;
    const before = blobs.load(change.before);
    const { after } = change;
    if (isRegularFile(state) && isRegularFile(before) && after.kind === "file") {
      const mode: number | undefined = before.mode === after.mode ? state.mode : before.mode;
      let content: DiskState | undefined = state;
      if (holds(state, after)) content = before;
      else if (!sameContent(state, before) && !holds(before, after)) {
        content = await merged(change.path, state, before, () => blobs.load(after), documents);
      }
      state = content && isRegularFile(content) ? { ...content, mode } : undefined;
    } else if (holds(state, after)) state = before;
    else if (!sameContent(state, before) && !holds(before, after)) return undefined;
  }
  return state;
}

/** The journal may have only the hash of what a command left. */
function holds(state: DiskState, kept: Kept): boolean {
  if (kept.kind === "lost" || kept.kind === "ref") return false;
  if (kept.kind !== "file") return sameContent(state, kept);
  return isRegularFile(state) && kept.hash === contentHash(state);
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

async function merged(
  file: string,
  now: DiskState,
  before: DiskState,
  loadAfter: () => DiskState,
  documents: Documents,
): Promise<DiskState | undefined> {
  try {
    const after = loadAfter();
    if (now.kind !== "file" || before.kind !== "file" || after.kind !== "file") return undefined;
    const decode = ({ bytes }: File): Promise<string> => documents.decode(bytes, file);
    const [base, savedText, old] = await Promise.all([decode(after), decode(now), decode(before)]);
    const text = merge(base, savedText, old);
    if (text === undefined) return undefined;
    // Throws if decoding lost characters of the old version.
    await stateWith({ path: file, state: before, savedText: old }, old, documents);
    return await stateWith({ path: file, state: now, savedText }, text, documents);
  } catch {
    // Bytes that are not text cannot be merged, nor can a version of which there is no copy.
    return undefined;
  }
}
