import { accessSync, constants, type Stats, statSync } from "node:fs";
import { chmod, chown, mkdir, rename, rm, rmdir, symlink, truncate, writeFile } from "node:fs/promises";
import path from "node:path";
import { hasCode } from "../policy/errors";
import type { DiskState } from "./file-state";
import { staleError } from "./snapshot";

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
}

/** Renaming over a read-only file would succeed, and so would any write by root. */
export function checkWritable(file: string): void {
  if ((statSync(file).mode & 0o222) === 0 || !mayWrite(file)) throw new Error(`${file} is read-only.`);
}

function mayWrite(file: string): boolean {
  try {
    accessSync(file, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Its name follows from the apply's id, so that recovery finds one that was left behind. */
export function temporaryFor(file: string, id: string): string {
  return path.join(path.dirname(file), `.assent-${id}.tmp`);
}

export async function applyToDisk({ path: file, before, after, movedFrom }: FileWrite, id: string): Promise<void> {
  if (before.kind === "file" && after.kind === "file") return overwrite(file, after, temporaryFor(file, id));
  if (before.kind === "folder") await rmdir(file);
  else if (before.kind !== "absent") await rm(file, { force: true });
  if (after.kind === "absent" || (movedFrom !== undefined && (await renamed(movedFrom, file)))) return;
  if (after.kind === "folder") await mkdir(file, { mode: after.mode });
  else if (after.kind === "link") await symlink(after.target, file);
  else await create(file, after.bytes, after.mode);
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

async function create(file: string, bytes: Uint8Array, mode: number | undefined): Promise<void> {
  try {
    await writeFile(file, bytes, { flag: "wx", mode });
  } catch (error) {
    if (hasCode(error, "EEXIST")) throw staleError(file);
    await rm(file, { force: true });
    throw error;
  }
  if (mode !== undefined) await chmod(file, mode & 0o777);
}

async function overwrite(file: string, after: DiskState & { kind: "file" }, temporary: string): Promise<void> {
  const stats = statSync(file);
  const { bytes, mode = stats.mode & 0o7777 } = after;
  if (isReplaceable(stats) && mayWrite(path.dirname(file))) {
    await writeFile(temporary, bytes, { flag: "wx", mode: 0o600, flush: true });
    await chown(temporary, stats.uid, stats.gid);
    await chmod(temporary, mode);
    return rename(temporary, file);
  }
  await writeFile(file, bytes, { flag: "r+" });
  await truncate(file, bytes.length);
  if (mode !== (stats.mode & 0o7777)) await chmod(file, mode);
}

/** A replaced file loses its other hard links and an owner that is not us; on Windows, which has no uid, its ACL. */
function isReplaceable({ nlink, uid, gid }: Stats): boolean {
  return nlink === 1 && uid === process.getuid?.() && (process.getgroups?.().includes(gid) ?? false);
}
