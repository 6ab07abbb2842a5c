import { execFile } from "node:child_process";
import { constants, createReadStream, type ReadStream, renameSync, type Stats, statSync } from "node:fs";
import { chmod, chown, mkdir, rename, rm, rmdir, symlink, truncate, writeFile } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";
import { linkTypeFor, mayAccess, stampOf } from "../base/files";
import { hasCode } from "../base/errors";
import { type DiskState, isRegularFile, type RegularFile } from "./file-state";
import { staleError } from "./staleness";

/** One path's before and after, as plain data. With the two swapped, it undoes itself. */
export interface FileWrite {
  /** Links in it are already followed. */
  readonly path: string;
  readonly before: DiskState;
  readonly after: DiskState;
  /** An editor has unsaved changes to the file, so it must do the writing: it would save over ours. */
  readonly editor?: {
    readonly path: string;
    readonly text: string;
    readonly base: string | undefined;
    /** `base` as a file, which is what a rollback must leave. */
    readonly unsaved: DiskState;
  };
  /** A file that holds `after` and that goes away. Renaming it keeps its owner, times and hard links. */
  readonly movedFrom?: string;
  /** A new file takes the place of the old one, even a read-only one, whose other hard links keep their content. */
  readonly replaces?: boolean;
}

/** Renaming over a read-only file would succeed, and so would any write by root. */
export function checkWritable(file: string): void {
  if ((statSync(file).mode & 0o222) === 0 || !mayAccess(file, constants.W_OK)) throw new Error(`${file} is read-only.`);
}

/** Its name follows from the apply's id, so that recovery finds one that was left behind. */
export function temporaryFor(file: string, id: string): string {
  return path.join(path.dirname(file), `.assent-${id}.tmp`);
}

export async function applyToDisk(write: FileWrite, id: string): Promise<void> {
  const { path: file, before, after, movedFrom, replaces = false } = write;
  if (isRegularFile(before) && isRegularFile(after)) return overwrite(file, after, temporaryFor(file, id), replaces);
  if (before.kind === "folder" && after.kind === "folder") return setFolderMode(file, after.mode);
  if (before.kind === "folder") await rmdir(file);
  else if (before.kind !== "absent") await rm(file, { force: true });
  if (after.kind === "absent" || (movedFrom !== undefined && (await renamed(movedFrom, file)))) return;
  if (after.kind === "folder") await mkdir(file, { mode: after.mode }).then(() => setFolderMode(file, after.mode));
  else if (after.kind === "link") await symlink(after.target, file, linkTypeFor(after.target, file));
  else await create(file, after);
}

function dataOf(state: RegularFile): Uint8Array | ReadStream {
  return state.kind === "file" ? state.bytes : createReadStream(state.source, { highWaterMark: 1024 * 1024 });
}

/** The umask has no say, and a setgid bit that the folder has or inherited stays. */
async function setFolderMode(folder: string, mode: number | undefined): Promise<void> {
  const now = statSync(folder).mode;
  if (mode !== undefined && (now ^ mode) & 0o777) await chmod(folder, (now & 0o7000) | (mode & 0o777));
}

async function renamed(from: string, to: string): Promise<boolean> {
  try {
    await rename(from, to);
    return true;
  } catch (error) {
    if (hasCode(error, "EXDEV")) return false;
    throw error;
  }
}

async function create(file: string, state: RegularFile): Promise<void> {
  const { mode } = state;
  try {
    await writeFile(file, dataOf(state), { flag: "wx", mode });
  } catch (error) {
    if (hasCode(error, "EEXIST")) throw staleError(file);
    await rm(file, { force: true });
    throw error;
  }
  if (mode !== undefined) await chmod(file, mode & 0o777);
}

async function overwrite(file: string, after: RegularFile, temporary: string, replaces: boolean): Promise<void> {
  const stats = statSync(file);
  const { mode = stats.mode & 0o7777 } = after;
  const mustReplace = replaces && (stats.nlink > 1 || !mayAccess(file, constants.W_OK));
  if (mustReplace || (stats.nlink === 1 && isOurs(stats) && mayAccess(path.dirname(file), constants.W_OK))) {
    await writeFile(temporary, "", { flag: "wx", mode: 0o600 });
    if (isOurs(stats)) await chown(temporary, stats.uid, stats.gid);
    const canReplace = (await copyAttributes(file, temporary)) || mustReplace;
    if (canReplace) {
      // The mode that came with the attributes may be read-only.
      await chmod(temporary, 0o600);
      await writeFile(temporary, dataOf(after), { flush: true });
      await chmod(temporary, mode);
    } else await rm(temporary);
    // That takes long enough for another program to save the file.
    if (stampOf(statSync(file)) !== stampOf(stats)) throw staleError(file);
    if (canReplace) return renameSync(temporary, file);
  }
  await writeFile(file, dataOf(after), { flag: "r+" });
  await truncate(file, after.kind === "file" ? after.bytes.length : after.size);
  if (mode !== (stats.mode & 0o7777)) await chmod(file, mode);
}

/** A replaced file loses an owner that is not us; on Windows, which has no uid, its ACL. */
function isOurs({ uid, gid }: Stats): boolean {
  return uid === process.getuid?.() && (process.getgroups?.().includes(gid) ?? false);
}

/** Node can read neither extended attributes nor an ACL. These options make the system's `cp` copy both. */
const CP_OPTIONS: Partial<Record<NodeJS.Platform, readonly string[]>> = {
  linux: ["--attributes-only", "--preserve=mode,xattr"],
  darwin: ["-p"],
};

/** Gives `to` the mode, ACL and extended attributes of `from`, and perhaps its content. False unless all were copied. */
async function copyAttributes(from: string, to: string): Promise<boolean> {
  const options = CP_OPTIONS[process.platform];
  if (!options) return false;
  try {
    return (await promisify(execFile)("/bin/cp", [...options, "--", from, to], { env: {} })).stderr === "";
  } catch {
    return false;
  }
}
