import { appendFileSync, mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { applies, pathsIn } from "../needs-recovery";
import { stampOf, statsOf } from "../../base/files";
import { orUndefined } from "../../base/errors";
import { writing } from "../../store/write-failures";
import { hashOf } from "../file-state";
import { Blobs, type Kept } from "./blobs";

export const VERSION = 1;

export interface Change {
  readonly id: string;
  readonly call: string;
  readonly path: string;
  readonly before: Kept;
  readonly after: Kept;
  readonly movedFrom?: string;
  /** Set where this is an undo: the changes that it took back. */
  readonly reverts?: readonly string[];
  /** Set for a command. A file that it did not name may as well have been changed by someone else while it ran. */
  readonly named?: boolean;
  /** Git ignores the file. */
  readonly ignored?: boolean;
  /** A change to the same file that happened later, though it was recorded earlier. */
  readonly precedes?: string;
}

/** What a command may have changed besides, worded for the user. */
export interface Gap {
  readonly call: string;
  readonly text: string;
  /** Nothing is known to be lost. */
  readonly isNote?: boolean;
}

/** One line of the journal. A later line with the same id takes its place. */
export interface JournalEntry {
  readonly id: string;
  readonly changes: readonly Change[];
  readonly gaps?: readonly Gap[];
  /** When it was written, in milliseconds since 1970. */
  readonly at?: number;
}

function runsFolder(folder: string): string {
  return path.join(folder, "undo");
}

/** The JSON of one line, or nothing if the line is torn. Throws for a format that is not ours. */
export function parseLine<Data>(line: string, file: string): Data | undefined {
  const data = orUndefined(() => JSON.parse(line) as Data & { version?: unknown });
  if (data === undefined) return undefined;
  if (typeof data?.version !== "number") throw damaged(file);
  if (data.version !== VERSION) throw new Error(`${file} has format ${data.version}; update Assent.`);
  return data;
}

function damaged(file: string): Error {
  return new Error(`${file} cannot be read: a line is not what Assent wrote.`);
}

function isChange(change: Partial<Change> | null): boolean {
  return [change?.path, change?.before?.kind, change?.after?.kind].every((text) => typeof text === "string");
}

/** One run's folder: an append-only log, and each version of a file under its hash. */
export class RunStore {
  readonly path: string;
  readonly blobs: Blobs;
  private readonly log: string;
  private read: { readonly stamp: string; readonly entries: readonly JournalEntry[] } | undefined;

  constructor(
    readonly folder: string,
    readonly run: string,
  ) {
    this.path = path.join(runsFolder(folder), /^[\w-]{1,80}$/.test(run) ? run : hashOf(run));
    this.blobs = new Blobs(this.path);
    this.log = path.join(this.path, "journal.jsonl");
  }

  entries(): readonly JournalEntry[] {
    const stats = statSync(this.log, { throwIfNoEntry: false });
    if (!stats) return [];
    if (this.read?.stamp === stampOf(stats)) return this.read.entries;
    const lines = readFileSync(this.log, "utf8").split("\n");
    const entries = new Map<string, JournalEntry>();
    for (const entry of lines.filter(Boolean).map((line) => parseLine<JournalEntry>(line, this.log) ?? this.damage())) {
      if (!Array.isArray(entry.changes) || !entry.changes.every(isChange)) throw damaged(this.log);
      entries.delete(entry.id);
      entries.set(entry.id, entry);
    }
    this.read = { stamp: stampOf(stats), entries: [...entries.values()] };
    return this.read.entries;
  }

  append(entry: JournalEntry): void {
    // The first line break ends a line that a killed process left torn.
    const line = `\n${JSON.stringify({ version: VERSION, at: Date.now(), ...entry })}\n`;
    writing(this.log, () => {
      mkdirSync(this.path, { recursive: true, mode: 0o700 });
      appendFileSync(this.log, line, { mode: 0o600 });
    });
  }

  /** Stands in for the lines that cannot be read. */
  private damage(): JournalEntry {
    const text = `Part of ${this.log} is damaged, so some of the run's changes may be missing.`;
    return { id: "damage", changes: [], gaps: [{ call: "", text }] };
  }
}

const ALWAYS_KEPT_MS = 24 * 60 * 60 * 1000;

/** Drops the journals that do not fit beside those that were written to later. `current` and the last day's stay. */
export function prune(current: RunStore, limit: number): void {
  // An apply that is under way may need its run's copies to roll back.
  if (applies(current.folder).length > 0) return;
  const runs = pathsIn(runsFolder(current.folder))
    .map((run) => ({ run, at: run === current.path ? Infinity : (statsOf(run)?.mtimeMs ?? 0) }))
    .sort((a, b) => b.at - a.at);
  let total = 0;
  for (const { run, at } of runs) {
    const size = sizeOf(run);
    if (total + size > limit && at < Date.now() - ALWAYS_KEPT_MS) rmSync(run, { recursive: true, force: true });
    // One huge run must not push out all the others.
    else if (size <= limit) total += size;
  }
}

function sizeOf(run: string): number {
  return statsOf(run)?.isDirectory() ? pathsIn(run).reduce((sum, file) => sum + (statsOf(file)?.size ?? 0), 0) : 0;
}
