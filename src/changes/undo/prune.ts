import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { applies } from "../needs-recovery";
import { runsFolder, type RunStore, sizeOf } from "./run-store";

/** Drops the journals of the runs that were written to longest ago, until the rest fit. `current` stays. */
export function prune(current: RunStore, limit: number): void {
  const runs = runsFolder(current.folder);
  // An apply that is under way may need its run's copies to roll back.
  if (!existsSync(runs) || applies(current.folder).length > 0) return;
  const others = readdirSync(runs)
    .map((name) => path.join(runs, name))
    .filter((run) => run !== current.path)
    .map((run) => ({ run, at: statSync(run, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.at - a.at);
  let total = current.size();
  for (const { run } of others) {
    total += sizeOf(run);
    if (total > limit) rmSync(run, { recursive: true, force: true });
  }
}
