import { execFile } from "node:child_process";
import { rm } from "node:fs/promises";
import { promisify } from "node:util";

export async function removeTree(folder: string): Promise<void> {
  // Windows keeps a file for a moment after a program or a virus scanner has let go of it.
  if (process.platform === "win32") return rm(folder, { recursive: true, force: true, maxRetries: 5 });
  try {
    await rm(folder, { recursive: true, force: true });
  } catch {
    // A command may leave folders that their owner cannot enter, or that are too deep for one path.
    await promisify(execFile)("/bin/sh", ["-c", 'chmod -R u+rwX -- "$0"; rm -rf -- "$0"', folder]);
  }
}
