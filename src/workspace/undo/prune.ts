import { rmSync } from "node:fs";
import { statsOf } from "../../base/files";
import { applies, pathsIn } from "../needs-recovery";
import { runsFolder, type RunStore } from "./run-store";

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
