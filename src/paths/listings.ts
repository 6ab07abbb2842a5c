import { readdirSync, statSync, type Dirent, type Stats } from "node:fs";
import { hasSettled } from "../base/files";
import { hasCode } from "../base/errors";
import { join } from "../policy/places";
import { isSensitivePath } from "../policy/sensitive";

export interface FolderEntry {
  readonly name: string;
  readonly path: string;
  readonly kind: "file" | "folder" | "link";
  /** Its path is that of a secret or protected file. */
  readonly sensitive: boolean;
}

export interface Listing {
  readonly entries: readonly FolderEntry[];
  /** The entries that are not ordinary files, which is all that most walks need to see. */
  readonly notable: readonly FolderEntry[];
  /** The names that start with a dot. */
  readonly hidden: readonly string[];
  readonly sensitiveLinks: readonly string[];
  /** How many entries are not folders. */
  readonly files: number;
}

const EMPTY: Listing = { entries: [], notable: [], hidden: [], sensitiveLinks: [], files: 0 };
const MAX_KEPT_ENTRIES = 500_000;

const kept = new Map<string, { readonly stats: Stats; readonly listing: Listing }>();
let keptEntries = 0;

/**
 * What a folder holds now; nothing where it cannot be opened. Listings are kept, and checked against the folder's change
 * time on each use, so this index of sensitive files costs one `stat` for a folder and is never out of date.
 */
export function listingOf(folder: string): Listing {
  try {
    const stats = statSync(folder, { throwIfNoEntry: false });
    if (!stats?.isDirectory()) return EMPTY;
    const known = kept.get(folder);
    if (known && isUnchanged(known.stats, stats)) return known.listing;
    const settled = hasSettled(Math.max(stats.ctimeMs, stats.mtimeMs));
    const entries = readdirSync(folder, { withFileTypes: true }).map((found) => entryOf(folder, found));
    const listing = {
      entries,
      notable: entries.filter(({ kind, sensitive }) => sensitive || kind !== "file"),
      hidden: entries.map(({ name }) => name).filter((name) => name.startsWith(".")),
      sensitiveLinks: entries.filter(({ kind, sensitive }) => sensitive && kind === "link").map(({ path }) => path),
      files: entries.filter(({ kind }) => kind !== "folder").length,
    };
    if (settled) keep(folder, stats, listing);
    return listing;
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR", "EACCES", "ELOOP", "ENAMETOOLONG")) return EMPTY;
    throw error;
  }
}

function isUnchanged(then: Stats, now: Stats): boolean {
  return then.ino === now.ino && then.ctimeMs === now.ctimeMs && then.mtimeMs === now.mtimeMs;
}

function keep(folder: string, stats: Stats, listing: Listing): void {
  keptEntries += listing.entries.length + 1;
  if (keptEntries > MAX_KEPT_ENTRIES) {
    kept.clear();
    keptEntries = 0;
  }
  kept.set(folder, { stats, listing });
}

function entryOf(folder: string, found: Dirent): FolderEntry {
  const path = join(folder, found.name);
  const kind = found.isDirectory() ? "folder" : found.isSymbolicLink() ? "link" : "file";
  return { name: found.name, path, kind, sensitive: isSensitivePath(path) };
}
