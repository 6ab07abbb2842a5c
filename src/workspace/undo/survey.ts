import { constants, readdirSync, type Stats, statSync } from "node:fs";
import path from "node:path";
import { runsUnknownCode, type Effect, type FileEffect } from "../../policy/effects";
import { foldersAbove, isAtOrBelow, mayAccess, statsOf } from "../../base/files";
import { obstacleAbove } from "../file-state";
import type { Repository } from "./git";
import { type GitRef, refsOf } from "./git-refs";
import { GitView } from "./git-view";
import type { Limits } from "./limits";
import { Listing, type Skipped } from "./listing";
import type { Repositories } from "./repositories";

/** Something that a command could change for good. */
export interface Uncovered extends Skipped {
  readonly path: string;
  /** The command says that it changes this, and does not merely run code that might. */
  readonly isNamed: boolean;
}

/** Where a command's changes are looked for. */
export interface Reach {
  /** What the command names. */
  readonly targets: readonly string[];
  /** The targets that are listed with all below them. */
  readonly trees: readonly string[];
  /** Folders that are listed whole, since git does not know them. */
  readonly plainFolders: readonly string[];
  readonly repositories: readonly {
    readonly repository: Repository;
    readonly index: string;
    readonly refs: readonly GitRef[];
  }[];
}

/** What a command could change and git could not give back, found without copying anything. */
export interface Survey {
  readonly reach: Reach;
  readonly found: ReadonlyMap<string, Stats>;
  /** Paths that are named or tracked, and where nothing is. */
  readonly missing: readonly string[];
  /** The found files that a hard link keeps as well as a copy, since they are only deleted. */
  readonly linkable: ReadonlySet<string>;
  readonly uncovered: readonly Uncovered[];
}

export interface SurveyOptions {
  readonly storeFolder: string;
  readonly repositories: Repositories;
  readonly limits: Limits;
  readonly tooLarge: Map<string, number>;
}

function isTarget(effect: Effect): effect is FileEffect {
  return effect.kind === "write" || effect.kind === "delete";
}

/** Whether it may change files that the call's effects do not name. */
function isUnbounded(effect: Effect): boolean {
  return runsUnknownCode(effect) || (effect.kind === "tool" && !effect.harmless);
}

export function mayChangeFiles(effects: readonly Effect[]): boolean {
  return effects.some((effect) => isTarget(effect) || isUnbounded(effect));
}

/** `scratch` takes a copy of each repository's index. */
export async function takeSurvey(effects: readonly Effect[], scratch: string, options: SurveyOptions): Promise<Survey> {
  const { storeFolder, limits, tooLarge } = options;
  const listing = new Listing({ limits, tooLarge, excludes: (file) => file === storeFolder });
  const named = effects.filter(isTarget).map((effect) => ({ ...effect, file: path.resolve(effect.path.real) }));
  const missing: string[] = [];
  const trees: string[] = [];
  const bareFolders = new Map<string, Stats>();
  for (const { file, kind, tree, folder } of named) {
    const stats = statsOf(file);
    if (!stats) missing.push(file, ...foldersAbove(file).filter((above) => !statsOf(above)));
    if (stats?.isDirectory() && !(tree || folder || kind === "delete")) bareFolders.set(file, stats);
    else trees.push(file);
  }
  for (const tree of trees) await listing.add(tree, true);
  const namedFiles = new Set([...listing.found.keys(), ...listing.skipped.keys()]);

  const { repositories, plainFolders } = effects.some(isUnbounded)
    ? await options.repositories.find()
    : { repositories: [], plainFolders: [] };
  for (const folder of plainFolders) await addChildren(listing, folder);
  const watched = await Promise.all(
    repositories.map(async ({ repository, assumed }, at) => {
      const index = path.join(scratch, `index-${at}`);
      const view = GitView.take(repository, index);
      const [{ tracked, untracked }, refs] = await Promise.all([view.differences(), refsOf(repository)]);
      return { repository, index, refs, tracked: [...tracked, ...assumed], untracked };
    }),
  );
  for (const { repository, tracked, untracked } of watched) {
    // In a submodule or a linked work tree, it is a file that says where git's data is.
    const pointer = path.join(repository.top, ".git");
    if (statsOf(pointer)?.isFile()) await listing.add(pointer);
    for (const file of untracked) await listing.add(file);
    for (const file of await addTracked(listing, tracked)) missing.push(file);
  }

  // These come last, since the listing does not look into what it has found already.
  for (const [folder, stats] of bareFolders) if (!listing.skipped.has(folder)) listing.found.set(folder, stats);

  const deleted = named.filter(({ kind }) => kind === "delete").map(({ file }) => file);
  const onlyDeletes = deleted.length === named.length && !effects.some(isUnbounded);
  const device = statSync(storeFolder).dev;
  const canLink = (file: string, { dev, nlink, uid }: Stats): boolean =>
    dev === device &&
    nlink === 1 &&
    uid === (process.getuid?.() ?? uid) &&
    (onlyDeletes || (listing.generated.has(file) && deleted.some((target) => isAtOrBelow(file, target))));
  const files = [...listing.found].filter(([, stats]) => stats.isFile());
  const linkable = new Set(files.filter(([file, stats]) => canLink(file, stats)).map(([file]) => file));
  const room = { named: limits.namedBytes, other: limits.otherBytes };
  // The small files come first, so that as few as possible go without.
  for (const [file, stats] of files.sort(([, a], [, b]) => a.size - b.size)) {
    const share = namedFiles.has(file) ? "named" : "other";
    const fits = linkable.has(file) || (room[share] -= stats.size) >= 0;
    if (fits && isReadable(file, stats)) continue;
    listing.found.delete(file);
    listing.skipped.set(file, { why: fits ? "it cannot be read" : "it is too large to copy" });
  }
  const reach = {
    targets: named.map(({ file }) => file),
    trees,
    plainFolders,
    repositories: watched.map(({ repository, index, refs }) => ({ repository, index, refs })),
  };
  const uncovered = [...listing.skipped].map(([file, why]) => ({ ...why, path: file, isNamed: namedFiles.has(file) }));
  return { reach, found: listing.found, missing, linkable, uncovered };
}

/** One by one, so that a folder that is too large costs only itself. */
export async function addChildren(listing: Listing, folder: string): Promise<void> {
  if (!statsOf(folder)?.isDirectory()) return;
  for (const name of readdirSync(folder)) await listing.add(path.join(folder, name));
}

/** Returns the files that are not there. Nor is one whose folder a link has replaced. */
export async function addTracked(listing: Listing, files: readonly string[]): Promise<string[]> {
  for (const file of files) if (obstacleAbove(file) === undefined) await listing.add(file);
  return files.filter((file) => !listing.found.has(file) && !listing.skipped.has(file));
}

function isReadable(file: string, { uid, mode }: Stats): boolean {
  return (uid === process.getuid?.() && (mode & 0o400) !== 0) || mayAccess(file, constants.R_OK);
}
