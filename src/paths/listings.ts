import { readdirSync, statSync, type Dirent, type Stats } from "node:fs";
import { hasSettled, statsOf } from "../base/files";
import { unlessMissing } from "../base/errors";
import { join } from "../policy/places";
import { isSensitivePath } from "../policy/sensitive";
import type { DraftFiles } from "./draft-view";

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
  /** When an entry last came or went. */
  readonly changedAt?: number;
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
  return orEmpty(() => {
    const stats = statSync(folder, { throwIfNoEntry: false });
    if (!stats?.isDirectory()) return EMPTY;
    const known = kept.get(folder);
    if (known && isUnchanged(known.stats, stats)) return known.listing;
    const settled = hasSettled(Math.max(stats.ctimeMs, stats.mtimeMs));
    const entries = readdirSync(folder, { withFileTypes: true }).map((found) => entryOf(folder, found, found.name));
    const listing = { ...listingFrom(entries), changedAt: stats.ctimeMs };
    if (settled) keep(folder, stats, listing);
    return listing;
  });
}

/** What a real path's folder holds in a draft. It is not kept: a folder of several layers has the times of only one. */
export function draftListing(folder: string, view: DraftFiles): Listing {
  const reached = view.reach(folder);
  if (reached === folder) return listingOf(folder);
  // A link stands in for each secret file. Unless the draft holds all, a command may run on the real one.
  const asReal = ({ name, path, kind }: FolderEntry): FolderEntry | undefined => {
    const stats = kind === "link" && !view.holdsAll && view.reach(path) === path ? statsOf(path) : undefined;
    return stats && entryOf(folder, stats, name);
  };
  return orEmpty(() => {
    if (!statsOf(reached)?.isDirectory()) return EMPTY;
    const entries = readdirSync(reached, { withFileTypes: true }).map((found) => entryOf(folder, found, found.name));
    return listingFrom(entries.map((entry) => asReal(entry) ?? entry));
  });
}

function orEmpty(list: () => Listing): Listing {
  return unlessMissing(list, "ENOTDIR", "EACCES", "EPERM", "ELOOP", "ENAMETOOLONG") ?? EMPTY;
}

function listingFrom(entries: readonly FolderEntry[]): Listing {
  return {
    entries,
    notable: entries.filter(({ kind, sensitive }) => sensitive || kind !== "file"),
    hidden: entries.map(({ name }) => name).filter((name) => name.startsWith(".")),
    sensitiveLinks: entries.filter(({ kind, sensitive }) => sensitive && kind === "link").map(({ path }) => path),
    files: entries.filter(({ kind }) => kind !== "folder").length,
  };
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

function entryOf(folder: string, found: Dirent | Stats, name: string): FolderEntry {
  const path = join(folder, name);
  const kind = found.isDirectory() ? "folder" : found.isSymbolicLink() ? "link" : "file";
  return { name, path, kind, sensitive: isSensitivePath(path) };
}
