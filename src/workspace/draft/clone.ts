import { execFile } from "node:child_process";
import { mkdirSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { removeTree } from "../../base/remove-tree";
import type { StoredDraft } from "./stored-draft";
import type { Survey } from "./survey";

/** Node cannot clone a file on macOS, and is slower than `cp` anywhere. */
const CLONING: Partial<Record<NodeJS.Platform, readonly string[]>> = {
  linux: ["-R", "-P", "-p", "--reflink=auto"],
  darwin: ["-R", "-P", "-p", "-c"],
};
const MIN_ENTRIES = 100;

/**
 * Clones the large git-ignored folders into a new plain copy, where the volume can. `update` then keeps each file that
 * is still as the survey found it, puts the links for hidden ones, and copies whatever is missing.
 */
export async function cloneIgnoredFolders(stored: StoredDraft, { found }: Survey): Promise<void> {
  const options = CLONING[process.platform];
  const sizes = new Map<string, number>();
  for (const [file, { top }] of found) {
    // The settings of a repository there may hold credentials.
    if (top !== undefined) sizes.set(top, (sizes.get(top) ?? 0) + (path.basename(file) === ".git" ? NaN : 1));
  }
  for (const [top, size] of sizes) {
    if (!options || !(size >= MIN_ENTRIES)) continue;
    const copy = stored.entryOf(top);
    mkdirSync(path.dirname(copy), { recursive: true });
    await promisify(execFile)("/bin/cp", [...options, top, copy]).catch(() => removeTree(copy));
  }
}
