import { createHash } from "node:crypto";
import { closeSync, lstatSync, openSync, readFileSync, readlinkSync, readSync, realpathSync } from "node:fs";
import path from "node:path";
import { hasCode } from "../base/errors";
import { foldersAbove, statsOf } from "../base/files";

export const MAX_FILE_BYTES = 32 * 1024 * 1024;
const MAX_LINK_HOPS = 40;

/** What is at a path, as plain data. A file without a `mode` gets the default one. */
export type FileState =
  | { readonly kind: "absent" }
  | { readonly kind: "link"; readonly target: string }
  | { readonly kind: "file"; readonly bytes: Uint8Array; readonly mode?: number };

/** A file that is too large to hold in memory. Its bytes are at `source`. */
export interface LargeFile {
  readonly kind: "large";
  readonly source: string;
  readonly hash: string;
  readonly size: number;
  readonly mode?: number;
}

export type DiskState = FileState | LargeFile | { readonly kind: "folder"; readonly mode?: number };

export type RegularFile = Extract<DiskState, { kind: "file" | "large" }>;

export const ABSENT = { kind: "absent" } as const;

/** Whether this listed name held bytes that are not UTF-8, so that no string names the file. */
export function isGarbled(file: string): boolean {
  return file.includes("\uFFFD") && !statsOf(file);
}

export function readDiskState(file: string): DiskState {
  const stats = statsOf(file);
  if (!stats) return ABSENT;
  const { size } = stats;
  const mode = stats.mode & 0o7777;
  if (stats.isFile() && size > MAX_FILE_BYTES) return { kind: "large", source: file, hash: hashFile(file), size, mode };
  return stats.isDirectory() ? { kind: "folder", mode } : readState(file);
}

export function contentHash(state: RegularFile): string {
  return state.kind === "large" ? state.hash : hashOf(state.bytes);
}

export function isRegularFile(state: DiskState): state is RegularFile {
  return state.kind === "file" || state.kind === "large";
}

export function hashOf(bytes: Uint8Array | string): string {
  return createHash("sha256").update(bytes).digest("hex");
}

const chunk = Buffer.allocUnsafe(1024 * 1024);

export function hashFile(file: string): string {
  const [hash, handle] = [createHash("sha256"), openSync(file, "r")];
  try {
    for (let length; (length = readSync(handle, chunk)) > 0;) hash.update(chunk.subarray(0, length));
    return hash.digest("hex");
  } finally {
    closeSync(handle);
  }
}

/** The topmost thing above a real path that is not a folder. Nothing is looked at through a link. */
export function obstacleAbove(file: string): string | undefined {
  return foldersAbove(file).findLast((above) => statsOf(above)?.isDirectory() === false);
}

/** What is at a real path. Nothing is, where a link has taken the place of a folder above it. */
export function readEntry(file: string): DiskState {
  return obstacleAbove(file) === undefined ? readDiskState(file) : ABSENT;
}

/** Does not follow a link, and opens nothing but a regular file: reading a pipe or a device may never end. */
export function readState(file: string): FileState {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (!stats) return ABSENT;
  if (stats.isSymbolicLink()) return { kind: "link", target: readlinkSync(file) };
  if (stats.isDirectory()) throw new Error(`${file} is a folder, not a file.`);
  if (!stats.isFile()) throw new Error(`${file} is a pipe, socket or device, not a regular file.`);
  checkSize(file, stats.size);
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
  if (isRegularFile(a) && isRegularFile(b)) return contentHash(a) === contentHash(b);
  if (a.kind === "link" && b.kind === "link") return a.target === b.target;
  return a.kind === b.kind;
}

/** The same content, and the same mode unless `b` names none. */
export function sameState(a: DiskState, b: DiskState): boolean {
  return sameContent(a, b) && (!("mode" in a && "mode" in b) || (b.mode ?? a.mode) === a.mode);
}

/** Whether a path that names a link stands for the link's target or for the link itself. */
export type Reach = "target" | "entry";

/** Where a call finds its files. */
export interface Disk {
  realPath(file: string, reach: Reach): string;
  read(real: string): FileState;
  /** Whether the file is the person's own, and not a draft's. */
  isReal(real: string): boolean;
}

export const realDisk: Disk = { realPath: realPathFor, read: readState, isReal: () => true };

export function realPathFor(file: string, reach: Reach): string {
  return reach === "target" ? followLinks(file) : followFolderLinks(file);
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
