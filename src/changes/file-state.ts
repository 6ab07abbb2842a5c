import { lstatSync, readFileSync, readlinkSync, realpathSync, type Stats } from "node:fs";
import path from "node:path";
import { hasCode } from "../policy/errors";

export const MAX_FILE_BYTES = 32 * 1024 * 1024;
/** The largest file that is applied or undone without being read as text. */
export const MAX_KEPT_BYTES = 256 * 1024 * 1024;
const MAX_LINK_HOPS = 40;

/** What is at a path, as plain data. A file without a `mode` gets the default one. */
export type FileState =
  | { readonly kind: "absent" }
  | { readonly kind: "link"; readonly target: string }
  | { readonly kind: "file"; readonly bytes: Uint8Array; readonly mode?: number };

export type DiskState = FileState | { readonly kind: "folder"; readonly mode?: number };

export const ABSENT = { kind: "absent" } as const;

/** Nothing where the path, or a folder on the way to it, is missing. */
export function statsOf(file: string): Stats | undefined {
  try {
    return lstatSync(file, { throwIfNoEntry: false });
  } catch (error) {
    if (hasCode(error, "ENOTDIR")) return undefined;
    throw error;
  }
}

export function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
}

/** Whether this listed name held bytes that are not UTF-8, so that no string names the file. */
export function isGarbled(file: string): boolean {
  return file.includes("\uFFFD") && !statsOf(file);
}

export function readDiskState(file: string): DiskState {
  const stats = statsOf(file);
  if (!stats) return ABSENT;
  return stats.isDirectory() ? { kind: "folder", mode: stats.mode & 0o7777 } : readState(file, MAX_KEPT_BYTES);
}

/** The topmost thing above a real path that is not a folder. Nothing is looked at through a link. */
export function obstacleAbove(file: string): string | undefined {
  return foldersAbove(file).findLast((above) => statsOf(above)?.isDirectory() === false);
}

/** What is at a real path. Nothing is, where a link has taken the place of a folder above it. */
export function readEntry(file: string): DiskState {
  return obstacleAbove(file) === undefined ? readDiskState(file) : ABSENT;
}

/** The folders above a path, nearest first. */
export function foldersAbove(file: string): string[] {
  const parent = path.dirname(file);
  return parent === file ? [] : [parent, ...foldersAbove(parent)];
}

export function isBelow(file: string, folder: string): boolean {
  return file.startsWith(folder.endsWith(path.sep) ? folder : folder + path.sep);
}

/** Does not follow a link, and opens nothing but a regular file: reading a pipe or a device may never end. */
export function readState(file: string, limit = MAX_FILE_BYTES): FileState {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (!stats) return ABSENT;
  if (stats.isSymbolicLink()) return { kind: "link", target: readlinkSync(file) };
  if (stats.isDirectory()) throw new Error(`${file} is a folder, not a file.`);
  if (!stats.isFile()) throw new Error(`${file} is a pipe, socket or device, not a regular file.`);
  checkSize(file, stats.size, limit);
  return { kind: "file", bytes: readFileSync(file), mode: stats.mode & 0o7777 };
}

export function checkSize(file: string, size: number, limit = MAX_FILE_BYTES): void {
  if (size > limit) {
    const mebibytes = (bytes: number): string => `${Math.ceil(bytes / 2 ** 20)} MiB`;
    throw new Error(`${file} is too large: ${mebibytes(size)}, and Assent takes ${mebibytes(limit)} at most.`);
  }
}

export function sameContent(a: DiskState, b: DiskState): boolean {
  if (a.kind === "file" && b.kind === "file") return Buffer.compare(a.bytes, b.bytes) === 0;
  if (a.kind === "link" && b.kind === "link") return a.target === b.target;
  return a.kind === b.kind;
}

/** The same content, and the same mode unless `b` names none. */
export function sameState(a: DiskState, b: DiskState): boolean {
  return sameContent(a, b) && (!("mode" in a && "mode" in b) || (b.mode ?? a.mode) === a.mode);
}

/** Where a write to this path would land, also if that file does not exist yet. */
export function followLinks(file: string, hops = 0): string {
  if (hops > MAX_LINK_HOPS) throw new Error(`${file} is a loop of symbolic links.`);
  try {
    return realpathSync.native(file);
  } catch (error) {
    if (!hasCode(error, "ENOENT") || path.dirname(file) === file) throw error;
  }
  const entry = followFolderLinks(file, hops);
  const state = readState(entry);
  if (state.kind !== "link") return entry;
  // Not path.join: a `..` in the target counts only after the links before it.
  const target = path.isAbsolute(state.target) ? state.target : path.dirname(entry) + path.sep + state.target;
  return followLinks(target, hops + 1);
}

/** The folder entry that this path names, which may itself be a link. */
export function followFolderLinks(file: string, hops = 0): string {
  return path.join(followLinks(path.dirname(file), hops), path.basename(file));
}
