import { randomUUID } from "node:crypto";
import {
  constants,
  copyFileSync,
  linkSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  type Stats,
  utimesSync,
} from "node:fs";
import { copyFile } from "node:fs/promises";
import path from "node:path";
import { orUndefined } from "../../base/errors";
import { hasSettled, stampOf, statsOf } from "../../base/files";
import { pathsIn } from "../needs-recovery";

const FOLDER = "copies";
const UNUSED_MS = 7 * 24 * 60 * 60 * 1000;
/** A smaller file is copied faster than another thread can be asked to. */
const BLOCKING_BYTES = 1024 * 1024;

/**
 * Copies of the files that git cannot give back, shared by a workspace's runs. Each is named by its file's stamp, so a
 * file is copied again only after it changed.
 */
export class Copies {
  readonly folder: string;

  constructor(private readonly storeFolder: string) {
    this.folder = path.join(storeFolder, FOLDER);
  }

  names(): Set<string> {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    return new Set(readdirSync(this.folder));
  }

  /** Returns the copy's name. `existing` is what `names` gave. */
  async copy(file: string, stats: Stats, existing: ReadonlySet<string>): Promise<string> {
    const name = copyName(stats);
    if (existing.has(name)) return name;
    const [isSettled, temporary] = [hasSettled(stats.ctimeMs), randomUUID()];
    const copy = path.join(this.folder, temporary);
    if (stats.size < BLOCKING_BYTES) copyFileSync(file, copy, constants.COPYFILE_FICLONE);
    else await copyFile(file, copy, constants.COPYFILE_FICLONE);
    const now = statsOf(file);
    if (!isSettled || !now || stampOf(now) !== stampOf(stats)) return temporary;
    renameSync(copy, path.join(this.folder, name));
    return name;
  }

  /** Costs no space, but is no copy if the file is written to. Programs such as gzip also refuse a linked file. */
  link(file: string): string | undefined {
    const name = randomUUID();
    // Not every volume has hard links, and none reaches from one mount of a volume to another.
    return orUndefined(() => {
      linkSync(file, path.join(this.folder, name));
      return name;
    });
  }

  remove(names: Iterable<string>): void {
    for (const name of names) rmSync(path.join(this.folder, name), { force: true });
    if (statsOf(this.folder)) utimesSync(this.folder, new Date(), new Date());
  }

  /** Removes the copies of the workspaces in which no command has run for a week. */
  removeUnused(): void {
    for (const folder of pathsIn(path.dirname(this.storeFolder)).map((store) => path.join(store, FOLDER))) {
      if ((statsOf(folder)?.mtimeMs ?? Infinity) < Date.now() - UNUSED_MS)
        rmSync(folder, { recursive: true, force: true });
    }
  }
}

export function copyName(stats: Stats): string {
  return `${stats.dev} ${stampOf(stats)}`;
}
