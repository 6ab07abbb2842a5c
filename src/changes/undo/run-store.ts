import { createHash, randomUUID } from "node:crypto";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { writeFailure, writing } from "../../store/write-failures";
import type { DiskState } from "../file-state";

export const VERSION = 1;

interface KeptFile {
  readonly kind: "file";
  readonly hash: string;
  readonly mode?: number;
}

/** A state as the journal has it. A file's bytes are in a blob; `lost` is a file of which there is no copy. */
export type Kept =
  | Exclude<DiskState, { kind: "file" }>
  | KeptFile
  | { readonly kind: "lost"; readonly why: string; readonly stamp?: string; readonly was?: KeptFile };

export interface Change {
  readonly id: string;
  readonly call: string;
  readonly path: string;
  readonly before: Kept;
  readonly after: Kept;
  readonly movedFrom?: string;
  /** Set where this is an undo: the changes that it took back. */
  readonly reverts?: readonly string[];
}

/** One line of the journal. A later line with the same id takes its place. */
export interface Entry {
  readonly id: string;
  readonly changes: readonly Change[];
  /** What a command may have changed besides, worded for the user. */
  readonly gaps?: readonly { readonly call: string; readonly text: string }[];
}

export function runsFolder(folder: string): string {
  return path.join(folder, "undo");
}

export function sizeOf(run: string): number {
  if (!statSync(run, { throwIfNoEntry: false })?.isDirectory()) return 0;
  const sizes = readdirSync(run).map((name) => statSync(path.join(run, name), { throwIfNoEntry: false })?.size ?? 0);
  return sizes.reduce((sum, size) => sum + size, 0);
}

export function hashOf(bytes: Uint8Array | string): string {
  return createHash("sha256").update(bytes).digest("hex");
}

export function sameKept(a: Kept, b: Kept): boolean {
  if (a.kind === "file" && b.kind === "file") return a.hash === b.hash && a.mode === b.mode;
  if (a.kind === "link" && b.kind === "link") return a.target === b.target;
  if (a.kind === "lost" && b.kind === "lost") return a.stamp !== undefined && a.stamp === b.stamp;
  return a.kind === b.kind;
}

/** The JSON of one line, or nothing if the line is torn. Throws for a format that is not ours. */
export function parseLine<Data>(line: string, file: string): Data | undefined {
  let data: Data & { version?: unknown };
  try {
    data = JSON.parse(line) as typeof data;
  } catch {
    return undefined;
  }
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
  private readonly log: string;
  /** The bytes of the blobs that this object has written. */
  written = 0;
  private found: number | undefined;

  constructor(
    readonly folder: string,
    readonly run: string,
  ) {
    this.path = path.join(runsFolder(folder), /^[\w-]{1,80}$/.test(run) ? run : hashOf(run));
    this.log = path.join(this.path, "journal.jsonl");
  }

  entries(): Entry[] {
    const lines = existsSync(this.log) ? readFileSync(this.log, "utf8").split("\n") : [];
    const entries = new Map<string, Entry>();
    for (const entry of lines.filter(Boolean).map((line) => parseLine<Entry>(line, this.log) ?? this.damage())) {
      if (!Array.isArray(entry.changes) || !entry.changes.every(isChange)) throw damaged(this.log);
      entries.delete(entry.id);
      entries.set(entry.id, entry);
    }
    return [...entries.values()];
  }

  append(entry: Entry): void {
    this.create();
    // The first line break ends a line that a killed process left torn.
    const line = `\n${JSON.stringify({ version: VERSION, ...entry })}\n`;
    writing(this.log, () => appendFileSync(this.log, line, { mode: 0o600 }));
  }

  /** Without `copy`, the file is only hashed. */
  keep(state: DiskState, copy = true): Kept {
    if (state.kind !== "file") return state;
    const hash = hashOf(state.bytes);
    const blob = path.join(this.path, hash);
    // A power cut can leave a copy short.
    if (copy && statSync(blob, { throwIfNoEntry: false })?.size !== state.bytes.length) {
      const temporary = this.scratch();
      try {
        writeFileSync(temporary, state.bytes, { mode: 0o600 });
        renameSync(temporary, blob);
      } catch (error) {
        rmSync(temporary, { force: true });
        throw writeFailure(`The undo journal in ${this.path}`, error);
      }
      this.written += state.bytes.length;
    }
    return { kind: "file", hash, mode: state.mode };
  }

  /** Measured once; after that, what this object writes is counted. */
  size(): number {
    this.found ??= sizeOf(this.path) - this.written;
    return this.found + this.written;
  }

  has(hash: string): boolean {
    return existsSync(path.join(this.path, hash));
  }

  /** Throws, saying why, where there is no sound copy. */
  load(kept: Kept): DiskState {
    if (kept.kind === "lost") throw new Error(kept.why);
    if (kept.kind !== "file") return kept;
    const bytes = this.has(kept.hash) ? readFileSync(path.join(this.path, kept.hash)) : undefined;
    if (!bytes || hashOf(bytes) !== kept.hash) throw new Error("its copy in the journal is missing or damaged");
    return { kind: "file", bytes, mode: kept.mode };
  }

  /** A free name in the run's folder. */
  scratch(): string {
    this.create();
    return path.join(this.path, `${randomUUID()}.tmp`);
  }

  private create(): void {
    writing(this.path, () => mkdirSync(this.path, { recursive: true, mode: 0o700 }));
  }

  /** Stands in for the lines that cannot be read. */
  private damage(): Entry {
    const text = `Part of ${this.log} is damaged, so some of the run's changes may be missing.`;
    return { id: "damage", changes: [], gaps: [{ call: "", text }] };
  }
}
