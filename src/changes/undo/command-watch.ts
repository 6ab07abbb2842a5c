import { rmSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Effect, FileEffect } from "../../policy/effects";
import { messageOf } from "../../policy/errors";
import { plural } from "../../policy/text";
import { ABSENT, foldersAbove, isBelow, isGarbled, statsOf } from "../file-state";
import { newEmptyFolders } from "./empty-folders";
import { type Differences, GitView, type Repository } from "./git-view";
import { isDiskFull, type Keeper, lost } from "./keeper";
import { type Kept, sameKept } from "./run-store";

export interface Found {
  readonly path: string;
  readonly before: Kept;
  readonly after: Kept;
}

function isTarget(effect: Effect): effect is FileEffect {
  return effect.kind === "write" || effect.kind === "delete";
}

/** Whether it may change files that the call's effects do not name. */
function isUnbounded(effect: Effect): boolean {
  if (isTarget(effect)) return effect.tree === true;
  if (effect.kind === "run") return !effect.understood;
  return effect.kind === "opaque" || (effect.kind === "tool" && !effect.harmless);
}

export function mayChangeFiles(effects: readonly Effect[]): boolean {
  return effects.some((effect) => isTarget(effect) || isUnbounded(effect));
}

/** Finds what one command changed, by looking before and after. What it cannot cover goes to `gaps`. */
export class CommandWatch {
  readonly gaps: string[] = [];
  private readonly before = new Map<string, Kept>();
  /** Folders of which all is in `before`, so that anything else in them is new. */
  private readonly trees = new Set<string>();
  private readonly views: { view: GitView; earlier: Differences }[] = [];
  private startedAt = 0;

  constructor(private readonly keeper: Keeper) {}

  async start(effects: readonly Effect[], repositories: () => Promise<(Repository | string)[]>): Promise<void> {
    const { keeper } = this;
    keeper.refill();
    for (const target of effects.filter(isTarget)) await this.noting(() => this.keepTarget(target));
    if (!effects.some(isUnbounded)) return;
    for (const repository of await repositories()) {
      if (typeof repository !== "string") await this.noting(() => this.keepUncommitted(repository));
      else if (effects.some((effect) => !isTarget(effect) && isUnbounded(effect))) this.gaps.push(repository);
    }
    // The file system's clock lags the process's, so a file's time is only comparable to another file's.
    const marker = keeper.store.scratch();
    writeFileSync(marker, "");
    this.startedAt = statSync(marker).ctimeMs;
    rmSync(marker);
  }

  async finish(): Promise<Found[]> {
    const { keeper, before } = this;
    keeper.refill();
    for (const tree of this.trees) await this.noting(() => this.addNewFiles(tree));
    for (const { view, earlier } of this.views) await this.noting(() => this.addSeenByGit(view, earlier));
    this.dispose();
    const found: Found[] = [];
    await inTurns(before, ([file, old]) => {
      const after = keeper.keep(file, old);
      if (!sameKept(old, after)) found.push({ path: file, before: old, after });
    });
    return found.map((change) => ({ ...change, before: keeper.regained(change.before) }));
  }

  dispose(): void {
    for (const { view } of this.views) view.dispose();
  }

  private async noting(step: () => Promise<void> | void): Promise<void> {
    try {
      await step();
    } catch (error) {
      if (isDiskFull(error) && this.startedAt === 0) throw error;
      this.gaps.push(`Some of its changes may be missing: ${messageOf(error)}`);
    }
  }

  private isNew(file: string): boolean {
    return !this.before.has(file) && !isBelow(file, this.keeper.store.folder);
  }

  private withoutGarbled(files: readonly string[]): string[] {
    for (const file of files.filter(isGarbled)) this.gaps.push(`${file} cannot be undone: its name is not UTF-8.`);
    return files.filter((file) => !isGarbled(file));
  }

  private keepAll(files: readonly string[]): Promise<void> {
    return inTurns(files, (file) => this.isNew(file) && this.before.set(file, this.keeper.keep(file)));
  }

  private async keepTarget({ path: { real }, tree, folder, kind }: FileEffect): Promise<void> {
    const file = path.resolve(real);
    const stats = statsOf(file);
    if (file.split(path.sep).includes(".git")) {
      if (kind === "delete" && path.basename(file) === ".git")
        this.gaps.push(`Git's own data in ${file} was not kept.`);
      return;
    }
    if (stats && !stats.isFile() && !stats.isDirectory() && !stats.isSymbolicLink()) return;
    await this.keepAll([file, ...(stats ? [] : foldersAbove(file).filter((above) => !statsOf(above)))]);
    if (stats && !(stats.isDirectory() && (tree || folder || kind === "delete"))) return;
    const below = this.keeper.list(file);
    if (!below) return void this.gaps.push(this.tooMany(`${file} held`, "so only what git sees of it was kept"));
    this.trees.add(file);
    await this.keepAll(this.withoutGarbled(below));
    if (kind !== "delete") return;
    const nested = [file, ...below].filter((name) => this.before.get(name)?.kind === "folder");
    for (const data of nested.map((name) => path.join(name, ".git")).filter(statsOf)) {
      this.gaps.push(`Git's own data in ${data} was not kept.`);
    }
  }

  private tooMany(subject: string, consequence: string): string {
    return `${subject} more than ${plural(this.keeper.limits.files, "file")}, ${consequence}.`;
  }

  private addNewFiles(tree: string): void {
    const below = this.keeper.list(tree);
    if (!below) this.gaps.push(this.tooMany(`${tree} came to hold`, "so only the new ones that git sees are known"));
    for (const file of below ?? []) if (this.isNew(file)) this.before.set(file, ABSENT);
  }

  private async keepUncommitted(repository: Repository): Promise<void> {
    const view = new GitView(repository, this.keeper.store.scratch());
    const earlier = await view.differences().catch((error: unknown) => {
      view.dispose();
      throw error;
    });
    this.views.push({ view, earlier });
    await this.keepAll(
      this.capped([...earlier.tracked, ...earlier.untracked], `${view.top} had uncommitted changes in`),
    );
  }

  private capped(files: readonly string[], subject: string): readonly string[] {
    const { files: most } = this.keeper.limits;
    if (files.length > most) this.gaps.push(this.tooMany(subject, "and the rest were not kept"));
    return files.slice(0, most);
  }

  private async addSeenByGit(view: GitView, earlier: Differences): Promise<void> {
    const [now, tops] = await Promise.all([view.differences(), view.untrackedTops()]);
    const seen = new Set([...earlier.tracked, ...earlier.untracked]);
    const fresh = (files: readonly string[], subject: string): readonly string[] =>
      this.capped(this.withoutGarbled(files.filter((file) => !seen.has(file) && this.isNew(file))), subject);
    this.withoutGarbled(earlier.untracked.filter((file) => isGarbled(file) && !now.untracked.includes(file)));
    await this.keepFromIndex(view, fresh(now.tracked, "It changed"));
    const gone = new Set([...this.before].flatMap(([file, kept]) => (statsOf(file) ? [] : identityOf(kept))));
    for (const file of fresh(now.untracked, "It created")) {
      const stats = statsOf(file);
      if (stats?.isDirectory()) this.gaps.push(`${file} is a repository of its own, which was not kept.`);
      if (!stats || stats.isDirectory()) continue;
      // An old file that git lists for the first time was moved here, or it was ignored. Undo may not delete the latter.
      const isCreated = this.wasBorn(file) || identityOf(this.keeper.keep(file)).some((identity) => gone.has(identity));
      if (!isCreated) {
        this.before.set(file, lost("git did not see it before the command"));
        continue;
      }
      this.before.set(file, ABSENT);
      this.addNewFolders(file, view.top);
    }
    const emptyFolders = tops.flatMap((top) => newEmptyFolders(top, this.startedAt));
    for (const folder of fresh(emptyFolders, "It created")) this.before.set(folder, ABSENT);
  }

  /** Git lists no folders. One above a new file is new if it was just made, or if the file came inside it. */
  private addNewFolders(file: string, top: string): void {
    let cameInside = true;
    let below = statsOf(file);
    for (const folder of foldersAbove(file).filter((above) => isBelow(above, top))) {
      cameInside &&= below !== undefined && below.ctimeMs < this.startedAt;
      below = statsOf(folder);
      const isMade = (below?.birthtimeMs ?? 0) >= this.startedAt;
      if ((cameInside || isMade) && this.isNew(folder)) this.before.set(folder, ABSENT);
    }
  }

  private wasBorn(file: string): boolean {
    const stats = statsOf(file);
    return stats !== undefined && (stats.birthtimeMs || stats.ctimeMs) >= this.startedAt;
  }

  private async keepFromIndex(view: GitView, files: readonly string[]): Promise<void> {
    const folder = this.keeper.store.scratch();
    try {
      const copies = await view.export(files, folder);
      await inTurns(files.entries(), ([index, file]) => {
        this.before.set(file, withModeOf(file, this.keeper.keep(copies[index]!)));
      });
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }
}

function identityOf(kept: Kept): string[] {
  return kept.kind === "file" ? [kept.hash] : kept.kind === "link" ? [`link ${kept.target}`] : [];
}

/** Git knows only whether a file was executable. */
function withModeOf(file: string, kept: Kept): Kept {
  const stats = statsOf(file);
  if (kept.kind !== "file" || !stats?.isFile() || (stats.mode ^ (kept.mode ?? 0)) & 0o100) return kept;
  return { ...kept, mode: stats.mode & 0o7777 };
}

/** Files are read synchronously, which is fastest, so other work gets a turn now and then. */
async function inTurns<Item>(items: Iterable<Item>, visit: (item: Item) => unknown): Promise<void> {
  let count = 0;
  for (const item of items) {
    visit(item);
    if (++count % 200 === 0) await setImmediate();
  }
}
