import { execFile } from "node:child_process";
import { rm } from "node:fs/promises";
import { promisify } from "node:util";

export async function removeTree(folder: string): Promise<void> {
  try {
    await rm(folder, { recursive: true, force: true });
  } catch {
    // A command may leave folders that their owner cannot enter, or that are too deep for one path.
    await promisify(execFile)("/bin/sh", ["-c", 'chmod -R u+rwX -- "$0"; rm -rf -- "$0"', folder]);
  }
}
