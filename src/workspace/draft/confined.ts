// Programs in the sandbox can swap a folder for a link at any moment. So a draft's files are reached one open folder at
// a time, and nothing here follows a link. An `entry` is such a way to one name, and holds only inside its callback.
import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import path from "node:path";
import { hasCode, unlessMissing } from "../../base/errors";
import { isSamePath, linkTypeFor, statsOf } from "../../base/files";
import { ABSENT, checkSize, type DiskState } from "../file-state";

const { O_RDONLY, O_WRONLY, O_CREAT, O_EXCL, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK } = fs.constants;
const { COPYFILE_EXCL, COPYFILE_FICLONE } = fs.constants;
/** Only Linux can name what is in an open folder. macOS can at least refuse to open a path with a link anywhere in it. */
const O_NOFOLLOW_ANY = 0x20000000;
const NO_LINK = process.platform === "darwin" ? O_NOFOLLOW_ANY : O_NOFOLLOW;
const IS_WINDOWS = process.platform === "win32";
const MAX_READ_BYTES = 256 * 1024 * 1024;
const MAX_DEPTH = 200;
/** The name of a file that `writeAt` has not renamed into place. */
export const HALF_WRITTEN = /^\.assent-[\da-f-]{36}\.tmp$/;

/** How opening a file that is there fails. Windows has codes of its own, one for a file that a program has locked. */
export const UNREADABLE = IS_WINDOWS ? ["EACCES", "EPERM", "EBUSY"] : ["EACCES"];

/** A folder that the sandbox knows as `root`, and that this process finds at `base`. */
export interface Area {
  readonly root: string;
  readonly base: string;
}

/** Nothing where the entry is not a folder. */
function inside<T>(entry: string, work: (folder: string) => T): T | undefined {
  if (process.platform !== "linux") return statsOf(entry)?.isDirectory() ? work(entry) : undefined;
  const handle = unlessMissing(() => fs.openSync(entry, O_RDONLY | O_DIRECTORY | O_NOFOLLOW), "ENOTDIR", "ELOOP");
  if (handle === undefined) return undefined;
  try {
    return work(`/proc/self/fd/${handle}`);
  } finally {
    fs.closeSync(handle);
  }
}

/** Nothing where a folder on the way is missing, or is something else. With `makes`, missing ones are made. */
export function inFolder<T>(area: Area, folder: string, work: (folder: string) => T, makes = false): T | undefined {
  const names = path.relative(area.root, folder).split(path.sep).filter(Boolean);
  if (names[0] === "..") throw new Error(`${folder} is not in the draft.`);
  const descend = (at: string, depth: number): T | undefined => {
    if (depth === names.length) return work(at);
    const entry = `${at}/${names[depth]}`;
    if (makes && !statsOf(entry)) fs.mkdirSync(entry);
    return inside(entry, (inner) => descend(inner, depth + 1));
  };
  return descend(area.base, 0);
}

export function atEntry<T>(area: Area, file: string, work: (entry: string) => T, makes = false): T | undefined {
  if (isSamePath(file, area.root)) return work(`${area.base}/.`);
  return inFolder(area, path.dirname(file), (folder) => work(`${folder}/${path.basename(file)}`), makes);
}

/** Pipes, sockets and an overlay's marks for deleted files count as nothing. No setuid or setgid bit is carried. */
export function readAt(entry: string, name: string, maxBytes = MAX_READ_BYTES): DiskState {
  const stats = statsOf(entry);
  if (stats?.isDirectory()) return { kind: "folder", mode: stats.mode & 0o777 };
  if (stats?.isSymbolicLink()) {
    const target = fs.readlinkSync(entry, "buffer");
    if (!isUtf8(target)) throw new Error(`The target of the link ${name} is not UTF-8.`);
    return { kind: "link", target: target.toString() };
  }
  if (!stats?.isFile()) return ABSENT;
  const handle = fs.openSync(entry, O_RDONLY | NO_LINK | O_NONBLOCK);
  try {
    const opened = fs.fstatSync(handle);
    checkSize(name, opened.size, maxBytes);
    return opened.isFile() ? { kind: "file", bytes: fs.readFileSync(handle), mode: opened.mode & 0o777 } : ABSENT;
  } finally {
    fs.closeSync(handle);
  }
}

export function read(area: Area, file: string, maxBytes?: number): DiskState {
  return atEntry(area, file, (entry) => readAt(entry, file, maxBytes)) ?? ABSENT;
}

/**
 * A folder goes only if it is empty. A file gets the times of `like`, by which build tools tell what is up to date.
 * Returns a file's stats.
 */
export function writeAt(entry: string, state: DiskState, like?: fs.Stats): fs.Stats | undefined {
  try {
    // Most writes are those of the first copy, where nothing is in the way.
    if (state.kind !== "absent") return create(entry, state, like);
  } catch (error) {
    if (!hasCode(error, "EEXIST")) throw error;
  }
  const now = statsOf(entry);
  if (now?.isDirectory() && state.kind === "folder") return void setFolderMode(entry, state.mode);
  if (now?.isDirectory()) fs.rmdirSync(entry);
  else if (now && (state.kind === "absent" || state.kind === "folder")) fs.unlinkSync(entry);
  if (state.kind === "absent") return undefined;
  if (state.kind === "folder") return create(entry, state);
  const made = `${path.dirname(entry)}/.assent-${randomUUID()}.tmp`;
  create(made, state, like);
  try {
    // Windows replaces no file that is read-only, or that a program has open.
    if (IS_WINDOWS && now?.isFile() && !(now.mode & 0o200)) fs.chmodSync(entry, 0o666);
    fs.renameSync(made, entry);
  } catch (error) {
    fs.rmSync(made, { force: true });
    throw error;
  }
  return statsOf(entry);
}

function create(entry: string, state: Exclude<DiskState, typeof ABSENT>, like?: fs.Stats): fs.Stats | undefined {
  if (state.kind === "folder") return void (fs.mkdirSync(entry), setFolderMode(entry, state.mode));
  if (state.kind === "link") return void fs.symlinkSync(state.target, entry, linkTypeFor(state.target, entry));
  const mode = state.mode === undefined ? undefined : state.mode & 0o777;
  if (state.kind === "large") fs.copyFileSync(state.source, entry, COPYFILE_EXCL | COPYFILE_FICLONE);
  // On Windows a copy has the mode and time of its source, and a file's times are final only once it is closed.
  if (IS_WINDOWS) {
    if (state.kind === "file") fs.writeFileSync(entry, state.bytes, { flag: "wx", mode });
    if (like && state.kind === "file") fs.utimesSync(entry, like.atimeMs / 1000, like.mtimeMs / 1000);
    return statsOf(entry);
  }
  const flags = state.kind === "large" ? O_RDONLY | O_NONBLOCK : O_WRONLY | O_CREAT | O_EXCL;
  const handle = fs.openSync(entry, flags | NO_LINK, mode);
  try {
    if (state.kind === "file") fs.writeFileSync(handle, state.bytes);
    if (like) fs.futimesSync(handle, like.atimeMs / 1000, like.mtimeMs / 1000);
    const stats = fs.fstatSync(handle);
    if (mode === undefined || (stats.mode & 0o7777) === mode) return stats;
    fs.fchmodSync(handle, mode);
    return fs.fstatSync(handle);
  } catch (error) {
    // A full disk must leave no part of a file.
    fs.rmSync(entry, { force: true });
    throw error;
  } finally {
    fs.closeSync(handle);
  }
}

/** The owner keeps the access that copying, applying and undoing need. On Windows, a folder's mode means nothing. */
export function usableFolderMode(mode: number): number {
  return IS_WINDOWS ? 0o666 : (mode & 0o777) | 0o700;
}

function setFolderMode(entry: string, mode: number | undefined): void {
  if (mode !== undefined) inside(entry, (folder) => fs.chmodSync(folder, usableFolderMode(mode)));
}

/** With all that is in it. */
export function removeAt(entry: string): void {
  const isFolder = inside(entry, (folder) => fs.readdirSync(folder).map((name) => removeAt(`${folder}/${name}`)));
  unlessMissing(() => (isFolder ? fs.rmdirSync : fs.unlinkSync)(entry));
}

export interface Visitor<Context> {
  /** Gives the context for a folder's own entries, or nothing to pass it by. */
  visit(file: string, stats: fs.Stats, entry: string, context: Context): Context | undefined;
  /** `why` completes "… is left out, since". */
  skip?(file: string, why: string): void;
}

/** Visits all that is below `folder`. */
export function walk<Context>(area: Area, folder: string, visitor: Visitor<Context>, context: Context): void {
  const visitAll = (at: string, parent: string, inherited: Context, depth: number): void => {
    if (depth > MAX_DEPTH) return visitor.skip?.(parent, "it lies too deep");
    for (const name of fs.readdirSync(at)) {
      const [entry, file] = [`${at}/${name}`, parent + path.sep + name];
      try {
        const stats = statsOf(entry);
        if (!stats && name.includes("\uFFFD")) visitor.skip?.(file, "its name is not UTF-8");
        const inner = stats && visitor.visit(file, stats, entry, inherited);
        if (inner !== undefined && stats!.isDirectory())
          inside(entry, (next) => visitAll(next, file, inner, depth + 1));
      } catch (error) {
        if (!hasCode(error, ...UNREADABLE)) throw error;
        visitor.skip?.(file, "it cannot be read");
      }
    }
  };
  const depth = path.relative(area.root, folder).split(path.sep).filter(Boolean).length;
  try {
    inFolder(area, folder, (at) => visitAll(at, folder, context, depth));
  } catch (error) {
    if (!hasCode(error, ...UNREADABLE) || depth === 0) throw error;
    visitor.skip?.(folder, "it cannot be read");
  }
}
