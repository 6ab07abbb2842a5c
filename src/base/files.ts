import { lstatSync, type Stats } from "node:fs";
import path from "node:path";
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
