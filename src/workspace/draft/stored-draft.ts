import { appendFileSync, closeSync, existsSync, openSync, readSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import writeFileAtomic from "write-file-atomic";
import { isAtOrBelow, realPathOf } from "../../base/files";
import { JsonFile } from "../../store/json-file";
import { writing } from "../../store/write-failures";
import type { ChangeSet } from "../change-set";
import { ABSENT, type DiskState } from "../file-state";
import type { Repository } from "../undo/git";
import type { Area } from "./confined";
import type { DraftCheck } from "./report";
import type { DraftRepository, Head } from "./repositories";

const VERSION = 1;

/** What the workspace had at a path when the draft last took from it. */
export type BaseEntry = {
  /** Set where git ignores it: the topmost such path at or above this one. */
  readonly top?: string;
} & (
  | {
      readonly kind: "file";
      readonly mode: number;
      readonly size: number;
      /** Where its content starts in `base.bin`. That of a large or git-ignored file is not kept. */
      readonly at?: number;
      /** The stamps of the real file, and of the draft's copy. */
      readonly real: string;
      readonly own: string;
    }
  | { readonly kind: "link"; readonly target: string }
  | { readonly kind: "folder"; readonly mode: number }
  | { readonly kind: "shared"; readonly real: string }
  | { readonly kind: "hidden" }
);

export interface DraftRecord {
  title: string;
  /** The real folders that it copies. */
  trees: readonly string[];
  /** It is Draft mode's, and not that of `contain`. */
  holdsAll: boolean;
  /** It has all its files itself, and commands find them in the store. Otherwise it needs overlays. */
  isPlainCopy?: boolean;
  repositories: readonly DraftRepository[];
  /** Git's real folders, each with how its branches stood there and in the draft when it was copied. */
  gitFolders: readonly {
    readonly path: string;
    /** Empty while it is being copied anew. */
    readonly real: string;
    readonly own: string;
    readonly tips: readonly string[];
    /** What the person had checked out, by the top of each work tree. */
    readonly heads?: Readonly<Record<string, Head>>;
  }[];
  checks: readonly (Omit<DraftCheck, "isOutdated"> & { readonly name: string; readonly at: number })[];
  /** The last change to each git-ignored file or folder that a review has already decided. */
  reviewedOutput: Readonly<Record<string, number>>;
  /** Names in the run's `/tmp` that only stand for the host's. */
  hostTemporaries: readonly string[];
  /** The files that the reviewer unticked. */
  leftOut: readonly string[];
  /** The files that both sides changed, in a way that markers cannot show. */
  unmerged: readonly string[];
  /** A contained command's changes are not decided yet. */
  isMidCommand?: boolean;
  /** The paths that an update is copying from the workspace. Should it be cut off, they are no changes of the draft. */
  arriving?: readonly string[];
}

/** The area that holds one of git's folders. */
export interface GitArea extends Area {
  readonly folder: string;
}

/** Commits of a draft, and where they are to go. */
export interface Landing {
  readonly repository: Repository;
  /** The file that holds their objects. */
  readonly pack: string;
  readonly tip: string;
  readonly branch?: string;
  /** Where the draft began. */
  readonly start: Head;
  /** The draft has them checked out. */
  readonly isHead: boolean;
  readonly commits: number;
}

interface Applying {
  readonly call: string;
  readonly landings: readonly Landing[];
  /** Why the last try to bring them failed. */
  readonly fault?: string;
}

/** A draft's folder in the store. Reading it needs no sandbox, and does not disturb one. */
export class StoredDraft {
  /** By its real path, which is what commands in a plain copy print, and what a sandbox's rules name. */
  readonly folder: string;
  private loadedBase: Map<string, BaseEntry> | undefined;

  constructor(
    folder: string,
    readonly record: DraftRecord,
  ) {
    this.folder = realPathOf(folder) ?? folder;
  }

  /** Nothing where there is none, or its copying was cut off. */
  static load(folder: string): StoredDraft | undefined {
    const record = readJson<DraftRecord>(path.join(folder, "draft.json"), "trees");
    return record && new StoredDraft(folder, record);
  }

  get id(): string {
    return path.basename(this.folder);
  }

  /** By real path. */
  get base(): Map<string, BaseEntry> {
    type Stored = { entries: [string, BaseEntry][] };
    return (this.loadedBase ??= new Map(readJson<Stored>(this.at("base.json"), "entries")?.entries));
  }

  /** Set from just before an Apply writes, until its commits have followed. */
  get applying(): Applying | undefined {
    return readJson<Applying>(this.at("applying"), "landings");
  }

  set applying(applying: Applying | undefined) {
    writeJson(this.at("applying"), applying);
  }

  /** The changes that the reviewer saw before the agent's last round. */
  get lastLook(): ChangeSet | undefined {
    return readJson<ChangeSet>(this.at("last-look.json"), "files");
  }

  set lastLook(changes: ChangeSet | undefined) {
    writeJson(this.at("last-look.json"), changes);
  }

  at(...names: (string | number)[]): string {
    return path.join(this.folder, ...names.map(String));
  }

  /** Where the trees' own files lie. Only the git-ignored folders that were too large to copy are not all there. */
  get areas(): Area[] {
    const { trees, isPlainCopy } = this.record;
    // Tools name a project after its folder.
    return trees.map((root, index) => ({
      root,
      base: this.at("files", index, isPlainCopy ? path.basename(root) : ""),
    }));
  }

  /** Where a file of the trees lies in the store. The way there may lead through a link, so only look at it. */
  entryOf(file: string): string {
    const { root, base } = areaOf(this.areas, file)!;
    return path.join(base, path.relative(root, file));
  }

  get gitAreas(): GitArea[] {
    return this.record.gitFolders.map(({ path: folder }, index) => this.gitArea(folder, index));
  }

  /** A plain copy has git's folder among its files, if the workspace has. */
  gitArea(folder: string, index: number): GitArea {
    const tree = this.record.isPlainCopy ? areaOf(this.areas, folder) : undefined;
    return { ...(tree ?? { root: folder, base: this.at("git", index) }), folder };
  }

  /** In the portable sandbox, what stands for the home folder lies at that folder's path below this. */
  get privateFolder(): string {
    return this.at("private");
  }

  /** Where commands find what stands for this real path. */
  placeOf(file: string): string {
    const area = this.record.isPlainCopy ? areaOf([...this.areas, ...this.gitAreas], file) : undefined;
    return area ? path.join(area.base, path.relative(area.root, file)) : file;
  }

  /** Where a command outside the sandbox finds the real file. The sandbox has a stand-in there. */
  realNameOf(file: string): string {
    return path.join(this.realFolder, file);
  }

  get realFolder(): string {
    return this.record.isPlainCopy ? this.at("hidden", "real") : this.at("real");
  }

  /** Keeps a file's content for a later merge, and gives its place. */
  keep(contents: readonly Uint8Array[]): number {
    const file = this.at("base.bin");
    const start = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    writing(file, () => appendFileSync(file, Buffer.concat(contents), { mode: 0o600 }));
    return start;
  }

  /** Nothing for a file whose content was not kept. */
  baseState(file: string): DiskState | undefined {
    const entry = this.base.get(file);
    if (entry?.kind === "link") return { kind: "link", target: entry.target };
    if (entry?.kind === "folder") return { kind: "folder", mode: entry.mode };
    if (entry?.kind !== "file") return entry ? undefined : ABSENT;
    if (entry.at === undefined) return undefined;
    const [bytes, handle] = [Buffer.alloc(entry.size), openSync(this.at("base.bin"), "r")];
    try {
      if (readSync(handle, bytes, 0, entry.size, entry.at) !== entry.size) throw new Error("The draft is damaged.");
      return { kind: "file", bytes, mode: entry.mode };
    } finally {
      closeSync(handle);
    }
  }

  save(changes: Partial<DraftRecord> = {}): void {
    writeJson(this.at("draft.json"), { ...this.record, ...changes });
    Object.assign(this.record, changes);
  }

  /** Drops the changes to `base` that were not saved. */
  revertBase(): void {
    this.loadedBase = undefined;
  }

  saveBase(): void {
    writeJson(this.at("base.json"), { entries: [...this.base] });
  }
}

export function areaOf(areas: readonly Area[], file: string): Area | undefined {
  return areas.find(({ root }) => isAtOrBelow(file, root));
}

function readJson<Data extends object>(file: string, list: string): Data | undefined {
  const format = {
    version: VERSION,
    empty: {} as Data,
    fits: (data: object) => Array.isArray(Reflect.get(data, list)),
  };
  return existsSync(file) ? new JsonFile(file, format).read() : undefined;
}

/** It is not flushed to the disk, since the files that it describes are not either. */
function writeJson(file: string, data: object | undefined): void {
  if (!data) return rmSync(file, { force: true });
  const text = JSON.stringify({ version: VERSION, ...data });
  writing(file, () => writeFileAtomic.sync(file, text, { mode: 0o600, fsync: false }));
}
