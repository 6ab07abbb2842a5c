import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { randomUUID } from "node:crypto";
import path from "node:path";
import { hasCode, unlessMissing } from "../../base/errors";
import { statsOf } from "../../base/files";
import { hasEnded } from "../../base/processes";
import { removeTree } from "../../base/remove-tree";
import { isDiskFull, writeFailure } from "../../store/write-failures";

// Two overlays must never share a draft's files, so one process at a time owns it.

/** How long an owner may take to write its id. */
const UNNAMED_MS = 2000;

export function isOwned(folder: string): boolean {
  const file = path.join(folder, "owner");
  const [text, stats] = [unlessMissing(() => readFileSync(file, "utf8"), "ENOTDIR"), statsOf(file)];
  if (text === undefined || !stats) return false;
  return text === "" ? Math.abs(Date.now() - stats.mtimeMs) < UNNAMED_MS : !hasEnded(Number(text), stats.mtimeMs);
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
    if (hasCode(error, "EEXIST", "ENOENT")) return false;
    release(folder);
    throw writeFailure(folder, error);
  }
}

/** Returns false where another process owns it. This is how room is made, so it works on a full disk. */
export async function removeUnowned(folder: string): Promise<boolean> {
  try {
    if (!claim(folder)) return false;
  } catch (error) {
    if (!isDiskFull(error)) throw error;
  }
  await remove(folder);
  return true;
}

export function release(folder: string): void {
  rmSync(path.join(folder, "owner"), { force: true });
}

/** It is gone at once. Its files go once `unused` resolves, or else with a later sweep. */
export async function remove(folder: string, unused?: Promise<void>): Promise<void> {
  const removed = path.join(path.dirname(folder), `${randomUUID()}.removed`);
  // Windows renames no folder that a program is using. Without its record, it is no draft either.
  const isMoved = unlessMissing(() => (renameSync(folder, removed), true), "EPERM", "EBUSY");
  if (!isMoved) for (const name of ["draft.json", "applying"]) rmSync(path.join(folder, name), { force: true });
  await unused;
  await removeTree(isMoved ? removed : folder);
}

export function inUseError(): Error {
  return new Error("This draft is open in another window or terminal. Answer it there, or close that run first.");
}
