import { readdirSync } from "node:fs";
import path from "node:path";
import { statsOf } from "../file-state";

/** The folders at or below `folder` that were made since a time and hold no file. Only changed folders are opened. */
export function newEmptyFolders(folder: string, since: number): string[] {
  const stats = statsOf(folder);
  if (!stats?.isDirectory() || stats.ctimeMs < since) return [];
  const entries = readdirSync(folder, { withFileTypes: true });
  // Another repository's folders are its own.
  if (entries.some(({ name }) => name === ".git")) return [];
  const folders = entries.filter((entry) => entry.isDirectory()).map(({ name }) => path.join(folder, name));
  const below = folders.flatMap((each) => newEmptyFolders(each, since));
  const found = new Set(below);
  const isEmpty = folders.length === entries.length && folders.every((each) => found.has(each));
  return isEmpty && stats.birthtimeMs >= since ? [folder, ...below] : below;
}
