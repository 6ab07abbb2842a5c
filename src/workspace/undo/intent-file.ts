import { mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { writeFailure } from "../../store/write-failures";
import { applies, applyingFolder, isAbandoned } from "../needs-recovery";

/** An apply touches its file at each write. One that has not for this long holds nobody up. */
const STUCK_MS = 10_000;
const MAX_PAUSE_MS = 25;

/**
 * Stores an apply's intent once no other process is applying: two that both found a file unchanged would both replace
 * it. Each writes before it looks, so at least one sees the other. Unlike a lock, a killed process's file delays nobody.
 */
export async function declareIntent(folder: string, id: string, text: string): Promise<string> {
  const file = path.join(applyingFolder(folder), `${process.pid}.${id}`);
  for (;;) {
    try {
      mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
      writeFileSync(file, text, { mode: 0o600 });
    } catch (error) {
      rmSync(file, { force: true });
      throw writeFailure(path.dirname(file), error);
    }
    if (!applies(folder).some(isRival)) return file;
    rmSync(file);
    await setTimeout(Math.random() * MAX_PAUSE_MS);
  }
}

function isRival(file: string): boolean {
  const pid = Number.parseInt(path.basename(file));
  const touched = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return pid > 0 && pid !== process.pid && Math.abs(Date.now() - touched) < STUCK_MS && !isAbandoned(file);
}
