import picomatch from "picomatch";
import { untrackedIn } from "../../../paths/repository";
import { repositoryTop } from "../../../paths/resolver";
import type { Found } from "../../../paths/walk";
import type { FileEffect, FilePath } from "../../../policy/effects";
import { checkGlob } from "../../../policy/globs";
import { below, join } from "../../../policy/places";
import { isComputed, isUnknown } from "../../../policy/words";
import type { Call } from "../../call";
import { isOfConcern, sweep, type Search } from "../../trees";
import { GIT_STEPS } from "./queries";
import { isRepositoryHead } from "./work-tree";

export const TRACKED: Search = { committed: true, ignoreFiles: [".gitignore"] };

const MAGIC = /^:(?:\(([^)]*)\)|([/!^]*):?)/;
const GLOB = /[*?[\\]/;
const REVISION_SYNTAX = /[@^]\{|^:\/./;
const UNANCHORED = /^\.{0,2}\//;
const MAX_COLONS = 6;

const skipsGit = ({ name }: Found): false | undefined => (name === ".git" ? false : undefined);

/** Whether a word can only be a path or a pattern of paths, or is one today. */
export function isPathspec(call: Call, word: string): boolean {
  return word.startsWith(":") || GLOB.test(word) || call.locate(word)?.stats !== undefined;
}

/** The operands that are paths, and not revisions. */
export function pathspecsOf(call: Call): string[] {
  const { operands, separator } = call.parsed;
  if (separator !== undefined) return call.operands.filter((_, index) => operands[index]! > separator);
  return call.operands.filter((word) => !isComputed(word) && !REVISION_SYNTAX.test(word) && isPathspec(call, word));
}

export function excludes(word: string): boolean {
  const [, long = "", short = ""] = MAGIC.exec(word) ?? [];
  return long.split(",").includes("exclude") || /[!^]/.test(short);
}

/** Declares what a revision, `REVISION:PATH` or pathspec shows, where that is secret or restricted. */
export function shows(call: Call, word: string, how = TRACKED): void {
  if (isUnknown(word)) return call.mention(word);
  if (isComputed(word) && !/[:*?[]/.test(word)) return;
  if (excludes(word) || !call.folder) return;
  const [magic = "", long = "", short = ""] = MAGIC.exec(word) ?? [];
  const top = repositoryTop(call.folder.real, call.findings.resolver) ?? call.folder.real;
  const fromTop = short.includes("/") || long.split(",").includes("top");
  const path = word.slice(magic.length);
  const spec = fromTop ? join(top, path) : path || ".";
  if (GLOB.test(spec) || long.includes("icase")) showsMatches(call, spec, how);
  else if (call.locate(spec)?.stats?.isDirectory()) call.search(spec, how);
  if (mayBePath(call, path, ".")) call.mention(spec);
  if (long === "" && !fromTop) showsAfterColon(call, word, top);
}

/** The path in `REVISION:PATH` or `RANGE:PATH`. What leads it may hold colons too, as in `@{10:30}:file`. */
export function showsAfterColon(call: Call, word: string, folder: string): void {
  const pieces = word.split(":");
  if (pieces.length > MAX_COLONS) return call.unknown("names a revision that Assent cannot take apart");
  for (let at = 1; at < pieces.length; at++) {
    const path = pieces.slice(at).join(":");
    if (path !== "" && mayBePath(call, path, folder)) call.mention(UNANCHORED.test(path) ? path : join(folder, path));
  }
}

/** A colon belongs to a revision, unless the name that the word starts with is there. */
function mayBePath(call: Call, word: string, folder: string): boolean {
  return !word.includes(":") || call.locate(join(folder, word.split("/")[0]!))?.stats !== undefined;
}

/** A file that is ignored today may be in the history, so only ignored folders are left out. */
function showsMatches(call: Call, spec: string, how: Search): void {
  const start = /^(?:.*\/)?\.\.?\/|^(?:[a-z]:)?\/(?:[^*?[\\]*\/)?/is.exec(spec)?.[0] ?? "";
  // In a pathspec, `?` and a negated class also match a slash.
  const glob = spec
    .slice(start.length)
    .replace(/\\(.)/gs, "$1")
    .replace(/\*\*\/|\?|\[[!^[].*/gs, "*")
    .replace(/\*+/g, "*")
    .replace(/\/+/g, "/")
    .replace(/\/$/, "")
    .replace(/[()|!+@{}"]/g, "\\$&");
  checkGlob(glob);
  const matches = picomatch([glob || "*", `${glob}/*`], { bash: true, dot: true, nocase: true, windows: false });
  const admits = ({ kind, relative }: Found): boolean | undefined =>
    kind === "folder" ? undefined : matches(relative);
  call.search(start || ".", { ignoreFiles: how.ignoreFiles, admits });
}

/** Whether `git diff` compares plain files, as it does once a path is outside the repository. */
export function leavesRepository(call: Call): boolean {
  const top = call.folder && repositoryTop(call.folder.real, call.findings.resolver);
  if (call.operands.length < 2) return false;
  return call.operands.some((word) => {
    const found = isComputed(word) ? undefined : call.locate(word);
    if (!found || top === undefined) return found !== undefined;
    // Git goes by the spelling, so a link from outside counts even if it leads back in.
    const paths = /^(\/|[a-z]:)|\.\.(\/|$)/i.test(word) ? [found.real, found.spelled] : [found.real];
    return paths.some((path) => below(top, path) === undefined);
  });
}

/** A grant for git covers ordinary files, so a change counts only where it is secret, protected or restricted. */
export function changes(call: Call, kind: "write" | "delete", word: string, moved?: string): void {
  const { findings } = call;
  const [target, source] = [call.locate(word), call.locate(moved ?? word)];
  if (!target) return;
  findings.rewrites(target.real);
  if (isRepositoryHead(target.real) || (moved !== undefined && source?.stats?.isDirectory()))
    findings.mayPlantRepository = true;
  const add = (path: FilePath, swept: boolean): void => {
    const effect: FileEffect = { kind, path, swept, part: findings.part };
    if (isOfConcern(findings, effect)) findings.add(effect);
  };
  add({ spelled: target.spelled, real: target.real }, false);
  if (!source?.stats?.isDirectory()) return;
  // A move takes ignored files along.
  const isMove = moved !== undefined;
  const how: Search = isMove ? {} : { ...TRACKED, admits: skipsGit };
  const place = ({ relative }: Found): void =>
    add({ spelled: join(target.spelled, relative), real: join(target.real, relative) }, true);
  sweep(findings, source, how, place, isMove);
}

/** Anything may show what git holds, so taking a new secret or restricted file in is a read of it. */
export function takesIn(call: Call, pathspecs: readonly string[]): void {
  const { findings, folder } = call;
  const top = folder && repositoryTop(folder.real, findings.resolver);
  if (top === undefined || pathspecs.some(isUnknown)) return;
  const starts = pathspecs.some((word) => word.startsWith(":") || GLOB.test(word)) ? [top] : pathspecs;
  const reads: FileEffect[] = [];
  const visit = ({ kind, path }: Found): void => {
    const effect: FileEffect = { kind: "read", path, swept: true, part: findings.part };
    if (kind === "file" && findings.isSecretOrRestricted(effect)) reads.push(effect);
  };
  for (const start of starts.map((word) => call.locate(word)))
    if (start?.stats?.isDirectory())
      sweep(findings, start, { ignoreFiles: TRACKED.ignoreFiles, admits: skipsGit }, visit);
  if (reads.length === 0) return;
  findings.spend(GIT_STEPS);
  const isNew = untrackedIn(folder!.real, pathspecs);
  for (const read of reads) if (isNew(read.path.real)) findings.add(read);
}
