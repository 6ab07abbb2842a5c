import { readdirSync, type Stats } from "node:fs";
import path from "node:path";
import { hasCode, messageOf } from "../../policy/errors";
import { ABSENT, isGarbled, MAX_FILE_BYTES, readDiskState, stampOf, statsOf } from "../file-state";
import type { Kept, RunStore } from "./run-store";

export interface Limits {
  /** The most files that are kept of one folder, or of one list from git. */
  readonly files: number;
  /** The most that is copied before one command, and again after it. */
  readonly commandBytes: number;
  /** The size of a workspace's journals, beyond which the oldest runs are dropped. */
  readonly totalBytes: number;
}

export const LIMITS: Limits = { files: 5000, commandBytes: 64 * 1024 * 1024, totalBytes: 512 * 1024 * 1024 };

/** A file that changed this recently could change again with the same time stamp. */
const SETTLED_MS = 2000;

export function lost(why: string, stats?: Stats): Kept {
  return { kind: "lost", why, stamp: stats && stampOf(stats) };
}

export function isDiskFull(error: unknown): boolean {
  return hasCode(error, "ENOSPC", "EDQUOT");
}

/** Copies files into the journal, within its limits, and reads none twice. */
export class Keeper {
  private readonly known = new Map<string, { stamp: string; kept: Kept }>();
  private ceiling = 0;

  constructor(
    readonly store: RunStore,
    readonly limits: Limits,
  ) {}

  /** Starts a new allowance of bytes. */
  refill(): void {
    // Another window may have dropped this run.
    if (!statsOf(this.store.path)) this.known.clear();
    const { commandBytes, totalBytes } = this.limits;
    this.ceiling = this.store.written + Math.min(commandBytes, totalBytes - this.store.size());
  }

  /** `earlier` is what was kept of the same path before a command. */
  keep(file: string, earlier?: Kept): Kept {
    let stats: Stats | undefined;
    try {
      stats = statsOf(file);
      if (!stats) return ABSENT;
      if (!stats.isFile()) return this.store.keep(readDiskState(file));
      const [stamp, known] = [stampOf(stats), this.known.get(file)];
      if (earlier?.kind === "lost" && earlier.stamp === stamp) return earlier;
      if (known?.stamp === stamp) return known.kept;
      if (stats.size > MAX_FILE_BYTES) return lost("it was too large to keep", stats);
      const fits = this.store.written + stats.size <= this.ceiling;
      const kept = this.store.keep(readDiskState(file), fits);
      if (kept.kind === "file" && !this.store.has(kept.hash)) {
        return { kind: "lost", why: "the journal had no room to keep it", stamp, was: kept };
      }
      if (stats.ctimeMs < Date.now() - SETTLED_MS) this.known.set(file, { stamp, kept });
      return kept;
    } catch (error) {
      // Before a command, there is still time not to run it.
      if (isDiskFull(error) && !earlier) throw error;
      return lost(`it could not be kept: ${messageOf(error)}`, stats);
    }
  }

  /** A file that did not fit may have been kept since, under the name that it was moved to. */
  regained(kept: Kept): Kept {
    return kept.kind === "lost" && kept.was && this.store.has(kept.was.hash) ? kept.was : kept;
  }

  /** All below a folder, without following links; nothing if that is more than the limit. */
  list(folder: string): string[] | undefined {
    const found: string[] = [];
    const folders = statsOf(folder)?.isDirectory() ? [folder] : [];
    for (const next of folders) {
      for (const entry of readdirSync(next, { withFileTypes: true })) {
        const file = path.join(next, entry.name);
        if (entry.name === ".git" || file === this.store.folder) continue;
        if (found.push(file) > this.limits.files) return undefined;
        if (entry.isDirectory() && !isGarbled(file)) folders.push(file);
      }
    }
    return found;
  }
}
