import { execFile } from "node:child_process";
import { lstatSync, type Stats } from "node:fs";
import { rm } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";
import { hasCode } from "./errors";

/** Follows no link. Nothing where the path or a folder on the way is missing, or looking fails with one of `codes`. */
export function statsOf(file: string, ...codes: string[]): Stats | undefined {
  try {
    return lstatSync(file, { throwIfNoEntry: false });
  } catch (error) {
    if (hasCode(error, "ENOTDIR", ...codes)) return undefined;
    throw error;
  }
}

/** The folders above a path, nearest first. */
export function foldersAbove(file: string): string[] {
  const parent = path.dirname(file);
  return parent === file ? [] : [parent, ...foldersAbove(parent)];
}

export function isBelow(file: string, folder: string): boolean {
  return file.startsWith(folder.endsWith(path.sep) ? folder : folder + path.sep);
}

export function isAtOrBelow(file: string, place: string): boolean {
  return file === place || isBelow(file, place);
}

export async function removeTree(folder: string): Promise<void> {
  try {
    await rm(folder, { recursive: true, force: true });
  } catch {
    // A command may leave folders that their owner cannot enter, or that are too deep for one path.
    await promisify(execFile)("/bin/sh", ["-c", 'chmod -R u+rwX -- "$0"; rm -rf -- "$0"', folder]);
  }
}
