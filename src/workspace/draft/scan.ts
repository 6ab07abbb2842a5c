import { readdirSync, readlinkSync, type Stats } from "node:fs";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { orUndefined } from "../../base/errors";
import { foldersAbove, isBelow, stampOf, statsOf } from "../../base/files";
import { isGenerated } from "../undo/listing";
import { type Area, atEntry, HALF_WRITTEN, readAt, usableFolderMode, walk } from "./confined";
import { IgnoreRules } from "./ignore-rules";
import { areaOf, type BaseEntry, type StoredDraft } from "./stored-draft";

const MAX_IGNORE_BYTES = 1_000_000;
/** About how many entries are looked at before the event loop gets a turn. */
const BATCH = 2000;
/** Tools make these again by themselves, so nobody is asked about them. */
const CACHE = /^(__pycache__|\.\w*cache|\.vite(-temp)?|\.turbo|\.(parcel|zig)-cache|.*\.(tsbuildinfo|pyc))$/;

/** What was written below one git-ignored path. */
export interface Output {
  readonly paths: string[];
  /** When the last of it was. */
  at: number;
}

/** How a draft's files differ from what it took from the workspace. */
export interface Scan {
  /** The project's own paths that may have changed, and when the last of them did. */
  readonly changed: string[];
  changedAt: number;
  /** By topmost git-ignored path. */
  readonly outputs: Map<string, Output>;
  /** What cannot be brought along, each with why. */
  readonly skipped: Map<string, string>;
  /** The `.git` files and folders that the draft made or changed. */
  readonly ownRepositories: string[];
  /** The stamps of a plain copy's git-ignored folders in which nothing of all this was found. */
  readonly cleanTops: Map<string, string>;
}

export interface ScanOptions {
  /** Only these, the trees as commands see them, can tell that a shared folder was emptied. */
  readonly mounted?: readonly Area[];
  /** Whether a git-ignored folder of a plain copy counts as unchanged without a look inside. */
  readonly passes?: (top: string, stamp: string) => boolean;
}

interface Context {
  readonly rules: IgnoreRules;
  readonly top?: string;
}

/** A plain copy holds all dependencies, and a look at each must not freeze the editor. */
export async function scan(stored: StoredDraft, options: ScanOptions = {}): Promise<Scan> {
  for (const batches = scanBatches(stored, options); ; await setImmediate()) {
    const { done, value } = batches.next();
    if (done) return value;
  }
}

export function scanSync(stored: StoredDraft, options: ScanOptions = {}): Scan {
  for (const batches = scanBatches(stored, options); ;) {
    const { done, value } = batches.next();
    if (done) return value;
  }
}

function* scanBatches(stored: StoredDraft, { mounted = [], passes }: ScanOptions): Generator<undefined, Scan> {
  const { base, record } = stored;
  const [cleanTops, passedTops] = [new Map<string, string>(), new Set<string>()];
  const result: Scan = {
    changed: [],
    changedAt: 0,
    outputs: new Map(),
    skipped: new Map(),
    ownRepositories: [],
    cleanTops,
  };
  const [seen, passed, newFolders] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const arriving = new Set(record.arriving);
  const note = (file: string, top: string | undefined, at: number): void => {
    if (arriving.has(file)) return;
    if (top === undefined) return void (result.changed.push(file), (result.changedAt = Math.max(result.changedAt, at)));
    const output = result.outputs.get(top) ?? result.outputs.set(top, { paths: [], at }).get(top)!;
    output.paths.push(file);
    output.at = Math.max(output.at, at);
  };
  const skip = (file: string, why: string): undefined => void (result.skipped.set(file, why), passed.add(file));
  const entering = (folder: string, entry: string, outer: IgnoreRules): Context => {
    const excludes = record.repositories.find(({ top }) => top === folder)?.excludes;
    const rules = excludes === undefined ? outer : new IgnoreRules().with(folder, excludes);
    // `entry` could turn into a link. Rules from elsewhere would only sort a change into the wrong list.
    const own = orUndefined(() => readAt(`${entry}/.gitignore`, folder, MAX_IGNORE_BYTES));
    return { rules: rules.with(folder, own?.kind === "file" ? Buffer.from(own.bytes).toString() : undefined) };
  };

  const byLowerCase = new Map(
    process.platform === "linux" ? [] : [...base.keys()].map((file) => [file.toLowerCase(), file]),
  );
  /** Where a volume ignores case, a file that was renamed so is still the same one in the workspace. */
  const oldNameOf = (file: string, { ino }: Stats): string => {
    const old = base.has(file) ? undefined : byLowerCase.get(file.toLowerCase());
    if (old === undefined || statsOf(stored.entryOf(old))?.ino !== ino) return file;
    if (path.basename(old) !== path.basename(file)) result.skipped.set(file, "only the letter case of its name is new");
    return old;
  };

  function visit(found: string, stats: Stats, entry: string, context: Context): Context | undefined {
    const file = oldNameOf(found, stats);
    const [known, name] = [base.get(file), path.basename(file)];
    seen.add(file);
    if (!known && HALF_WRITTEN.test(name)) return undefined;
    const target = stats.isSymbolicLink() ? orUndefined(() => readlinkSync(entry)) : undefined;
    if (name === ".git") {
      const isCopy = known && isSame(known, stats, target);
      return void (isCopy || stats.isCharacterDevice() || result.ownRepositories.push(file));
    }
    if (target !== undefined && isBelow(target, stored.realFolder)) return undefined;
    if (known?.kind === "hidden")
      return stats.isCharacterDevice() ? undefined : skip(file, "a secret or restricted file is in its place");
    if (/[\n\r]/.test(name)) return skip(file, "its name has a line break");
    const top = known ? known.top : (context.top ?? (isIgnored(file, stats, entry, context) ? file : undefined));
    if (isCache(file, top)) return void passed.add(file);
    const isThere = stats.isFile() || stats.isDirectory() || target !== undefined;
    const isInShared = top !== undefined && base.get(top)?.kind === "shared";
    if (stats.isDirectory() && (isInShared || !known)) newFolders.add(file);
    else if (known ? !isSame(known, stats, target) : isThere || isInShared) note(file, top, stats.ctimeMs);
    if (!stats.isDirectory()) return undefined;
    const isNews = isInShared ? differsFromShared(file, stats, entry, mounted) : newFolders.has(file) && isEmpty(entry);
    if (isNews) note(file, top, stats.ctimeMs);
    if (record.isPlainCopy && known?.kind === "folder" && top === file) {
      cleanTops.set(file, stampOf(stats));
      if (passes?.(file, stampOf(stats))) return void passedTops.add(file);
    }
    return top === undefined ? entering(file, entry, context.rules) : { ...context, top };
  }

  for (const area of stored.areas) {
    const context = atEntry(area, area.root, (entry) => entering(area.root, entry, new IgnoreRules()))!;
    const waiting: [string, Context][] = [[area.root, context]];
    let batchEnd = seen.size + BATCH;
    const visitOrPutOff: typeof visit = (file, ...rest) => {
      const inner = visit(file, ...rest);
      // An overlay may be gone after a turn.
      return inner && record.isPlainCopy && seen.size > batchEnd ? void waiting.push([file, inner]) : inner;
    };
    for (const [folder, inner] of waiting) {
      if (seen.size > batchEnd) {
        yield;
        batchEnd = seen.size + BATCH;
      }
      walk(area, folder, { visit: visitOrPutOff, skip }, inner);
    }
  }
  // A hidden file is never deleted, so its folders stay too.
  const staying = new Set([...base].flatMap(([file, { kind }]) => (kind === "hidden" ? foldersAbove(file) : [])));
  for (const [file, { kind, top }] of base) {
    if (top !== undefined && passedTops.has(top)) continue;
    if (seen.has(file) || staying.has(file) || kind === "hidden" || kind === "shared" || path.basename(file) === ".git")
      continue;
    if (isCache(file, top)) passed.add(file);
    // Nothing tells when it was deleted.
    else if (!foldersAbove(file).some((folder) => passed.has(folder))) note(file, top, 1);
  }
  // A new folder counts with what is in it: to git, one that holds only ignored files is not there.
  for (const paths of [result.changed, ...[...result.outputs.values()].map((output) => output.paths)]) {
    const parents = [...new Set(paths.map((file) => path.dirname(file)))];
    const above = [...parents, ...parents.flatMap(foldersAbove)].filter((folder) => newFolders.has(folder));
    const listed = new Set(paths);
    for (const folder of new Set(above)) if (!listed.has(folder)) paths.push(folder);
    paths.sort();
  }
  for (const file of [...result.outputs.keys(), ...result.skipped.keys(), ...result.ownRepositories, ...arriving])
    for (const each of [file, ...foldersAbove(file)]) cleanTops.delete(each);
  return result;
}

/** The git-ignored output that no review has decided yet. */
export function unreviewedOutputs({ outputs }: Scan, { record }: StoredDraft): string[] {
  return [...outputs].flatMap(([top, { at }]) => (at > (record.reviewedOutput[top] ?? 0) ? top : [])).sort();
}

/** Many caches are ignored by a `.gitignore` of their own, which leaves out the folder itself. */
function isCache(file: string, top: string | undefined): boolean {
  return top !== undefined && [file, path.dirname(top)].some((each) => CACHE.test(path.basename(each)));
}

function isIgnored(file: string, stats: Stats, entry: string, { rules }: Context): boolean {
  if (!stats.isDirectory()) return rules.ignores(file, false);
  return rules.ignores(file, true) || isGenerated(file, orUndefined(() => readdirSync(entry)) ?? []);
}

/** An overlay also copies each folder above a written file, which is no change of that folder. */
function differsFromShared(folder: string, stats: Stats, entry: string, mounted: readonly Area[]): boolean {
  const real = statsOf(folder, "EACCES");
  if (!real?.isDirectory()) return isEmpty(entry);
  if (((real.mode ^ stats.mode) & 0o077) !== 0) return true;
  const [area, own] = [areaOf(mounted, folder), new Set(orUndefined(() => readdirSync(entry)))];
  const untouched = area && orUndefined(() => readdirSync(folder))?.find((name) => !own.has(name));
  if (untouched === undefined) return false;
  // A name that the person has just added may not show yet.
  const file = path.join(folder, untouched);
  return (statsOf(file)?.ctimeMs ?? Infinity) <= stats.ctimeMs && !orUndefined(() => atEntry(area!, file, statsOf));
}

function isEmpty(entry: string): boolean {
  return orUndefined(() => readdirSync(entry))?.length === 0;
}

function isSame(known: BaseEntry, stats: Stats, target: string | undefined): boolean {
  // Some programs end a junction's target with a backslash, and others do not.
  const plain = (text: string): string => (process.platform === "win32" ? path.join(text, "\\") : text);
  if (known.kind === "file") return stats.isFile() && stampOf(stats) === known.own;
  if (known.kind === "link") return target !== undefined && plain(known.target) === plain(target);
  return known.kind === "folder" && stats.isDirectory() && usableFolderMode(known.mode) === (stats.mode & 0o777);
}
