import { readdirSync } from "node:fs";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { messageOf } from "../../base/errors";
import { stampOf, statsOf } from "../../base/files";
import { plural } from "../../base/text";
import { type DiskState, isRegularFile, readEntry, sameContent } from "../file-state";
import { type Area, atEntry, read, usableFolderMode } from "./confined";
import { outOfCopy } from "./relocate";
import { areaOf, type StoredDraft } from "./stored-draft";

/** Of one review: the paths, and their old and new content. */
const LIMITS = { paths: 100_000, bytes: 1024 ** 3 };

/** One path that a draft has changed. It is all in memory, so what is reviewed cannot change any more. */
export interface Difference {
  readonly path: string;
  readonly before: DiskState;
  readonly after: DiskState;
  /** The file was too large to keep as it was, and the real one has changed since. `before` is that one. */
  readonly hasNoBase?: boolean;
  /** Set for git-ignored output: the topmost such path at or above this one. */
  readonly top?: string;
}

/** Reads a draft's changes, within the limits of one review. */
export class DifferenceReader {
  /** What cannot be brought along, each with why. */
  readonly skipped = new Map<string, string>();
  private readonly total = { paths: 0, bytes: 0 };

  constructor(
    private readonly stored: StoredDraft,
    private readonly areas: readonly Area[],
    private readonly isHidden: (path: string) => boolean,
  ) {}

  /** Against what the draft took from the workspace. */
  ofProject(paths: readonly string[]): Promise<Difference[]> {
    return this.readAll(paths, (file) => {
      const [kept, entry, stats] = [this.stored.baseState(file), this.stored.base.get(file), statsOf(file)];
      const hasNoBase = !kept && !(entry?.kind === "file" && stats && entry.real === stampOf(stats));
      return { before: kept ?? readEntry(file), hasNoBase };
    });
  }

  /** Against the workspace as it is now. A secret file is never overwritten or deleted. */
  ofOutput(top: string, written: readonly string[]): Promise<Difference[]> {
    const isShared = this.stored.base.get(top)?.kind === "shared";
    const paths = new Set(written);
    // An overlay marks a deleted or replaced folder, and not each file that was in it.
    for (const folder of isShared ? paths : []) {
      if (!statsOf(folder)?.isDirectory()) continue;
      for (const file of readdirSync(folder).map((name) => path.join(folder, name)))
        if (!atEntry(areaOf(this.areas, file)!, file, statsOf) && path.basename(file) !== ".git") paths.add(file);
    }
    const touchable = [...paths].filter((file) => {
      const isCopy = this.stored.base.get(file)?.kind === "file";
      return isCopy || !statsOf(file) || !this.isHidden(file);
    });
    return this.readAll(touchable.sort(), (file) => ({ before: readEntry(file), top }));
  }

  private async readAll(
    paths: readonly string[],
    sideOf: (file: string) => Omit<Difference, "path" | "after">,
  ): Promise<Difference[]> {
    const { total } = this;
    const differences: Difference[] = [];
    for (const [index, file] of paths.entries()) {
      if (index % 200 === 199) await setImmediate();
      let difference: Difference;
      try {
        const after = usable(outOfCopy(this.stored, read(areaOf(this.areas, file)!, file)));
        difference = { path: file, ...sideOf(file), after };
      } catch (error) {
        this.skipped.set(file, messageOf(error).replace(file, "it").replace(/\.$/, ""));
        continue;
      }
      const { before, after } = difference;
      if (sameContent(before, after) && modeOf(usable(before)) === modeOf(after)) continue;
      differences.push(difference);
      if (++total.paths > LIMITS.paths) throw tooMuch(plural(LIMITS.paths, "path"));
      if ((total.bytes += sizeOf(before) + sizeOf(after)) > LIMITS.bytes) throw tooMuch(plural(LIMITS.bytes, "byte"));
    }
    return differences;
  }
}

/** The owner keeps the access that applying and undoing need. */
function usable(state: DiskState): DiskState {
  const mode = modeOf(state);
  if (mode === undefined || state.kind === "absent" || state.kind === "link") return state;
  return { ...state, mode: state.kind === "folder" ? usableFolderMode(mode) : (mode & 0o777) | 0o400 };
}

function tooMuch(limit: string): Error {
  return new Error(`The changes come to more than ${limit}, which is too much for one review. Nothing was written.`);
}

export function modeOf(state: DiskState): number | undefined {
  return isRegularFile(state) || state.kind === "folder" ? state.mode : undefined;
}

export function sizeOf(state: DiskState): number {
  return state.kind === "file" ? state.bytes.length : state.kind === "large" ? state.size : 0;
}
