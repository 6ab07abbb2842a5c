import { appendFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { orUndefined } from "../../base/errors";
import { statsOf } from "../../base/files";
import { readEntry } from "../file-state";
import { watches } from "../needs-recovery";
import { Blobs, type Kept } from "./blobs";
import { parseLine, VERSION } from "./run-store";

const NOTES = "others.jsonl";

/** What someone else made of a file while a command ran: the person in the editor, another call or another run. */
export interface OthersChange {
  readonly path: string;
  readonly before?: Kept;
  /** When the file was seen as `before`. */
  readonly since: number;
  /** Left out while the change is still under way. */
  readonly after?: Kept;
  /** Where a journal has this change. */
  readonly id?: string;
}

/** Tells each command that is running, in any process, that these changes are not its own. */
export function tellWatches(
  storeFolder: string,
  changes: readonly OthersChange[],
  blobs: Blobs,
  except?: string,
): void {
  for (const watch of watches(storeFolder).filter((each) => each !== except)) {
    note(watch, (own) => {
      for (const { before, after } of changes) for (const kept of [before, after]) own.adoptFrom(blobs, kept);
      return changes;
    });
  }
}

/** Call it before the person saves, creates, renames or deletes these paths, and again afterwards. */
export function notePersonsEdit(storeFolder: string, paths: readonly string[], side: "before" | "after"): void {
  const since = Date.now();
  for (const watch of watches(storeFolder)) {
    note(watch, (blobs) => [...statesOf(paths, blobs)].map(([file, state]) => ({ path: file, since, [side]: state })));
  }
}

export function othersChangesIn(watch: string): { changes: OthersChange[]; blobs: Blobs } {
  const file = path.join(watch, NOTES);
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n") : [];
  const changes = lines.flatMap((line) => parseLine<{ changes: OthersChange[] }>(line, file)?.changes ?? []);
  return { changes, blobs: blobsOf(watch) };
}

function blobsOf(watch: string): Blobs {
  return new Blobs(path.join(watch, "others"));
}

function note(watch: string, changesWith: (blobs: Blobs) => readonly OthersChange[]): void {
  // Where this fails, the command has just ended, or undo lists the file as one that someone else may have changed.
  orUndefined(() => {
    const line = JSON.stringify({ version: VERSION, changes: changesWith(blobsOf(watch)) });
    appendFileSync(path.join(watch, NOTES), `\n${line}\n`, { mode: 0o600 });
  });
}

function statesOf(paths: readonly string[], blobs: Blobs): Map<string, Kept> {
  const states = new Map<string, Kept>();
  const queue = new Set(paths);
  for (const file of queue) {
    const stats = statsOf(file);
    if (stats?.isDirectory()) for (const name of readdirSync(file)) queue.add(path.join(file, name));
    else if (stats && !stats.isFile() && !stats.isSymbolicLink()) continue;
    states.set(file, blobs.keep(readEntry(file)));
  }
  return states;
}
