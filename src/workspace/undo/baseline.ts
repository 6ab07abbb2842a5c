import { readFileSync, readlinkSync, renameSync, type Stats, statSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { hasCode, orUndefined } from "../../base/errors";
import { stampOf, statsOf } from "../../base/files";
import { ABSENT } from "../file-state";
import type { Copies } from "./copies";
import type { Skipped } from "./listing";
import { parseLine, VERSION } from "./run-store";
import type { Reach, Survey } from "./survey";

const FILE = "baseline.json";

/** A path before a command. */
export type Seen =
  | typeof ABSENT
  | { readonly kind: "folder"; readonly mode: number; readonly ino: number }
  | { readonly kind: "link"; readonly target: string }
  | Copied
  | ({ readonly kind: "skipped"; readonly stamp?: string; readonly ino?: number } & Skipped);

export interface Copied {
  readonly kind: "copied";
  readonly name: string;
  readonly mode: number;
  readonly ino: number;
  /** Set where the copy is a hard link. It is sound for as long as it has this time. */
  readonly linkedAt?: number;
}

/** All that is needed to find what a command changed. It is stored first, so another process can do that. */
export interface Baseline extends Reach {
  readonly id: string;
  readonly run: string;
  readonly call: string;
  /** When the files were last looked at, by the process's clock. */
  readonly takenAt: number;
  readonly files: readonly (readonly [string, Seen])[];
}

export async function keepFiles(
  { found, missing, linkable, uncovered }: Survey,
  copies: Copies,
): Promise<Map<string, Seen>> {
  const files = new Map<string, Seen>(missing.map((file) => [file, ABSENT]));
  const existing = copies.names();
  const keep = async (file: string, stats: Stats): Promise<Seen> => {
    const [{ ino }, mode] = [stats, stats.mode & 0o7777];
    if (stats.isDirectory()) return { kind: "folder", mode, ino };
    if (stats.isSymbolicLink()) return { kind: "link", target: readlinkSync(file) };
    const link = linkable.has(file) ? copies.link(file) : undefined;
    if (link !== undefined) return { kind: "copied", name: link, mode, ino, linkedAt: stats.mtimeMs };
    return { kind: "copied", name: await copies.copy(file, stats, existing), mode, ino };
  };
  for (const [file, stats] of found) {
    try {
      files.set(file, await keep(file, stats));
    } catch (error) {
      if (!hasCode(error, "ENOENT") || statsOf(file)) throw error;
      files.set(file, ABSENT);
    }
  }
  for (const { path: file, why, isReplaceable } of uncovered) {
    const stats = orUndefined(() => statsOf(file));
    files.set(file, { kind: "skipped", why, isReplaceable, stamp: stats && stampOf(stats), ino: stats?.ino });
  }
  return files;
}

export function writeBaseline(watch: string, baseline: Baseline): void {
  const temporary = path.join(watch, `${FILE}.tmp`);
  writeFileSync(temporary, JSON.stringify({ version: VERSION, ...baseline }), { mode: 0o600 });
  renameSync(temporary, path.join(watch, FILE));
}

/** There is none before the command starts. */
export function readBaseline(watch: string): Baseline | undefined {
  const file = path.join(watch, FILE);
  return statsOf(file) && parseLine<Baseline>(readFileSync(file, "utf8"), file);
}

export function markAlive(watch: string): void {
  utimesSync(path.join(watch, FILE), new Date(), new Date());
}

export function lastAlive(watch: string): number {
  return statSync(path.join(watch, FILE)).mtimeMs;
}
