import { omissionIn } from "../base/omissions";
import { GitRefs } from "../paths/git-refs";
import type { FolderEntry } from "../paths/listings";
import type { Located, Resolver } from "../paths/resolver";
import type { Effect, FileEffect, FilePath, HostNeed, RunEffect } from "../policy/effects";
import { messageOf } from "../base/errors";
import { below, nameOf, parentOf, rootOf, shortPath } from "../policy/places";
import { variableLabel } from "../policy/secret-text";
import { isSecret } from "../policy/sensitive";
import { isComputed } from "../policy/words";

const MAX_STEPS = 50_000;
/** A secret path that stands for what has none. */
const ENVIRONMENT = "/proc/self/environ";
const STALE_IGNORING = "goes by an ignore file that the same line changes";
const MAX_MENTION = 1000;
const MAX_COMPARED_BYTES = 10_000_000;
const PATH_START = /^(\.{1,2}\/|\/[\w.])/;
const NOT_FILES = {
  read: /^\/dev\/(null|stdin|zero|u?random|fd\/63)$/,
  write: /^\/dev\/(null|stdout|stderr)$/,
  delete: /(?!)/,
};

/** What analysis may know beyond the line. */
export interface Setting {
  readonly resolver: Resolver;
  /** Whether a rule restricts this effect. Left out where no rule restricts any path. */
  readonly isRestricted?: (effect: FileEffect) => boolean;
}

export type FileDetails = Pick<FileEffect, "namesOnly" | "folder" | "swept" | "tree" | "files">;

/** A name that a command gives a new meaning, and that command's step. */
interface Change {
  readonly path: string;
  readonly step: number;
  /** Which of that command's runs, for one that runs a program on each of several files; 0 for the command itself. */
  readonly run?: number;
}

/** Collects the effects of one command line, in whichever shell. */
export class Findings {
  /** The command that is being analysed. */
  part = "";
  /** Words that a glob produced, each with how many it produced. */
  readonly globbed = new Map<string, number>();
  /** How often analysis has ended so far. */
  opaques = 0;
  /** The run that is being analysed (see `Change`), and how many there have been. */
  run = 0;
  runs = 0;
  /** The command is part of a background job. */
  inJob = false;
  /** So far the line fetches, or has git bring in files that may make up a bare repository. */
  fetches = false;
  mayPlantRepository = false;
  /** The folders that it has so far cloned or checked out into. */
  readonly checkouts = new Set<string>();
  /** The files that it has so far taken from a stash. */
  readonly unstashed = new Set<string>();
  readonly resolver: Resolver;
  private readonly rewritten = new Set<string>();
  private readonly effects: Effect[] = [];
  private steps = 0;
  private command = 0;
  private readonly passed: Change[] = [];
  private readonly walked: Change[] = [];
  private readonly relinked: Change[] = [];
  private readonly globs: { folder: string; matches: (name: string) => boolean; step: number }[] = [];
  private readonly created: Change[] = [];
  private readonly copied: { readonly from: string; readonly to: FilePath; readonly part: string }[] = [];
  private readonly ignoreFiles = new Set<string>();
  /** Runs that leave their family beside certain other effects. */
  private readonly provisional = new Map<Effect, (other: Effect) => boolean>();
  /** Folders that the line deletes or changes, so that `cd` may fail. */
  private unsettled: Set<string> | undefined;

  constructor(
    readonly setting: Setting,
    private readonly refs = new Map<string, GitRefs | undefined>(),
  ) {
    this.resolver = setting.resolver;
  }

  /** For a second reading of the current command, whose effects are kept apart. */
  aside(): Findings {
    const other = new Findings(this.setting, this.refs);
    other.begin(this.part);
    return other;
  }

  /** Starts on the next command. */
  begin(part: string): void {
    this.part = part;
    this.spend(1 + (part.length >> 10));
    this.command++;
  }

  /** Loops and braces multiply, so a short line can stand for any amount of work. */
  spend(steps: number): void {
    this.steps += steps;
    if (this.steps > MAX_STEPS) throw new Error("it stands for more than 50,000 commands and words; split it up");
  }

  add(effect: Effect): void {
    this.effects.push(effect);
  }

  addProvisional(run: RunEffect, leavesFamilyBeside: (other: Effect) => boolean): void {
    this.provisional.set(run, leavesFamilyBeside);
    this.add(run);
  }

  /** Those of the workspace's own repository, if this folder is in it. */
  refsAt(folder: FilePath | undefined): GitRefs | undefined {
    if (folder && !this.refs.has(folder.real)) this.refs.set(folder.real, GitRefs.at(folder.real, this.resolver));
    return folder && this.refs.get(folder.real);
  }

  get isEmpty(): boolean {
    return this.effects.length === 0;
  }

  opaque(why: string, needs?: HostNeed): void {
    this.opaques++;
    this.add({ kind: "opaque", why, needs, part: this.part });
  }

  /** Where a word leads. Where that cannot be known, the line is opaque. */
  locate(word: string, folder: FilePath | undefined, keepLink = false): Located | undefined {
    if (isComputed(word)) return void this.opaque("uses a path that is known only when it runs");
    if (!folder && !word.startsWith("/")) return void this.opaque("works in a folder that is known only when it runs");
    // The cost of following a path grows with the square of its length.
    this.spend(Math.min(word.length >> 8, 16) ** 2);
    try {
      const { command: step, run } = this;
      return this.resolver.locate(word, folder ?? this.resolver.home, keepLink, (path) =>
        this.passed.push({ path, step, run }),
      );
    } catch (error) {
      return void this.opaque(`uses a path that cannot be followed: ${messageOf(error)}`);
    }
  }

  file(
    kind: FileEffect["kind"],
    word: string,
    folder: FilePath | undefined,
    details?: Pick<FileDetails, "namesOnly" | "folder">,
  ): void {
    if (NOT_FILES[kind].test(word)) return;
    // A final slash makes `rm -r` go through a link.
    const found = this.locate(word, folder, kind === "delete" && !word.endsWith("/"));
    if (found)
      this.add(
        this.effectOn(kind, found, {
          swept: this.globbed.has(word),
          namesOnly: details?.namesOnly,
          folder: details?.folder,
        }),
      );
  }

  effectOn(kind: FileEffect["kind"], { spelled, real, stats }: Located, details?: FileDetails): FileEffect {
    const isNew = kind === "write" && !stats;
    if (isNew) this.created.push({ path: real, step: this.command });
    if (kind === "delete" && stats?.isSymbolicLink()) this.relinks(real);
    // Spelled out, so that all effects have one shape: spreading costs more than the rest of a decision.
    const { folder = stats?.isDirectory(), namesOnly, swept, tree, files } = details ?? {};
    if (kind !== "read" && folder && stats) (this.unsettled ??= new Set()).add(real);
    return { kind, path: { spelled, real }, folder, isNew, namesOnly, swept, tree, files, part: this.part };
  }

  /** For a file that was declared as written, and whose whole content becomes this text, as from a here-document. */
  overwrites(word: string, folder: FilePath | undefined, text: string): void {
    const real = isComputed(word + text) || NOT_FILES.write.test(word) ? undefined : this.locate(word, folder)?.real;
    const at = this.effects.findLastIndex((effect) => effect.kind === "write" && effect.path.real === real);
    if (real === undefined || at < 0) return;
    const before = this.resolver.textAt(real, MAX_COMPARED_BYTES);
    this.spend((before?.length ?? 0) >> 12);
    const omission = omissionIn(before, text, true);
    if (omission) this.effects[at] = { ...(this.effects[at] as FileEffect), omission };
  }

  /** A word that its program may open. It counts as a read only if that is of concern. Returns where it leads. */
  mention(word: string, folder: FilePath | undefined): Located | undefined {
    const isText = word.length > MAX_MENTION || /[^ -\uffff]|:\/\//.test(word);
    if (word === "" || NOT_FILES.read.test(word) || (isText && !PATH_START.test(word))) return undefined;
    const found = this.locate(word, folder);
    // With a space and no such file it is prose, unless it starts with a folder.
    if (!found || (!found.stats && word.includes(" "))) return /^[^ ]*[/\\]/.test(word) ? found : undefined;
    const effect = (): FileEffect => this.effectOn("read", found, { swept: this.globbed.has(word) });
    if (isSecret(found, this.resolver) || this.setting.isRestricted?.(effect())) this.add(effect());
    return found;
  }

  isSecretOrRestricted(effect: FileEffect): boolean {
    return isSecret(effect.path, this.resolver) || this.setting.isRestricted?.(effect) === true;
  }

  /** Files that could not be looked at. Any of them may be secret. */
  unchecked(label: string): void {
    this.add({ kind: "read", path: { spelled: ENVIRONMENT, real: ENVIRONMENT }, label, swept: true, part: this.part });
  }

  /** A secret variable, or all of them. */
  environment(name?: string): void {
    const label = variableLabel(name);
    this.add({ kind: "read", path: { spelled: ENVIRONMENT, real: ENVIRONMENT }, label, part: this.part });
  }

  /** After this command, the name leads somewhere that today's disk does not show. */
  relinks(path: string): void {
    this.relinked.push({ path, step: this.command, run: this.run });
  }

  /** Whether the line has so far made this path, or something below it. */
  hasMade(path: string): boolean {
    return this.created.some((made) => below(path, made.path, true) !== undefined);
  }

  get unsettledCount(): number {
    return this.unsettled?.size ?? 0;
  }

  /** Whether the line has so far deleted or changed this folder, or one above it. */
  isUnsettled(path: string): boolean {
    const parent = parentOf(path);
    return this.unsettled !== undefined && (this.unsettled.has(path) || (parent !== path && this.isUnsettled(parent)));
  }

  walks(path: string): void {
    this.walked.push({ path, step: this.command, run: this.run });
  }

  /** What the line makes below `from` may also arrive below `to`. */
  copies(from: string, to: FilePath): void {
    this.copied.push({ from, to, part: this.part });
  }

  /** A walk left out what the files of these names ignore today. */
  heeds(names: readonly string[]): void {
    for (const name of names) this.ignoreFiles.add(name);
    if (names.some((name) => this.rewritten.has(name))) this.opaque(STALE_IGNORING);
  }

  /** Git changes this file, which is no effect of its own. */
  rewrites(path: string): void {
    this.rewritten.add(nameOf(path).toLowerCase());
  }

  /** Whether the line has so far written this path, or a whole folder above it. */
  writes(path: string): boolean {
    this.spend(this.effects.length >> 8);
    return this.effects.some((effect) => {
      const rest = effect.kind === "write" ? below(effect.path.real, path, true) : undefined;
      return rest === "" || (rest !== undefined && effect.kind === "write" && effect.tree === true);
    });
  }

  globsIn(folder: string, matches: (name: string) => boolean): void {
    this.globs.push({ folder, matches, step: this.command });
  }

  /** The entries of a folder that a glob looks in; `undefined` where that folder is not known. */
  globEntries(
    word: string,
    folder: FilePath | undefined,
    matches: (name: string) => boolean,
  ): readonly FolderEntry[] | undefined {
    const place = this.locate(word || ".", folder);
    if (!place) return undefined;
    this.spend(1);
    this.globsIn(place.real, matches);
    if (!rootOf(place.real, this.resolver)) this.add(this.effectOn("read", place, { namesOnly: true }));
    return this.resolver.listing(place.real).entries;
  }

  /** Order is not considered: loops and background jobs can change it. */
  finish(): Effect[] {
    if (this.relinked.length + this.created.length > 0) this.spend(this.crossChecks() >> 8);
    this.addCopiesOfNew();
    const changed =
      this.relinked.find((change) => this.isUsedElsewhere(change)) ??
      this.created.find((change) => this.isGlobbed(change));
    if (changed) {
      const why = `uses ${shortPath(changed.path, this.resolver)}, which the same line links, moves or makes`;
      this.add({ kind: "opaque", why });
    }
    if (this.ignoreFiles.size > 0 && this.effects.some((effect) => this.changesIgnoring(effect)))
      this.add({ kind: "opaque", why: STALE_IGNORING });
    if (this.provisional.size === 0) return this.effects;
    this.spend((this.provisional.size * this.effects.length) >> 6);
    return this.effects.map((effect) => {
      const interferes = this.provisional.get(effect);
      const leaves = interferes && this.effects.some((other) => other !== effect && interferes(other));
      return leaves ? { ...effect, family: undefined } : effect;
    });
  }

  private addCopiesOfNew(): void {
    for (const { from, to, part } of this.copied) {
      for (const rest of this.created.map(({ path }) => below(from, path, true))) {
        if (!rest) continue;
        this.spend(1);
        const { spelled, real } = this.resolver.locate(rest, to);
        this.add({ kind: "write", path: { spelled, real }, isNew: true, swept: true, part });
      }
    }
  }

  private changesIgnoring(effect: Effect): boolean {
    if (effect.kind !== "write" && effect.kind !== "delete") return false;
    return [effect.path.real, effect.path.spelled].some((path) => this.ignoreFiles.has(nameOf(path).toLowerCase()));
  }

  private crossChecks(): number {
    const { relinked, passed, walked, created, globs, copied } = this;
    return relinked.length * (passed.length + walked.length) + created.length * (globs.length + copied.length);
  }

  private isUsedElsewhere({ path, step, run }: Change): boolean {
    const isOther = (use: Change): boolean => use.step !== step || Boolean(run && use.run && use.run !== run);
    const holds = (outer: string, inner: string): boolean => below(outer, inner, true) !== undefined;
    return (
      this.passed.some((use) => isOther(use) && holds(path, use.path)) ||
      this.walked.some((use) => isOther(use) && holds(use.path, path)) ||
      this.isGlobbed({ path, step })
    );
  }

  /** A new file's name could reach a program as an option, or as a file that nobody judged. */
  private isGlobbed({ path, step }: Change): boolean {
    return this.globs.some(
      (glob) => glob.step !== step && glob.folder === parentOf(path) && glob.matches(nameOf(path)),
    );
  }
}
