import { accessSync, constants, statSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { realPathOf } from "../base/files";
import { join } from "../policy/places";
import { listingOf, type Listing } from "./listings";
import { hasCode, orUndefined } from "../base/errors";

const MAX_ENTRIES = 2_000_000;
/** How many files are judged before the event loop gets a turn. */
const BATCH = 2000;
/** What Node puts in place of bytes that are not UTF-8. No path that we can spell leads to such an entry. */
const UNSPELLABLE = "\uFFFD";

export interface HiddenPath {
  readonly path: string;
  readonly isFolder: boolean;
}

/** What one folder's own entries come to. */
interface Judged {
  readonly folders: readonly string[];
  readonly files: readonly string[];
  readonly links: readonly string[];
  readonly showsFiles: boolean;
  readonly isUnspellable: boolean;
}

/**
 * Finds every file that must not be read. A folder is judged again only when its listing changed, so a search costs one
 * `stat` for each folder and is never out of date. Make a new index when the rules change.
 */
export class HiddenFiles {
  private judged = new WeakMap<Listing, Judged>();
  private aliases = "";
  private work = 0;

  constructor(
    private readonly judge: (path: string, isReal: boolean) => boolean,
    /** The folders in which a link with a secret name makes its target secret too. */
    private readonly linkFolders: readonly string[],
  ) {}

  /** Real paths, where a folder stands for all that is below it. `closed` folders are not entered, and `visit` gets all others. */
  async below(
    tops: readonly string[],
    closed: readonly string[] = [],
    visit?: (folder: string, listing: Listing) => void,
  ): Promise<HiddenPath[]> {
    // Such a link makes a secret of files in folders that did not change.
    const links = this.linkFolders.flatMap((top) => listingOf(top).sensitiveLinks);
    const aliases = links.map((link) => `${link}\0${realPathOf(link)}`).join("\0");
    if (aliases !== this.aliases) [this.aliases, this.judged] = [aliases, new WeakMap()];

    const hidden: HiddenPath[] = [];
    const folders = [...tops];
    const hideAll = new Map<string, Judged>();
    let entries = 0;
    for (const folder of folders) {
      const listing = listingOf(folder);
      visit?.(folder, listing);
      entries += listing.entries.length;
      if (entries > MAX_ENTRIES) throw new Error("the workspace has more than 2,000,000 files to check for secrets");
      const judged = this.judged.get(listing) ?? this.judgeEntries(listing);
      if (this.work > BATCH) this.work = await nextTurn(0);
      if (judged.isUnspellable || (listing.entries.length === 0 && !canList(folder))) {
        if (tops.includes(folder)) throw new Error(`${folder} cannot be listed, or holds a name that is not UTF-8`);
        hidden.push({ path: folder, isFolder: true });
        continue;
      }
      for (const inner of judged.folders) if (!closed.includes(inner)) folders.push(inner);
      for (const path of judged.files) hidden.push({ path, isFolder: false });
      for (const link of judged.links) hidden.push(...targetOf(link));
      if (!judged.showsFiles) hideAll.set(folder, judged);
    }
    const whole = this.wholeFolders(hideAll).filter((path) => !tops.includes(path));
    return [...hidden, ...whole.map((path) => ({ path, isFolder: true }))];
  }

  /** The hidden files among a folder's own entries. */
  directlyIn(folder: string): HiddenPath[] {
    const listing = listingOf(folder);
    const { files, links } = this.judged.get(listing) ?? this.judgeEntries(listing);
    return [...files, ...links].flatMap(targetOf);
  }

  /** The folders in which every file is hidden, as any new one would be. `hideAll` has parents before children. */
  private wholeFolders(hideAll: ReadonlyMap<string, Judged>): string[] {
    const [nothingShown, holdsHidden] = [new Set<string>(), new Set<string>()];
    for (const [folder, { folders, files }] of [...hideAll].reverse()) {
      if (!folders.every((inner) => nothingShown.has(inner))) continue;
      nothingShown.add(folder);
      if (files.length > 0 || folders.some((inner) => holdsHidden.has(inner))) holdsHidden.add(folder);
    }
    return [...holdsHidden].filter((folder) => this.hidesAllIn(folder));
  }

  private judgeEntries(listing: Listing): Judged {
    const [folders, files, links]: [string[], string[], string[]] = [[], [], []];
    for (const { path, kind } of listing.entries) {
      if (kind === "folder") folders.push(path);
      else if (kind === "link") {
        if (targetOf(path)[0]?.isFolder ? this.hidesAllIn(path) : this.isHidden(path)) links.push(path);
      } else if (this.isHidden(path, true)) files.push(path);
    }
    const showsFiles = files.length + links.length < listing.files;
    const isUnspellable = [...folders, ...files, ...links].some(
      (path) => path.includes(UNSPELLABLE) && !realPathOf(path),
    );
    const judged = { folders, files, links, showsFiles, isUnspellable };
    this.judged.set(listing, judged);
    this.work += listing.entries.length;
    return judged;
  }

  private hidesAllIn(folder: string): boolean {
    return this.isHidden(join(folder, "any file"));
  }

  private isHidden(path: string, isReal = false): boolean {
    return orUndefined(() => this.judge(path, isReal)) ?? true;
  }
}

export function targetOf(link: string): HiddenPath[] {
  const path = realPathOf(link);
  const stats = path === undefined ? undefined : statSync(path, { throwIfNoEntry: false });
  return stats ? [{ path: path!, isFolder: stats.isDirectory() }] : [];
}

/** A folder that is gone has nothing to hide. */
function canList(folder: string): boolean {
  try {
    accessSync(folder, constants.R_OK | constants.X_OK);
    return true;
  } catch (error) {
    return hasCode(error, "ENOENT");
  }
}
