import type { FilePath } from "../policy/effects";
import { join, parentOf, rootOf } from "../policy/places";
import { IgnoreFiles } from "./ignore-files";
import type { FolderEntry } from "./listings";
import type { Resolver } from "./resolver";

/** Outside the workspace a walk most often asks anyway, and may be one of the whole disk. */
export function walkLimit({ real }: FilePath, resolver: Resolver): number {
  return rootOf(real, resolver) ? 300_000 : 30_000;
}

/** How a program goes through a folder. Without any of these, it reaches all that is below it. */
export interface Walk {
  readonly followsLinks?: boolean;
  readonly skipsHidden?: boolean;
  /** In order of precedence. */
  readonly ignoreFiles?: readonly string[];
  /** 1 for the folder's own entries. */
  readonly maxDepth?: number;
  /** The program's own filters, which come first: `true` takes an entry, `false` skips it and all below it. */
  readonly admits?: (found: Found) => boolean | undefined;
}

export interface Found {
  readonly name: string;
  /** From the folder where the walk started. */
  readonly relative: string;
  /** That of the target, for a link that is followed. */
  readonly kind: FolderEntry["kind"];
  readonly path: FilePath;
}

interface Stop {
  readonly folder: FilePath;
  readonly relative: string;
  readonly depth: number;
  readonly ignoring: IgnoreFiles | undefined;
}

/**
 * Calls `visit` for what the walk reaches: for every entry, or else only for folders, links and sensitive files, which
 * costs nothing for the others. Returns the number of files in the folders entered, or `undefined` past the limit.
 */
export function walk(
  start: FilePath,
  how: Walk,
  resolver: Resolver,
  every: boolean,
  visit: (found: Found) => void,
): number | undefined {
  const ignoring = how.ignoreFiles && ignoreFilesAbove(start.real, how.ignoreFiles, resolver);
  const stops: Stop[] = [{ folder: start, relative: "", depth: 1, ignoring }];
  const linkedFolders = new Set<string>();
  const limit = walkLimit(start, resolver);
  let [entries, files] = [0, 0];
  for (const { folder, relative: at, depth, ignoring: outer } of stops) {
    if (depth > (how.maxDepth ?? Infinity)) continue;
    const listing = resolver.listing(folder.real);
    entries += listing.entries.length + 1;
    files += listing.files;
    if (entries > limit) return undefined;
    const ignoring = outer?.entering(folder.real, listing, resolver);
    for (const entry of every ? listing.entries : listing.notable) {
      const { name } = entry;
      let { kind } = entry;
      let path: FilePath = { spelled: join(folder.spelled, name), real: entry.path };
      if (kind === "link" && how.followsLinks) {
        const { real, stats } = resolver.locate(name, folder);
        [kind, path] = [stats?.isDirectory() ? "folder" : "file", { spelled: path.spelled, real }];
      }
      const found = { name, relative: at + name, kind, path };
      const skipped = (): boolean => ignoring?.ignores(entry) ?? (how.skipsHidden === true && name.startsWith("."));
      if (!(how.admits?.(found) ?? !skipped())) continue;
      visit(found);
      if (kind !== "folder" || (entry.kind === "link" && linkedFolders.has(entry.path))) continue;
      if (entry.kind === "link") linkedFolders.add(entry.path);
      // Past a link, a rule's path and the real one differ.
      const inner = entry.kind === "link" ? undefined : ignoring;
      stops.push({ folder: path, relative: `${found.relative}/`, depth: depth + 1, ignoring: inner });
    }
  }
  return files;
}

/** Those of the folders above, up to the repository's top. */
function ignoreFilesAbove(folder: string, names: readonly string[], resolver: Resolver): IgnoreFiles {
  const parent = parentOf(folder);
  if (parent === folder || resolver.listing(folder).hidden.includes(".git")) return new IgnoreFiles(names);
  return ignoreFilesAbove(parent, names, resolver).entering(parent, resolver.listing(parent), resolver);
}
