import { execFile } from "node:child_process";
import { chmodSync, type FSWatcher, linkSync, mkdirSync, readdirSync, symlinkSync, watch } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { orUndefined } from "../../base/errors";
import { foldersAbove, isAtOrBelow, isBelow, statsOf } from "../../base/files";
import { removeTree } from "../../base/remove-tree";
import { layTargets, standIn } from "./hidden-links";
import type { StoredDraft } from "./stored-draft";

/**
 * The layer between the real workspace and a draft's own files. It lets only the shared folders show through, so the
 * draft is a snapshot of all else, and its own folders can be renamed.
 */
export class Masks {
  private readonly shared: ReadonlySet<string>;
  /** The real folders on the way to a shared one. */
  private readonly open: ReadonlySet<string>;
  private readonly masked = new Set<string>();
  private watchers: FSWatcher[] = [];

  constructor(private readonly stored: StoredDraft) {
    const { base, record } = stored;
    this.shared = new Set([...base].flatMap(([file, { kind }]) => (kind === "shared" ? file : [])));
    const isInTree = (folder: string): boolean => record.trees.some((tree) => isAtOrBelow(folder, tree));
    this.open = new Set([...this.shared].flatMap(foldersAbove).filter(isInTree));
  }

  /** Lowest first. */
  layersOf(tree: string): string[] {
    return [...(this.open.has(tree) ? [tree] : []), this.maskOf(tree)];
  }

  /** `hidden` are the secret and restricted paths in shared folders. */
  async lay(hidden: readonly string[]): Promise<void> {
    const { stored } = this;
    await removeTree(stored.at("masks"));
    for (const folder of [...stored.record.trees, ...this.open]) mkdirSync(this.maskOf(folder), { recursive: true });
    for (const file of hidden) {
      mkdirSync(path.dirname(this.maskOf(file)), { recursive: true });
      symlinkSync(stored.realNameOf(file), this.maskOf(file));
    }
    // An overlay shows a folder with the mode that its topmost layer gives it.
    for (const folder of new Set(hidden.flatMap(foldersAbove).filter((each) => this.isInShared(each))))
      chmodSync(this.maskOf(folder), ((statsOf(folder)?.mode ?? 0) & 0o777) | 0o700);
    // Node cannot make the device that marks a path as deleted, but can link to one.
    const options = { env: { PATH: "/usr/bin:/bin" } };
    await promisify(execFile)("mknod", [stored.at("masks", "whiteout"), "c", "0", "0"], options);
    const watchOne = (folder: string): FSWatcher =>
      watch(folder, { persistent: false }, () => orUndefined(() => this.maskIn(folder))).on("error", () => undefined);
    // Where the system has no watches left, `refresh` still comes before each call.
    this.watchers = [...this.open].flatMap((folder) => orUndefined(() => watchOne(folder)) ?? []);
    this.refresh();
    for (const { common } of stored.record.repositories)
      mkdirSync(this.standInOf(`${common}/objects`), { recursive: true });
    this.standIn(hidden);
  }

  /** What the sandbox has in the place of the real files, to which the links for hidden ones lead. */
  get standIns(): string {
    return this.stored.at("masks", "stand-ins");
  }

  /** A hidden file is a device that nobody may open. */
  standIn(inShared: readonly string[] = []): void {
    const device = standIn((file) => linkSync(this.stored.at("masks", "whiteout"), file));
    layTargets(this.stored, this.standIns, device, inShared);
  }

  /** Masks what the person has made since. */
  refresh(): void {
    for (const folder of this.open) this.maskIn(folder);
  }

  close(): void {
    for (const watcher of this.watchers) watcher.close();
  }

  private maskIn(folder: string): void {
    for (const name of orUndefined(() => readdirSync(folder, "buffer")) ?? []) {
      const file = path.join(folder, name.toString());
      if (this.shared.has(file) || this.open.has(file) || this.masked.has(file)) continue;
      linkSync(this.stored.at("masks", "whiteout"), Buffer.concat([Buffer.from(`${this.maskOf(folder)}/`), name]));
      this.masked.add(file);
    }
  }

  private isInShared(file: string): boolean {
    return [...this.shared].some((top) => top === file || isBelow(file, top));
  }

  private standInOf(file: string): string {
    return path.join(this.standIns, file);
  }

  private maskOf(file: string): string {
    return path.join(this.stored.at("masks", "layer"), file);
  }
}
