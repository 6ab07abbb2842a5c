import { readFileSync, type Stats } from "node:fs";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { orUndefined } from "../../base/errors";
import { foldersAbove, isBelow, statsOf, textOf, usualSpelling } from "../../base/files";
import { sizeText } from "../../base/text";
import { HiddenFiles } from "../../paths/hidden-files";
import { type Listing, listingOf } from "../../paths/listings";
import { portablePath } from "../../paths/platform";
import { hostMountPoints } from "../../sandbox/bubblewrap/mounts";
import { MAX_FILE_BYTES } from "../file-state";
import { blobId, git } from "../undo/git";
import { isGenerated } from "../undo/listing";
import { UNREADABLE } from "./confined";
import { IgnoreRules } from "./ignore-rules";
import { type DraftRepository, repositoryAt } from "./repositories";

/** Git-ignored files and folders up to this size are copied, so that the folders above them can be renamed. */
const COPIED = { entries: 300, bytes: 8 * 2 ** 20 };
const MAX_COPIED_BYTES = 16 * 2 ** 30;

/** Which files a draft must not hold. */
export interface Hiding {
  /** It is secret, or a rule restricts it. */
  isHidden(path: string, isReal?: boolean): boolean;
  isRestricted(path: string): boolean;
  /** The same for as long as those two follow the same rules. */
  readonly hidingKey: string;
}

/** One path of the real workspace. A `shared` one is too large to copy, and shows through the overlay. */
export interface Found {
  readonly kind: "file" | "link" | "folder" | "hidden" | "shared";
  readonly stats: Stats;
  /** Set where git ignores it: the topmost such path at or above this one. */
  readonly top?: string;
}

export interface Survey {
  /** A folder comes before what is in it. */
  readonly found: Map<string, Found>;
  readonly repositories: SurveyedRepository[];
  /** Of the folders that were entered. */
  readonly listings: Map<string, Listing>;
  readonly hiddenInShared: string[];
  /** When an entry last came or went, at any depth of a shared folder. */
  sharedChangedAt: number;
}

export interface SurveyedRepository extends DraftRepository {
  /** The hashes of the files in its index, by absolute path. */
  readonly tracked: ReadonlyMap<string, string>;
  /** The paths in it that a draft lacks, and that git must take for neither new nor deleted. */
  readonly hidden: string[];
}

interface Context {
  readonly rules: IgnoreRules;
  readonly repository?: SurveyedRepository;
  readonly trackedFolders?: ReadonlySet<string>;
  readonly top?: string;
}

let lastIndex: { readonly key: string; readonly files: HiddenFiles } | undefined;

/** An index is as old as the rules that it was made for, and serves every run under them. */
export function hiddenFilesFor(hiding: Hiding, linkFolders: readonly string[]): HiddenFiles {
  const key = JSON.stringify([hiding.hidingKey, linkFolders]);
  if (lastIndex?.key !== key)
    lastIndex = { key, files: new HiddenFiles((...path) => hiding.isHidden(...path), linkFolders) };
  return lastIndex.files;
}

/** Lists what a draft takes from the workspace as it is now. `isShared` overrules the choice by size. */
export async function survey(
  trees: readonly string[],
  home: string,
  hiding: Hiding,
  isShared?: (file: string) => boolean,
): Promise<Survey> {
  const closed = [home, ...trees.map((tree) => path.join(tree, ".git"))];
  const times: [string, number][] = [];
  const noteTime = (folder: string, { changedAt = 0 }: Listing): number => times.push([folder, changedAt]);
  // Policy writes paths with `/`. A draft keeps them as the system does.
  const index = hiddenFilesFor(hiding, [...trees, home].map(portablePath));
  const below = await index.below(trees.map(portablePath), closed.map(portablePath), noteTime);
  const all = below.map((each) => usualSpelling(each.path));
  const hidden = new Set([...closed, ...all.filter((file) => !isPublic(file, hiding))]);
  const result: Survey = {
    found: new Map(),
    listings: new Map(),
    repositories: [],
    hiddenInShared: [],
    sharedChangedAt: 0,
  };
  const mountPoints = hostMountPoints();
  let bytes = 0;

  async function enter(folder: string, outer: Context, mayShare: boolean): Promise<void> {
    const listing = listingOf(folder);
    const { entries, hidden: dotted } = listing;
    result.listings.set(folder, listing);
    const base = dotted.includes(".git") ? await repositoryContext(folder, outer) : outer;
    const ownRules = dotted.includes(".gitignore") && !base.top ? textOf(path.join(folder, ".gitignore")) : undefined;
    const context = { ...base, rules: base.rules.with(folder, ownRules) };
    for (const { name } of entries) {
      const file = path.join(folder, name);
      const stats = statsOf(file, ...UNREADABLE);
      if (!stats || !(stats.isFile() || stats.isDirectory() || stats.isSymbolicLink())) continue;
      if (result.found.size % 2000 === 0) await setImmediate();
      const top = context.top ?? (isIgnored(file, stats, context) ? file : undefined);
      const plain = stats.isDirectory() ? "folder" : stats.isFile() ? "file" : "link";
      const isHidden = name !== ".git" && hidden.has(file) && !isCommitted(file, stats, context, hiding);
      const shares = top === file && !isHidden && (isShared?.(file) ?? (mayShare && isOurs(stats) && isLarge(file)));
      result.found.set(file, { kind: isHidden ? "hidden" : shares ? "shared" : plain, stats, top });
      if (isHidden) context.repository?.hidden.push(file);
      if (isHidden || shares) continue;
      if (plain === "folder" && name !== ".git") await enter(file, { ...context, top }, mayShare);
      if ((bytes += stats.size) > MAX_COPIED_BYTES)
        throw new Error(`the workspace has more than ${sizeText(MAX_COPIED_BYTES)} of files to copy`);
    }
  }

  async function repositoryContext(folder: string, outer: Context): Promise<Context> {
    const found = repositoryAt(folder, home);
    if (!found) return outer;
    const rows = (await git(folder, ["ls-files", "-z", "--stage"]).catch(() => "")).matchAll(/ (\w+) \d\t([^\0]+)\0/g);
    const tracked = new Map([...rows].map(([, hash, name]) => [path.join(folder, name!), hash!]));
    const parents = new Set([...tracked.keys()].map((file) => path.dirname(file)));
    const trackedFolders = new Set([...parents, ...[...parents].flatMap(foldersAbove)]);
    const repository = { ...found, tracked, hidden: [] };
    result.repositories.push(repository);
    return { top: outer.top, repository, trackedFolders, rules: new IgnoreRules().with(folder, found.excludes) };
  }

  // Linux allows no overlay over a folder that holds a mount point.
  for (const tree of trees)
    await enter(tree, { rules: new IgnoreRules() }, !mountPoints.some((point) => isBelow(point, tree)));
  const isInShared = (file: string): boolean => {
    const above = foldersAbove(file);
    return above.some((each) => result.found.get(each)?.kind === "shared") && !above.some((each) => hidden.has(each));
  };
  result.hiddenInShared.push(...[...hidden].filter(isInShared).sort());
  const shared = [...result.found].flatMap(([file, { kind }]) => (kind === "shared" ? `${file}/` : []));
  for (const [folder, at] of times)
    if (at > result.sharedChangedAt && shared.some((top) => `${folder}/`.startsWith(top))) result.sharedChangedAt = at;
  return result;
}

function isIgnored(file: string, stats: Stats, { rules, repository, trackedFolders }: Context): boolean {
  if (repository?.tracked.has(file) || trackedFolders?.has(file) || path.basename(file) === ".git") return false;
  const names = (): string[] => listingOf(file).entries.map(({ name }) => name);
  return rules.ignores(file, stats.isDirectory()) || (stats.isDirectory() && isGenerated(file, names()));
}

/** What git already holds is no secret, since the sandbox can read the history. A rule hides it even so. */
function isCommitted(file: string, stats: Stats, { repository }: Context, hiding: Hiding): boolean {
  const hash = repository?.tracked.get(file);
  if (hash === undefined || !stats.isFile() || stats.size > MAX_FILE_BYTES || hiding.isRestricted(file)) return false;
  return orUndefined(() => blobId(readFileSync(file), hash.length)) === hash;
}

/** Python's HTTP clients load this list of authorities on import. It is hidden only along with its package. */
function isPublic(file: string, hiding: Hiding): boolean {
  return (
    portablePath(file).endsWith("/certifi/cacert.pem") && !hiding.isHidden(file.replace(/cacert\.pem$/, "core.py"))
  );
}

/** An overlay without privileges cannot change a file of another owner or group. */
function isOurs({ uid, gid }: Stats): boolean {
  return uid === process.geteuid!() && gid === process.getegid!();
}

function isLarge(top: string): boolean {
  const queue = [top];
  let bytes = 0;
  for (const file of queue) {
    const stats = statsOf(file, "EACCES");
    if (stats?.isDirectory()) for (const entry of listingOf(file).entries) queue.push(entry.path);
    if (queue.length > COPIED.entries || (bytes += stats?.size ?? 0) > COPIED.bytes) return true;
  }
  return false;
}
