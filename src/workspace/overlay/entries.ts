import { isUtf8 } from "node:buffer";
import { readdirSync, type Stats } from "node:fs";
import path from "node:path";
import { foldersAbove, isBelow, stampOf } from "../../base/files";
import { oneLine } from "../../base/text";

/** What a command left at one path of the workspace. */
export interface Written {
  readonly kind: "absent" | "folder" | "file" | "link";
  /** Where it is stored. */
  readonly source: string;
  readonly mode: number;
  /** What the real tree has there, reached through no link. */
  readonly real: Stats | undefined;
  /** The real tree changed there while the command ran. */
  readonly isOutdated: boolean;
  readonly isHidden?: boolean;
  /** Set for git-ignored output: the topmost such path at or above this one. */
  readonly top?: string;
}

/** By absolute path. A folder comes before what is in it. */
export type WrittenPaths = ReadonlyMap<string, Written>;

export interface Limits {
  /** Paths that one command may write or delete, output included. */
  readonly written: number;
  /** Paths in one review. */
  readonly changed: number;
  /** The old and new content in one review. */
  readonly bytes: number;
}

export const LIMITS: Limits = { written: 500_000, changed: 100_000, bytes: 1024 ** 3 };

export function isWhiteout(stats: Stats): boolean {
  return stats.isCharacterDevice() && stats.rdev === 0;
}

/** Pipes, sockets and devices count as nothing. */
export function kindOf(stats: Stats | undefined): Written["kind"] {
  return stats?.isDirectory() ? "folder" : stats?.isFile() ? "file" : stats?.isSymbolicLink() ? "link" : "absent";
}

/** Differs once a path has changed. What is in a folder counts only if the folder is to go. */
export function versionOf(stats: Stats | undefined, { kind }: Written): string {
  if (!stats) return "";
  return stats.isDirectory() && kind === "folder" ? `${stats.ino} ${stats.mode}` : stampOf(stats);
}

/** The folders between `root` and a path, nearest first. */
export function foldersBetween(root: string, file: string): string[] {
  return foldersAbove(file).filter((folder) => folder !== root && isBelow(folder, root));
}

/** `shownAs` is the folder's name in the workspace. */
export function namesIn(folder: string, shownAs: string): string[] {
  return readdirSync(folder, "buffer").map((bytes) => {
    const name = bytes.toString();
    if (isUtf8(bytes) && !/[\n\r]/.test(name)) return name;
    const fault = isUtf8(bytes) ? "has a line break" : "is not UTF-8";
    throw new Error(`The name ${oneLine(path.join(shownAs, name), 300)} ${fault}, so the changes cannot be reviewed.`);
  });
}
