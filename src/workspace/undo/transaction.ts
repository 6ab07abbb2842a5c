import { randomUUID } from "node:crypto";
import { appendFileSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { hasCode, messageOf } from "../../base/errors";
import { writeFailure, writing } from "../../store/write-failures";
import { checkNoOtherUnsaved, type Documents } from "../documents";
import { foldersAbove, statsOf } from "../../base/files";
import {
  ABSENT,
  type DiskState,
  isRegularFile,
  obstacleAbove,
  readDiskState,
  sameContent,
  sameState,
} from "../file-state";
import { applies, recoverAbandoned } from "../needs-recovery";
import { staleError } from "../staleness";
import { applyToDisk, checkWritable, type FileWrite, temporaryFor } from "../writes";
import { declareIntent } from "./intent-file";
import type { Kept } from "./blobs";
import { type Change, parseLine, RunStore, VERSION } from "./run-store";

/** What one call did to one path. A write may be the sum of several. */
export interface Step extends Omit<Change, "id" | "before" | "after"> {
  readonly before: DiskState;
  readonly after: DiskState;
}

export interface Plan {
  readonly writes: readonly FileWrite[];
  readonly steps: readonly Step[];
}

/** Stored before the first write. After it, the file gets a line break as each write starts. */
interface Intent {
  readonly id: string;
  readonly run: string;
  readonly writes: { readonly path: string; readonly before: Kept; after: Kept; readonly movedFrom?: string }[];
}

/** Makes all the writes or none. The line in the run's log is what commits them. */
export async function transact(
  plan: Plan,
  store: RunStore,
  documents: Documents,
  beforeWriting = (): void => undefined,
): Promise<Change[]> {
  const { writes, steps } = withFolders(plan);
  if (writes.length === 0) beforeWriting();
  if (writes.length + steps.length === 0) return [];
  const newFolders = new Set(writes.filter(({ after }) => after.kind === "folder").map((write) => write.path));
  for (const write of writes) check(write, documents, newFolders);
  const id = randomUUID();
  const intent: Intent = {
    id,
    run: store.run,
    writes: writes.map(({ path, before, after, editor, movedFrom }) => {
      return { path, before: store.blobs.keep(editor?.unsaved ?? before), after: store.blobs.keep(after), movedFrom };
    }),
  };
  const file = await declareIntent(store.folder, id, JSON.stringify({ version: VERSION, ...intent }));
  const results = new Map<string, Kept>();
  const moved = new Set<string | undefined>();
  let started = 0;
  let changes: Change[];
  try {
    for (const write of writes) {
      if (!moved.has(write.path) || statsOf(write.path)) check(write, documents);
      if (started === 0) beforeWriting();
      writing(file, () => appendFileSync(file, "\n"));
      const record = intent.writes[started++]!;
      if (write.editor) await documents.saveUnsaved(write.editor.path, write.editor.text, write.editor.base);
      else {
        await applyToDisk(write, id).catch((error: unknown) => {
          throw writeFailure(write.movedFrom ? `${write.movedFrom} or ${write.path}` : write.path, error);
        });
      }
      moved.add(write.movedFrom);
      // An editor may format what it saves.
      record.after = store.blobs.keep(write.editor ? readDiskState(write.path) : write.after);
      results.set(write.path, record.after);
    }
    const lastSteps = new Map(steps.map((step) => [step.path, step]));
    changes = steps.map((step, index) => {
      const result = lastSteps.get(step.path) === step ? results.get(step.path) : undefined;
      const [before, after] = [store.blobs.keep(step.before), result ?? store.blobs.keep(step.after)];
      return { ...step, id: `${id}.${index}`, before, after };
    });
    store.append({ id, changes });
  } catch (cause) {
    await rollBack(intent, started, store).catch((error: unknown) => {
      // As old as this, it counts as abandoned, and the next recovery tries again.
      utimesSync(file, 0, 0);
      throw new Error(`${messageOf(cause)}\nSome files could not be put back yet: ${messageOf(error)}`, { cause });
    });
    rmSync(file);
    throw cause;
  }
  rmSync(file);
  return changes;
}

/** `newFolders` are yet to be made, perhaps in the place of a file or link. */
function check(write: FileWrite, documents: Documents, newFolders?: ReadonlySet<string>): void {
  const { path: file, before, after, replaces } = write;
  checkNoOtherUnsaved(file, documents);
  // A link in the place of a folder would steer the write elsewhere.
  const obstacle = obstacleAbove(file);
  if (obstacle !== undefined && !newFolders?.has(obstacle)) throw staleError(obstacle);
  if (!sameContent(before, obstacle === undefined ? readDiskState(file) : ABSENT)) throw staleError(file);
  if (replaces) return;
  if (isRegularFile(before) && isRegularFile(after) && before.mode === (after.mode ?? before.mode)) {
    checkWritable(file);
  }
}

/** Adds the missing folders, and orders the writes so that each is possible. */
function withFolders(plan: Plan): Plan {
  const writes = new Map(plan.writes.map((write) => [write.path, write]));
  const steps: Step[] = [];
  const firstSteps = new Map(plan.steps.toReversed().map((step) => [step.path, step]));
  for (const { path: file, after } of plan.writes) {
    if (after.kind === "absent") continue;
    for (const folder of foldersAbove(file)) {
      if (writes.has(folder) || statsOf(folder)) break;
      const write = { path: folder, before: ABSENT, after: { kind: "folder" } } as const;
      const cause = firstSteps.get(file);
      writes.set(folder, write);
      if (cause) steps.push({ ...write, call: cause.call, reverts: cause.reverts && [] });
    }
  }
  const all = [...writes.values()];
  const emptied = new Set(
    all.filter(({ before, after }) => before.kind === "folder" && after.kind !== "folder").map((write) => write.path),
  );
  const rank = ({ path: file, after, editor }: FileWrite): number => {
    // An editor's save is the hardest to take back, so it comes last.
    if (editor) return Number.MAX_SAFE_INTEGER;
    if (after.kind !== "absent") return file.length;
    return [file, ...foldersAbove(file)].some((name) => emptied.has(name)) ? -file.length : 2 ** 32;
  };
  const ranks = new Map(all.map((write) => [write, rank(write)]));
  return { writes: all.sort((a, b) => ranks.get(a)! - ranks.get(b)!), steps: [...steps, ...plan.steps] };
}

/** Takes back the writes that were started, but for files that someone has changed since. Can be run again. */
async function rollBack({ id, writes }: Intent, started: number, store: RunStore): Promise<void> {
  const begun = writes.slice(0, started);
  const moved = new Set(begun.map(({ movedFrom }) => movedFrom));
  const touched = writes.filter((write, index) => index < started || moved.has(write.path));
  for (const write of touched.reverse()) {
    if (obstacleAbove(write.path) !== undefined) continue;
    const temporary = temporaryFor(write.path, id);
    if (statsOf(temporary)) rmSync(temporary);
    const [before, after] = [store.blobs.load(write.before), store.blobs.load(write.after)];
    const now = readDiskState(write.path);
    const ours = sameContent(now, after) || (write === begun.at(-1) && isHalfWritten(now, before, after));
    if (!ours || sameState(now, before)) continue;
    await applyToDisk({ path: write.path, before: now, after: before }, id).catch((error: unknown) => {
      if (!hasCode(error, "ENOTEMPTY")) throw error;
    });
  }
}

/** Whether a write that was cut off leaves this: the start of the new bytes, then the rest of the old ones. */
function isHalfWritten(now: DiskState, before: DiskState, after: DiskState): boolean {
  if (now.kind === "absent") return !isRegularFile(before) || !isRegularFile(after);
  // Large files are not compared byte by byte.
  if (after.kind === "large") return isRegularFile(now);
  if (now.kind !== "file" || after.kind !== "file") return false;
  const differs = now.bytes.findIndex((byte, index) => byte !== after.bytes[index]);
  const done = differs < 0 ? now.bytes.length : differs;
  const rest = before.kind === "file" ? before.bytes.subarray(done) : new Uint8Array();
  return Buffer.compare(now.bytes.subarray(done), rest) === 0;
}

/** Rolls back each apply that a dead process left half done. */
export function recoverApplies(folder: string): Promise<void> {
  return recoverAbandoned(applies(folder), "A change that was cut off could not be rolled back", async (file) => {
    const [line = "", ...started] = readFileSync(file, "utf8").split("\n");
    const intent = parseLine<Intent>(line, file);
    const store = new RunStore(folder, intent?.run ?? "");
    if (intent && !store.entries().some(({ id }) => id === intent.id)) await rollBack(intent, started.length, store);
  });
}
