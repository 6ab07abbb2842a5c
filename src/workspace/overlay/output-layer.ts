import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { chmodSync, linkSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync } from "node:fs";
import path from "node:path";
import { isBelow, statsOf } from "../../base/files";
import { removeTree } from "../../base/remove-tree";
import { foldersBetween, versionOf, type WrittenPaths, type Written } from "./entries";

/** One state of the layer. It does not change while anyone holds it. */
interface Generation {
  readonly folder: string;
  readonly entries: Map<string, Written>;
  holders: number;
}

export interface LayerVersion {
  readonly folder: string;
  readonly entries: WrittenPaths;
  release(): Promise<void>;
}

/**
 * The git-ignored output that commands left in one workspace folder, as a lower layer. It has plain folders and
 * whiteouts, and no opaque folder. Each change to it is synchronous, so nobody sees half of one and nobody waits.
 */
export class OutputLayer {
  private current: Generation;

  constructor(
    readonly root: string,
    private readonly scratch: string,
  ) {
    this.current = { folder: path.join(scratch, randomUUID()), entries: new Map(), holders: 0 };
  }

  /** The layer as it is now, less what the real tree has overtaken. */
  hold(): LayerVersion {
    this.dropOutput(this.staleTops());
    const version = this.current;
    version.holders++;
    let isHeld = true;
    const release = async (): Promise<void> => {
      if (!isHeld) return;
      isHeld = false;
      if (--version.holders === 0 && version !== this.current) await removeTree(version.folder);
    };
    return { folder: version.folder, entries: version.entries, release };
  }

  hasAt(file: string): boolean {
    const { entries } = this.current;
    if (entries.size === 0) return false;
    if (file === this.root || isBelow(this.root, file)) return true;
    if (!isBelow(file, this.root)) return false;
    const isInOutput = [file, ...foldersBetween(this.root, file)].some((name) => entries.has(name));
    return isInOutput || statsOf(this.placeOf(file)) !== undefined;
  }

  /** Moves a command's output in. */
  add(output: WrittenPaths): void {
    const outdated = new Set([...output.values()].flatMap(({ isOutdated, top }) => (isOutdated ? top : [])));
    this.dropOutput(outdated);
    const fresh = [...output].filter(([, { top }]) => !outdated.has(top));
    if (fresh.length === 0) return;
    const { entries } = this.writable();
    const passed = new Set<string>();
    for (const [file, entry] of fresh) {
      const source = this.placeOf(file);
      if (entry.kind !== "absent" || !this.isCovered(file)) this.store(file, entry, passed);
      entries.set(file, { ...entry, source });
    }
    this.hideDeleted();
    // Deleting what only the layer had leaves nothing, nor does anything stay in a folder that is gone.
    this.forget((file, { kind, real }) => (kind === "absent" ? !real : !output.has(file) && this.isCovered(file)));
  }

  /** Takes paths out. A folder that still holds output stays, as the way to it. */
  forget(goes: (file: string, entry: Written) => boolean): void {
    const going = [...this.current.entries].filter(([file, entry]) => goes(file, entry)).map(([file]) => file);
    if (going.length === 0) return;
    const { entries, folder } = this.writable();
    for (const file of going) entries.delete(file);
    const sweep = (name: string): void => {
      for (const child of readdirSync(path.join(folder, name), { withFileTypes: true })) {
        const inner = path.join(name, child.name);
        if (child.isDirectory()) sweep(inner);
        if (entries.has(path.join(this.root, inner))) continue;
        if (!child.isDirectory()) rmSync(path.join(folder, inner));
        else if (readdirSync(path.join(folder, inner)).length === 0) rmdirSync(path.join(folder, inner));
      }
    };
    sweep("");
  }

  /** Half of a build is worse than none, so output goes by its top folder. */
  dropOutput(tops: ReadonlySet<string | undefined>): void {
    if (tops.size > 0) this.forget((_, { top }) => tops.has(top));
  }

  /** Whether something other than a folder stands above this path in the layer. */
  private isCovered(file: string): boolean {
    return foldersBetween(this.root, file).some(
      (above) => (this.current.entries.get(above)?.kind ?? "folder") !== "folder",
    );
  }

  private store(file: string, { kind, source, mode }: Written, passed: Set<string>): void {
    const place = this.placeOf(file);
    if (!passed.has(path.dirname(file))) {
      for (const folder of foldersBetween(this.root, file).reverse()) {
        const own = this.current.entries.get(folder);
        if (own && own.kind !== "folder") this.current.entries.set(folder, { ...own, kind: "folder", mode: 0o755 });
        makeFolder(this.placeOf(folder), (this.current.entries.get(folder) ?? statsOf(folder))?.mode ?? 0o755);
      }
      passed.add(path.dirname(file));
    }
    if (kind === "folder") return makeFolder(place, mode);
    rmSync(place, { recursive: true, force: true });
    if (kind === "absent") return;
    renameSync(source, place);
    if (kind === "file" && mode > 0o777) chmodSync(place, (mode & 0o777) | 0o400);
  }

  /** Gives each deleted real path a whiteout, unless a folder above it has one. Any user may make that device. */
  private hideDeleted(): void {
    const { entries } = this.current;
    const places = [...entries]
      .filter(([file, { kind, real }]) => kind === "absent" && real && !this.isCovered(file))
      .map(([, { source }]) => source)
      .filter((place) => statsOf(path.dirname(place))?.isDirectory() && !statsOf(place));
    // File systems limit the links to one file.
    for (const [index, place] of places.entries()) {
      if (index % 1000 === 0) execFileSync("mknod", [place, "c", "0", "0"]);
      else linkSync(places[index - (index % 1000)]!, place);
    }
  }

  /** It looks only at real paths that can exist: a new folder of any size costs one look. */
  private staleTops(): Set<string | undefined> {
    const { entries } = this.current;
    const stale = new Set<string | undefined>();
    const ways = new Map([[this.root, true]]);
    const isSoundWay = (folder: string): boolean => {
      if (!ways.has(folder)) {
        const [real, own] = [statsOf(folder), statsOf(this.placeOf(folder))];
        const isSame = real?.isDirectory() === true && (((real.mode | 0o700) ^ (own?.mode ?? 0)) & 0o777) === 0;
        ways.set(folder, (entries.has(folder) || isSame) && isSoundWay(path.dirname(folder)));
      }
      return ways.get(folder)!;
    };
    for (const [file, entry] of entries) {
      const folder = file.slice(0, file.lastIndexOf("/")) || "/";
      const parent = entries.get(folder);
      if (stale.has(entry.top) || (parent && !parent.real?.isDirectory())) continue;
      const isSound =
        (parent !== undefined || isSoundWay(folder)) &&
        versionOf(statsOf(file), entry) === versionOf(entry.real, entry);
      if (!isSound) stale.add(entry.top);
    }
    return stale;
  }

  /** A generation that someone holds is copied first, by hard links. */
  private writable(): Generation {
    const old = this.current;
    mkdirSync(old.folder, { recursive: true, mode: 0o700 });
    if (old.holders === 0) return old;
    this.current = { folder: path.join(this.scratch, randomUUID()), entries: new Map(), holders: 0 };
    linkTree(old.folder, this.current.folder);
    for (const [file, entry] of old.entries) this.current.entries.set(file, { ...entry, source: this.placeOf(file) });
    return this.current;
  }

  private placeOf(file: string): string {
    return path.join(this.current.folder, path.relative(this.root, file));
  }
}

/** Takes the place of anything else, so that no path in the layer leads through a link. */
function makeFolder(place: string, mode: number): void {
  if (!statsOf(place)?.isDirectory()) {
    rmSync(place, { force: true });
    mkdirSync(place);
  }
  chmodSync(place, (mode & 0o777) | 0o700);
}

function linkTree(from: string, to: string): void {
  makeFolder(to, statsOf(from)!.mode);
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    (entry.isDirectory() ? linkTree : linkSync)(path.join(from, entry.name), path.join(to, entry.name));
  }
}
