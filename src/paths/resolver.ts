import { readlinkSync, realpathSync, type Stats } from "node:fs";
import type { FilePath } from "../policy/effects";
import { statsOf, textOf } from "../base/files";
import { orUndefined } from "../base/errors";
import { below, join, moved, nameOf, parentOf, platformFacts, type Places, type PlatformFacts } from "../policy/places";
import type { Variables } from "../policy/secret-text";
import { isSensitivePath } from "../policy/sensitive";
import type { DraftFiles } from "./draft-view";
import { gitSettings, HOOK_NAMES } from "./git-settings";
import { draftListing, listingOf, type Listing } from "./listings";
import { MOVED_PLACES } from "./moved-places";
import { fromWindows, nativePath } from "./platform";

const MAX_LINKS = 40;
const MAX_PATH = 4096;
const MAX_SEEN = 1000;
const SETTINGS_FOLDERS = [".vscode", ".assent", ".git", ".git/hooks"];
// These lead to another place for each process that follows them.
const PER_PROCESS = /^\/(proc\/(\d+|(thread-)?self)|dev\/fd)$/;

export interface Located extends FilePath {
  /** What is there now; `undefined` for nothing. */
  readonly stats?: Stats;
}

export interface ResolverOptions {
  readonly roots: readonly string[];
  readonly home: string;
  readonly store: string;
  readonly platform: NodeJS.Platform;
}

/** Works out where paths lead, as the system would. Call `forget` before each decision, since files change. */
export class Resolver implements Places {
  readonly platform: PlatformFacts;
  readonly roots: readonly FilePath[] = [];
  readonly home: FilePath;
  readonly store: FilePath;
  readonly ignoresCase: boolean = false;
  private seen = new Map<string, Stats | undefined>();
  private listings = new Map<string, Listing>();
  private links: FilePath[] | undefined;
  private settings: FilePath[] | undefined;
  private readonly moved: readonly FilePath[];
  private movedByCaller: readonly FilePath[] = [];

  /** With `draft`, it sees that draft's files under the names that they have inside. */
  constructor(
    options: ResolverOptions,
    private readonly draft?: { readonly view: DraftFiles; readonly host: Resolver },
  ) {
    this.platform = platformFacts(options.platform);
    const trusted = (path: string): FilePath => {
      const spelled = (this.platform.windows ? fromWindows(path) : path).replace(/(?<=[^:/])\/+$/, "");
      if (!this.topOf(spelled)) throw new Error(`"${path}" is not an absolute path`);
      return { spelled, real: lookUp(spelled) ? this.canonical(spelled) : spelled };
    };
    this.roots = options.roots.map(trusted);
    this.home = trusted(options.home);
    this.store = trusted(options.store);
    this.ignoresCase = this.platform.windows || ignoresCase(this.roots[0]?.real ?? this.home.real);
    this.moved = draft ? [] : this.movedBy(process.env);
  }

  /** The same places, as they really are. */
  get host(): Resolver {
    return this.draft?.host ?? this;
  }

  /** Where this process can look at a path that leads through no link. */
  reach(real: string): string {
    return this.draft ? this.draft.view.reach(real) : real;
  }

  /** `undefined` for anything but a readable file of at most this size. */
  textAt(path: string, maxBytes: number): string | undefined {
    return this.draft ? orUndefined(() => textOf(this.reach(this.real(path)), maxBytes)) : textOf(path, maxBytes);
  }

  forget(): void {
    this.links = this.settings = undefined;
    this.movedByCaller = [];
    if (this.listings.size > 0) this.listings = new Map();
    this.forgetFiles();
  }

  /** Enough within one call, such as a search that asks about each of its files. */
  forgetFiles(): void {
    if (this.seen.size > 0) this.seen = new Map();
  }

  /** Until `forget`, the variables of the agent that makes a call count beside those of this process. */
  useVariables(variables: Variables): void {
    this.movedByCaller = this.movedBy(variables);
    this.links = undefined;
  }

  get sensitiveLinks(): readonly FilePath[] {
    if (this.draft) return this.host.sensitiveLinks;
    if (!this.links) {
      this.links = [...this.moved, ...this.movedByCaller];
      for (const root of this.roots) this.addLinksIn(root.real, this.links);
      this.addLinksIn(this.home.real, this.links);
    }
    return this.links;
  }

  get settingsLinks(): readonly FilePath[] {
    if (this.draft) return this.host.settingsLinks;
    if (!this.settings) {
      const links: FilePath[] = [];
      for (const root of this.roots) for (const name of SETTINGS_FOLDERS) this.addLinksIn(join(root.real, name), links);
      this.settings = [...links, ...this.roots.flatMap((root) => this.movedGitFiles(root))];
    }
    return this.settings;
  }

  /** What a folder holds, as of this decision. */
  listing(folder: string): Listing {
    let listing = this.listings.get(folder);
    if (!listing) {
      listing = this.draft ? draftListing(folder, this.draft.view) : listingOf(folder);
      if (this.listings.size < MAX_SEEN) this.listings.set(folder, listing);
    }
    return listing;
  }

  real(path: string): string {
    return this.locate(path, this.home).real;
  }

  /**
   * Throws where the path cannot be followed. With `keepLink`, a link at its end stands for itself. `onPass` hears of
   * each name on the way.
   */
  locate(written: string, from: FilePath, keepLink = false, onPass?: (path: string) => void): Located {
    if (written.includes("\0")) throw new Error("a path cannot hold a null character");
    if (written.length > MAX_PATH) throw new Error("a path cannot be longer than 4,096 characters");
    if (written === ".") {
      return { spelled: from.spelled, real: from.real, stats: this.statsAt(from.real) };
    }
    const [start, rest] = this.start(this.platform.windows ? fromWindows(written) : written, from);
    let { spelled, real } = start;
    const spelledNames = rest.includes("/") ? rest.split("/") : [rest];
    for (const name of spelledNames) {
      if (name !== ".") spelled = name === ".." ? parentOf(spelled) : join(spelled, name);
    }
    // Windows works out `..` before it follows links; other systems after.
    if (this.platform.windows && spelledNames.includes("..")) return this.locate(spelled, from, keepLink, onPass);
    const pending = spelledNames.reverse();
    let stats: Stats | undefined;
    let known = false;
    for (let links = 0; pending.length > 0;) {
      const name = pending.pop()!;
      if (name === "" || name === ".") continue;
      const parent = real;
      real = name === ".." ? parentOf(real) : join(real, name);
      onPass?.(real);
      if (real.length < 20 && PER_PROCESS.test(real)) {
        if (pending.some((next) => /^(\.\.|root|cwd|fd|task|map_files)$/.test(next)) || real === "/dev/fd") {
          throw new Error(`${written} leads to another place for each process`);
        }
        return { spelled, real: [real, ...pending.reverse()].join("/") };
      }
      // Nothing is below what is not there.
      stats = known && !stats && name !== ".." ? undefined : this.statsAt(real);
      known = true;
      if (stats && this.ignoresCase && !stats.isSymbolicLink()) real = this.asStored(real);
      if (!stats?.isSymbolicLink() || (keepLink && pending.length === 0)) continue;
      if (++links > MAX_LINKS) throw new Error(`${written} leads through too many links`);
      const text = readlinkSync(this.reach(real));
      const target = this.platform.windows ? fromWindows(text) : text;
      const [next, names] = this.start(target, { spelled: parent, real: parent });
      real = next.real;
      known = false;
      pending.push(...names.split("/").reverse());
    }
    return { spelled, real, stats: known ? stats : this.statsAt(real) };
  }

  private statsAt(path: string): Stats | undefined {
    const known = this.seen.get(path);
    if (known || this.seen.has(path)) return known;
    const stats = lookUp(this.reach(path));
    if (this.seen.size < MAX_SEEN) this.seen.set(path, stats);
    return stats;
  }

  private addLinksIn(folder: string, links: FilePath[]): void {
    for (const path of this.listing(folder).sensitiveLinks) links.push(...this.followed(path));
  }

  /** `CODEX_HOME` does what a link named `~/.codex` would. */
  private movedBy(variables: Variables): FilePath[] {
    const [start, platform] = [this.roots[0] ?? this.home, this.platform.windows ? "win32" : "linux"] as const;
    return Object.entries(MOVED_PLACES).flatMap(([name, usual]) => {
      const value = variables[name];
      const moved = value ? this.followed(nativePath(value, start.spelled, this.home.spelled, platform)) : [];
      return moved.map(({ real }) => ({ spelled: join(this.home.real, usual), real }));
    });
  }

  /** `core.hooksPath` does what a link named `.git/hooks` would, and an included file what one named `.git/config` would. */
  private movedGitFiles(root: FilePath): FilePath[] {
    const top = repositoryTop(root.real, this);
    if (top === undefined) return [];
    const { hookFolders, included } = gitSettings(top, this.home.real);
    const named = (name: string, paths: readonly string[]): FilePath[] =>
      paths.flatMap((path) => this.followed(path)).map(({ real }) => ({ spelled: join(top, name), real }));
    // In a folder that holds the workspace, only the hooks themselves are meant.
    const hooks = named(".git/hooks", hookFolders).flatMap((folder) =>
      below(folder.real, root.real) === undefined
        ? folder
        : named(
            ".git/hooks",
            HOOK_NAMES.map((name) => join(folder.real, name)),
          ),
    );
    const files = named(".git/config", included).filter(({ real }) => below(real, root.real) === undefined);
    return [...hooks, ...files].filter(({ real }) => !isSensitivePath(real));
  }

  /** A link that leads nowhere, as in a loop, gives nothing another name. */
  private followed(link: string): FilePath[] {
    return orUndefined(() => [{ spelled: link, real: this.real(link) }]) ?? [];
  }

  /** The folder that a path starts from, and its names from there. */
  private start(written: string, from: FilePath): [FilePath, string] {
    // Commands print the paths of a plain copy, and the model uses them.
    const path = this.draft?.view.holdsAll ? moved(written, this.draft.view.copies, "base", "root") : written;
    for (const root of this.roots) {
      const rest = below(root.spelled, path);
      if (rest !== undefined) return [root, rest];
    }
    if (this.platform.windows) {
      // Even looking at a network share hands the user's credentials to its host.
      if (path.startsWith("//")) throw new Error(`${path} is on a network share`);
      if (/^[A-Z]:(?!\/)/.test(path)) throw new Error(`${path} depends on that drive's current folder`);
    }
    const top = this.topOf(path) ?? (path.startsWith("/") ? this.topOf(from.spelled) : undefined);
    if (top === undefined) return [from, path];
    return [{ spelled: top, real: top }, path.startsWith(top) ? path.slice(top.length) : path];
  }

  /** Where an absolute path starts, such as `/` or `C:/`. */
  topOf(path: string): string | undefined {
    return (this.platform.windows ? /^([A-Z]:|\/\/[^/]+)\// : /^\//).exec(path)?.[0];
  }

  /** A plain copy lies elsewhere, so only the last name is taken from it. */
  private asStored(real: string): string {
    const [reached, parent] = [this.reach(real), parentOf(real)];
    if (reached === real) return this.canonical(real);
    const isInCopy = this.draft!.view.copies.some(({ root }) => below(root, parent) !== undefined);
    return isInCopy ? join(parent, nameOf(this.canonical(reached))) : real;
  }

  /** Also settles letter case and Windows' short names. */
  private canonical(path: string): string {
    const real = realpathSync.native(path);
    return this.platform.windows ? fromWindows(real) : real;
  }
}

/** Any word of a command may be looked up, also one that is too long for a name. */
export function lookUp(path: string): Stats | undefined {
  return statsOf(path, "ENAMETOOLONG");
}

function ignoresCase(folder: string): boolean {
  const swapped = folder.replace(/[a-z](?=[^a-z]*$)/i, (letter) =>
    letter === letter.toLowerCase() ? letter.toUpperCase() : letter.toLowerCase(),
  );
  const [own, other] = [lookUp(folder), lookUp(swapped)];
  return swapped !== folder && own !== undefined && own.ino === other?.ino && own.dev === other.dev;
}

/** The top of the repository that holds a folder. */
export function repositoryTop(folder: string, resolver: Resolver): string | undefined {
  if (resolver.listing(folder).hidden.includes(".git")) return folder;
  return parentOf(folder) === folder ? undefined : repositoryTop(parentOf(folder), resolver);
}
