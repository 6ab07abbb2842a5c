import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { randomUUID } from "node:crypto";
import path from "node:path";
import { hasCode, unlessMissing } from "../../base/errors";
import { statsOf } from "../../base/files";
import { hasEnded } from "../../base/processes";
import { removeTree } from "../../base/remove-tree";

// Two overlays must never share a draft's files, so one process at a time owns it.

export function isOwned(folder: string): boolean {
  const file = path.join(folder, "owner");
  const [text, stats] = [unlessMissing(() => readFileSync(file, "utf8"), "ENOTDIR"), statsOf(file)];
  return text !== undefined && stats !== undefined && (text === "" || !hasEnded(Number(text), stats.mtimeMs));
}

/** Returns whether this process owns it now. */
export function claim(folder: string): boolean {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (isOwned(folder)) return false;
  if (statsOf(path.join(folder, "owner"))) release(folder);
  try {
    writeFileSync(path.join(folder, "owner"), String(process.pid), { flag: "wx" });
    return true;
  } catch (error) {
    if (hasCode(error, "EEXIST")) return false;
    throw error;
  }
}

export function release(folder: string): void {
  rmSync(path.join(folder, "owner"), { force: true });
}

/** It is gone at once. Its files go once `unused` resolves, or else with a later sweep. */
export async function remove(folder: string, unused?: Promise<void>): Promise<void> {
  const removed = path.join(path.dirname(folder), `${randomUUID()}.removed`);
  unlessMissing(() => renameSync(folder, removed));
  await unused;
  await removeTree(removed);
}

export function inUseError(): Error {
  return new Error("This draft is open in another window or terminal. Answer it there, or close that run first.");
}
