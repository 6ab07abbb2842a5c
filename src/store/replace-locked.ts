import { mkdir } from "node:fs/promises";
import path from "node:path";
import { lock } from "proper-lockfile";
import writeFileAtomic from "write-file-atomic";
import { writeFailure } from "./write-failures";

// Waits longer than a lock takes to go stale, so that a killed window blocks nobody for good.
const LOCK = { realpath: false, stale: 5000, retries: { retries: 200, minTimeout: 5, maxTimeout: 100 } };

/** Does `work` while no other process holds the lock of this private path. */
export async function whileLocked(file: string, work: () => Promise<void>): Promise<void> {
  await mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
  let lost: Error | undefined;
  const release = await lock(file, { ...LOCK, onCompromised: (error) => (lost = error) });
  try {
    await work();
  } finally {
    if (!lost) await release();
  }
}

/** Replaces a private file at once, with text that is made while no other process can change it. */
export async function replaceLocked(file: string, text: () => string): Promise<void> {
  try {
    await whileLocked(file, () => writeFileAtomic(file, text(), { mode: 0o600 }));
  } catch (error) {
    throw writeFailure(file, error);
  }
}
