import { mkdir } from "node:fs/promises";
import path from "node:path";
import { lock } from "proper-lockfile";
import writeFileAtomic from "write-file-atomic";

// Waits longer than a lock takes to go stale, so that a killed window blocks nobody for good.
const LOCK = { realpath: false, stale: 5000, retries: { retries: 200, minTimeout: 5, maxTimeout: 100 } };

/** Replaces a private file at once, with text that is made while no other process can change it. */
export async function replaceLocked(file: string, text: () => string): Promise<void> {
  await mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
  let lost: Error | undefined;
  const release = await lock(file, { ...LOCK, onCompromised: (error) => (lost = error) });
  try {
    await writeFileAtomic(file, text(), { mode: 0o600 });
  } finally {
    if (!lost) await release();
  }
}
