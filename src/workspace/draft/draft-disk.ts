import { type Dirent, readdirSync, type Stats } from "node:fs";
import { statsOf, usualSpelling } from "../../base/files";
import { Resolver, type ResolverOptions } from "../../paths/resolver";
import { ownTemporaries } from "../../paths/temporary";
import { type Effect, isFile } from "../../policy/effects";
import { join, nameOf, parentOf, temporaryEntry } from "../../policy/places";
import { ABSENT, type Disk, type FileState, MAX_FILE_BYTES, readState } from "../file-state";
import type { FileWrite } from "../writes";
import { type Area, atEntry, inFolder, read, writeAt } from "./confined";
import type { Draft } from "./draft";
import type { RunningDraft } from "./running-draft";

/** The files of one call in a run that has a draft: the draft's, and those of the host that the call was judged for. */
export class DraftDisk implements Disk {
  private readonly resolver: Resolver;
  private readonly judged: ReadonlySet<string>;
  private readonly isOwnTemporary: (path: string) => boolean;

  constructor(
    private readonly draft: Draft,
    effects: readonly Effect[],
    places: Omit<ResolverOptions, "platform">,
  ) {
    const options = { ...places, platform: process.platform };
    this.resolver = new Resolver(options, { view: draft, host: new Resolver(options) });
    this.judged = new Set(effects.filter(isFile).map(({ path }) => usualSpelling(path.real)));
    const hasIt = (path: string): boolean => draft.hasTemporary(temporaryEntry(path)!);
    this.isOwnTemporary = draft.holdsAll ? ownTemporaries(effects, draft) : hasIt;
  }

  private areaFor(real: string): Area | undefined {
    return this.draft.areaFor(real, this.isOwnTemporary);
  }

  isReal(real: string): boolean {
    return this.areaFor(real) === undefined;
  }

  realPath(path: string, reach: "target" | "entry"): string {
    this.resolver.forgetFiles();
    return usualSpelling(this.resolver.locate(path, this.resolver.home, reach === "entry").real);
  }

  read(real: string): FileState {
    const area = this.judgedArea(real);
    const state = area ? read(area, real, MAX_FILE_BYTES) : readState(real);
    if (state.kind === "folder" || state.kind === "large") throw new Error(`${real} is a folder, not a file.`);
    return state;
  }

  list(folder: string): Dirent[] {
    const real = this.realPath(folder, "target");
    const entriesIn = (at: string): Dirent[] => readdirSync(at, { withFileTypes: true });
    const area = this.judgedArea(real);
    const own = area ? inFolder(area, real, entriesIn) : entriesIn(real);
    if (!own) throw new Error(`${folder} is not a folder.`);
    // With `contain`, the draft has only held output to add to a real folder.
    const held = area ? [] : this.draft.outputs.filter((top) => parentOf(top) === real);
    const added = held.flatMap(
      (top) => inFolder(this.areaFor(top)!, real, entriesIn)?.find(({ name }) => name === nameOf(top)) ?? [],
    );
    return [...own.filter(({ name }) => !held.includes(join(real, name))), ...added];
  }

  /** Where the draft has this path: what is there, and how to start a program that searches its folder. */
  search(path: string): { real: string; stats: Stats | undefined; launch: RunningDraft["searching"] } | undefined {
    const real = this.realPath(path, "target");
    const area = this.judgedArea(real);
    const launch: RunningDraft["searching"] = (program, folder) => this.draft.mounted.searching(program, folder);
    return area && { real, stats: atEntry(area, real, statsOf), launch };
  }

  /** Makes the writes that are the draft's, all or none. */
  write(writes: readonly FileWrite[]): void {
    const put = (path: string, state: FileWrite["after"]): void => {
      const isDone = atEntry(this.areaFor(path)!, path, (entry) => (writeAt(entry, state), true), state !== ABSENT);
      if (!isDone && state.kind !== "absent") throw new Error(`${path} lies below something that is not a folder.`);
    };
    const done: FileWrite[] = [];
    try {
      for (const write of writes) done.push((put(write.path, write.after), write));
    } catch (error) {
      for (const { path, before } of done.reverse()) put(path, before);
      throw error;
    }
  }

  /** A job may have turned a path into a link since it was judged. */
  private judgedArea(real: string): Area | undefined {
    const area = this.areaFor(real);
    if (!area && !this.judged.has(real)) throw new Error("A path now leads elsewhere. Try again.");
    return area;
  }
}
