import { readlinkSync, type Stats } from "node:fs";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { messageOf, orUndefined } from "../../base/errors";
import { plural } from "../../base/text";
import { foldersAbove, isBelow, stampOf, statsOf } from "../../base/files";
import { ABSENT, hashFile, MAX_FILE_BYTES, obstacleAbove, readDiskState } from "../file-state";
import { pathsIn } from "../needs-recovery";
import type { Baseline, Copied, Seen } from "./baseline";
import { type Blobs, type Kept, sameKept } from "./blobs";
import { type Copies, copyName } from "./copies";
import type { Repository } from "./git";
import { type GitRef, pathOfRef, refsOf } from "./git-refs";
import { GitView } from "./git-view";
import type { Limits } from "./limits";
import { Listing } from "./listing";
import type { Gap } from "./run-store";
import { addChildren, addTracked } from "./survey";

export interface Difference {
  readonly before: Kept;
  readonly after: Kept;
}

export interface ComparisonOptions {
  readonly storeFolder: string;
  /** The watch's own folder. */
  readonly scratch: string;
  readonly copies: Copies;
  readonly blobs: Blobs;
  readonly limits: Limits;
  /** Paths that are reported even where they are as they were, since someone else changed them meanwhile. */
  readonly disturbed: ReadonlySet<string>;
  /** Where the command was cut off: the time after which it changed nothing. */
  readonly endedBy?: number;
}

/** A file's time may lag the process's clock by a tick of the kernel. */
const CLOCK_LAG_MS = 20;

/** Finds how the files differ from a baseline, and keeps both versions of each one that does. */
export class Comparison {
  readonly differences = new Map<string, Difference>();
  readonly gaps: Omit<Gap, "call">[] = [];
  /** The copies that are still up to date. */
  readonly current = new Set<string>();
  private readonly before: Map<string, Seen>;
  private readonly fromGit = new Map<string, Kept>();
  private readonly listing: Listing;
  /** The inode numbers of the old files, cut to the 32 bits that git has. */
  private readonly inodes = new Set<number>();
  /** The contents of the clean files that changed. Git for Windows has no inode numbers. */
  private readonly hashes = new Set<string>();
  private readonly foreign: string[] = [];
  private readonly targets: ReadonlySet<string>;
  private readonly ceiling: number;

  constructor(
    private readonly baseline: Baseline,
    private readonly options: ComparisonOptions,
  ) {
    this.before = new Map(baseline.files);
    this.targets = new Set(baseline.targets);
    for (const seen of this.before.values()) if (seen.kind === "copied") this.inodes.add(seen.ino % 2 ** 32);
    this.ceiling = options.blobs.written + options.limits.resultBytes;
    const excludes = (file: string, names?: readonly string[]): boolean => this.excludes(file, names);
    this.listing = new Listing({ limits: options.limits, tooLarge: new Map(), excludes });
  }

  async run(): Promise<void> {
    const { baseline, listing, before, fromGit } = this;
    for (const tree of baseline.trees) if (obstacleAbove(tree) === undefined) await listing.add(tree, true);
    for (const folder of baseline.plainFolders) await addChildren(listing, folder);
    for (const [at, watched] of baseline.repositories.entries()) {
      await this.addRepository(watched, path.join(this.options.scratch, `export-${at}`)).catch((error: unknown) => {
        const why = statsOf(watched.repository.data) ? messageOf(error) : "its own data was deleted";
        this.gaps.push({ text: `Git cannot give back what was in ${watched.repository.top}: ${why}.` });
      });
    }
    for (const [file, { why }] of listing.skipped) {
      this.note(`Undo leaves what is new in ${file}: ${why}.`);
    }
    const known = new Set([...before.keys(), ...fromGit.keys()]);
    const spellings = new Map([...known].map((file) => [folded(file), file]));
    let count = 0;
    for (const file of new Set([...known, ...listing.found.keys()])) {
      if (++count % 500 === 0) await setImmediate();
      try {
        if (known.has(file)) this.compareOld(file);
        else if (!this.isRespelled(file, spellings.get(folded(file)))) this.compareNew(file);
      } catch (error) {
        this.gaps.push({ text: `${file} cannot be undone: ${messageOf(error).replace(/\.$/, "")}.` });
      }
    }
    const [first, ...rest] = this.foreign;
    if (first === undefined) return;
    const others = rest.length > 0 ? `, and ${plural(rest.length, "other such file")}` : "";
    this.note(`Undo leaves ${first}, which was moved here from a place that it did not keep${others}.`);
  }

  /** For what undo leaves alone, where nothing is known to be lost. */
  private note(text: string): void {
    this.gaps.push({ text, isNote: true });
  }

  /** Git's own data is not undone, nor is a repository that the command made. */
  private excludes(file: string, names: readonly string[] | undefined): boolean {
    const isLeftOut = file === this.options.storeFolder || this.before.get(file)?.kind === "skipped";
    if (!names) return isLeftOut || path.basename(file) === ".git";
    const isNewRepository = names.includes(".git") && this.before.get(file)?.kind !== "folder" && !this.isTop(file);
    if (isNewRepository) this.note(`Undo leaves ${file}, which is a repository of its own.`);
    return isNewRepository;
  }

  /** On a volume that ignores case, both names are one file, which undo would otherwise remove as a new one. */
  private isRespelled(file: string, old: string | undefined): boolean {
    if (old === undefined || obstacleAbove(old) !== undefined) return false;
    const stats = this.listing.found.get(file)!;
    if (statsOf(old)?.ino !== stats.ino || (stats.isFile() && stats.nlink > 1)) return false;
    if (path.basename(old) !== path.basename(file)) this.note(`Undo leaves ${file} its new name. It was ${old}.`);
    return true;
  }

  private isTop(folder: string): boolean {
    return this.baseline.repositories.some(({ repository }) => repository.top === folder);
  }

  private async addRepository(
    { repository, index, refs }: Baseline["repositories"][number],
    exports: string,
  ): Promise<void> {
    const view = new GitView(repository, index);
    const [{ tracked, untracked }, refsNow] = await Promise.all([view.differences(), refsOf(repository)]);
    this.compareRefs(refs, refsNow);
    for (const file of untracked) await this.listing.add(file);
    await addTracked(this.listing, tracked);
    const clean = tracked.filter((file) => !this.before.has(file));
    for (const [at, { copy, inode, isExact }] of (await view.export(clean, exports)).entries()) {
      const [file, kept] = [clean[at]!, this.options.blobs.keep(readDiskState(copy))];
      if (inode !== undefined) this.inodes.add(inode);
      if (kept.kind === "file") this.hashes.add(kept.hash);
      if (!isExact)
        this.gaps.push({ text: `${file} comes back as git has it, which is not byte for byte what it was.` });
      this.fromGit.set(file, withModeOf(file, kept));
    }
    this.addFoldersAbove(clean, repository);
  }

  /** Git lists no folders, but each one above a clean file was there. */
  private addFoldersAbove(files: readonly string[], { top }: Repository): void {
    for (const folder of new Set(files.flatMap(foldersAbove))) {
      if (isBelow(folder, top) && !this.before.has(folder)) this.fromGit.set(folder, { kind: "folder" });
    }
  }

  private compareRefs(earlier: readonly GitRef[], later: readonly GitRef[]): void {
    const [before, after] = [earlier, later].map((refs) => new Map(refs.map((ref) => [pathOfRef(ref), ref])));
    for (const name of new Set([...before!.keys(), ...after!.keys()])) {
      const [old, now] = [before!.get(name), after!.get(name)];
      if (!old || !now) this.differences.set(name, { before: old ?? ABSENT, after: now ?? ABSENT });
      else if (old.commit !== now.commit) {
        this.note(`Undo leaves commits alone. The branch ${old.branch} was at ${old.commit.slice(0, 12)}.`);
      }
    }
  }

  private compareOld(file: string): void {
    const seen = this.before.get(file);
    const stats =
      this.listing.found.get(file) ??
      (obstacleAbove(file) === undefined ? orUndefined(() => statsOf(file)) : undefined);
    if (seen?.kind === "skipped") return this.compareSkipped(file, seen, stats);
    if (seen?.kind === "copied") {
      const isUntouched = stats !== undefined && seen.name === copyName(stats);
      if (isUntouched) this.current.add(seen.name);
      if (isUntouched && !this.options.disturbed.has(file)) return;
    }
    if (this.isGitsOwnChange(file)) return;
    if (!seen) return this.record(file, this.fromGit.get(file)!, stats);
    if (seen.kind === "copied") return this.compareCopied(file, seen, stats);
    if (seen.kind === "absent" && stats) return this.compareNew(file, stats);
    this.record(file, seen.kind === "folder" ? { kind: "folder", mode: seen.mode } : seen, stats);
  }

  /** What git does to its own data is left alone, unless the command named that part or removed the whole folder. */
  private isGitsOwnChange(file: string): boolean {
    const at = file.indexOf(`${path.sep}.git${path.sep}`);
    if (at < 0) return false;
    const data = path.join(file.slice(0, at), ".git");
    const isNamed = [file, ...foldersAbove(file)].some((name) => isBelow(name, data) && this.targets.has(name));
    return !isNamed && statsOf(path.join(data, "HEAD")) !== undefined;
  }

  private compareCopied(file: string, { name, mode, linkedAt }: Copied, stats: Stats | undefined): void {
    const { copies, blobs } = this.options;
    const copy = path.join(copies.folder, name);
    const own = statsOf(copy);
    if (!own || (linkedAt !== undefined && own.mtimeMs !== linkedAt)) {
      return this.record(file, { kind: "lost", why: "its copy did not last" }, stats);
    }
    if (linkedAt !== undefined && own.ino === stats?.ino) return;
    const before = { kind: "file", hash: hashFile(copy), mode } as const;
    this.record(file, before, stats);
    if (!this.differences.has(file)) return;
    // A link that still has another name may yet be written to.
    if (linkedAt !== undefined && own.nlink > 1) blobs.keep(readDiskState(copy));
    else blobs.adopt(copy, before.hash);
  }

  private compareSkipped(file: string, seen: Seen & { kind: "skipped" }, stats: Stats | undefined): void {
    const { why, stamp, ino, isReplaceable } = seen;
    const isSame = stats !== undefined && stampOf(stats) === stamp;
    // A name that is not UTF-8 can be found only in its folder's list.
    if (stamp === undefined && !pathsIn(path.dirname(file)).includes(file)) {
      this.gaps.push({ text: `${file} cannot be undone: ${why}.` });
    } else if (stamp === undefined || (stats?.isDirectory() && stats.ino === ino)) {
      // Only a folder's own time is known, and not what happened deep in it.
      const mayBeLost = !isSame && !isReplaceable && stamp !== undefined;
      if (mayBeLost) this.gaps.push({ text: `What changed in ${file} cannot be undone: ${why}.` });
      else if (!isSame || !isReplaceable) this.note(`Undo leaves any change in ${file}: ${why}.`);
    } else if (!isSame) {
      const after = stats ? ({ kind: "lost", why, stamp: stampOf(stats) } as const) : ABSENT;
      if (isReplaceable) this.gaps.push({ text: `${file} was removed, and cannot be undone: ${why}.` });
      else this.differences.set(file, { before: { kind: "lost", why, stamp }, after });
    }
  }

  private compareNew(file: string, stats = this.listing.found.get(file)!): void {
    const { endedBy = Infinity } = this.options;
    const bornAt = stats.birthtimeMs || stats.ctimeMs;
    if (bornAt > endedBy) return;
    // An old file that was not seen before came from a place that is not watched, to which undo could not return it.
    const isForeign =
      stats.isFile() &&
      stats.nlink === 1 &&
      bornAt < this.baseline.takenAt - CLOCK_LAG_MS &&
      !this.inodes.has(stats.ino % 2 ** 32) &&
      !this.options.disturbed.has(file) &&
      !this.hashes.has(hashFile(file));
    if (isForeign) this.foreign.push(file);
    else this.record(file, ABSENT, stats);
  }

  private record(file: string, before: Kept, stats: Stats | undefined): void {
    const { disturbed, endedBy = Infinity } = this.options;
    const now = this.keep(file, stats, before);
    if (sameKept(before, now) && !disturbed.has(file)) return;
    const isLater = stats?.isFile() && stats.ctimeMs > endedBy && !disturbed.has(file);
    const after = isLater ? ({ kind: "lost", why: "it changed again after Assent was cut off" } as const) : now;
    this.differences.set(file, { before, after });
  }

  private keep(file: string, stats: Stats | undefined, before: Kept): Kept {
    const { blobs } = this.options;
    if (stats?.isDirectory()) return { kind: "folder", mode: stats.mode & 0o7777 };
    if (stats?.isSymbolicLink()) return { kind: "link", target: readlinkSync(file) };
    if (!stats?.isFile()) return ABSENT;
    const hashed = { kind: "file", hash: hashFile(file), mode: stats.mode & 0o7777 } as const;
    // Undo needs only the hash, to know that nobody changed the file since.
    const isWorthKeeping = stats.size <= MAX_FILE_BYTES && blobs.written < this.ceiling && !sameKept(before, hashed);
    return isWorthKeeping ? blobs.keep(readDiskState(file)) : hashed;
  }
}

function folded(file: string): string {
  return file.normalize().toLowerCase();
}

/** Git knows only whether a file was executable. */
function withModeOf(file: string, kept: Kept): Kept {
  const stats = statsOf(file);
  if (kept.kind !== "file" || !stats?.isFile() || (stats.mode ^ (kept.mode ?? 0)) & 0o100) return kept;
  return { ...kept, mode: stats.mode & 0o7777 };
}
