import { accessSync, constants, type Stats, statSync } from "node:fs";
import { chmod, mkdir, rename, rm, symlink, truncate, writeFile } from "node:fs/promises";
import path from "node:path";
import writeFileAtomic from "write-file-atomic";
import { hasCode } from "../policy/errors";
import type { Documents } from "./documents";
import { type FileState, readState, sameContent } from "./file-state";
import { staleError } from "./snapshot";

/** One file's before and after, as plain data. With the two swapped, it undoes itself. */
export interface FileWrite {
  /** Links in it are already followed. */
  readonly path: string;
  readonly before: FileState;
  readonly after: FileState;
  /** An editor has unsaved changes to the file, so it must do the writing: it would save over ours. */
  readonly editor?: { readonly path: string; readonly text: string; readonly base: string | undefined };
  /** A file that holds `after` and that a later write removes. Renaming it keeps its owner, times and hard links. */
  readonly movedFrom?: string;
}

let lastTurn: Promise<unknown> = Promise.resolve();

/** Applies the writes in order, or none if any file is no longer as `before` says. */
export function applyWrites(writes: readonly FileWrite[], documents: Documents): Promise<void> {
  // One grant can release several changes to a file at once. Each must be checked after the last one was written.
  const turn = lastTurn.then(() => checkAndApply(writes, documents));
  lastTurn = turn.catch(() => undefined);
  return turn;
}

async function checkAndApply(writes: readonly FileWrite[], documents: Documents): Promise<void> {
  for (const write of writes) {
    if (!sameContent(write.before, readState(write.path))) throw staleError(write.path);
    if (write.before.kind === "file" && write.after.kind === "file") checkWritable(write.path);
  }
  for (const write of writes) {
    if (write.editor) await documents.saveUnsaved(write.editor.path, write.editor.text, write.editor.base);
    else await applyToDisk(write);
  }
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

async function applyToDisk({ path: file, before, after, movedFrom }: FileWrite): Promise<void> {
  if (before.kind === "file" && after.kind === "file") return overwrite(file, after.bytes);
  if (before.kind !== "absent") await rm(file, { force: true });
  if (after.kind === "absent") return;
  await mkdir(path.dirname(file), { recursive: true });
  if (movedFrom !== undefined && (await renamed(movedFrom, file))) return;
  if (after.kind === "link") return symlink(after.target, file);
  await create(file, after.bytes, after.mode);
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

async function overwrite(file: string, bytes: Uint8Array): Promise<void> {
  if (isReplaceable(statSync(file)) && mayWrite(path.dirname(file))) {
    // The library writes once and ignores a short count, so on a full disk it would install half a file.
    // eslint-disable-next-line @typescript-eslint/no-misused-promises -- it awaits this hook, whatever its types say
    return writeFileAtomic(file, "", { tmpfileCreated: (temporary) => writeFile(temporary, bytes) });
  }
  await writeFile(file, bytes, { flag: "r+" });
  await truncate(file, bytes.length);
}

/** A replaced file loses its other hard links and an owner that is not us; on Windows, which has no uid, its ACL. */
function isReplaceable({ nlink, uid, gid }: Stats): boolean {
  return nlink === 1 && uid === process.getuid?.() && (process.getgroups?.().includes(gid) ?? false);
}
