import type { Located } from "../paths/resolver";
import { walk, walkLimit, type Found, type Walk } from "../paths/walk";
import type { FileEffect, FilePath } from "../policy/effects";
import { below, join, nameOf, rootOf } from "../policy/places";
import { isProtected } from "../policy/sensitive";
import { plural } from "../base/text";
import type { Findings } from "./findings";

export interface Search extends Walk {
  readonly namesOnly?: boolean;
  /** It reads what git holds, which is not secret. Restrictions still count. */
  readonly committed?: boolean;
}

/** A file, or the files below a folder that a program with these filters would open. */
export function search(findings: Findings, word: string, folder: FilePath | undefined, how: Search = {}): void {
  const { resolver, setting } = findings;
  const { namesOnly } = how;
  if (word.startsWith("/dev/")) return findings.file("read", word, folder, { namesOnly });
  const start = findings.locate(word, folder);
  if (!start) return;
  const isFolder = start.stats?.isDirectory();
  // What is missing now may be a folder by the time that the line gets here.
  const tree = isFolder ?? true;
  findings.add(findings.effectOn("read", start, { namesOnly, tree, swept: findings.globbed.has(word) }));
  if (namesOnly && !how.followsLinks) return;
  findings.walks(start.real);
  if (!isFolder || (how.committed && !setting.isRestricted)) return;
  const files = sweep(findings, start, how, ({ kind, path }) => {
    const effect: FileEffect = { kind: "read", path, namesOnly, swept: true, part: findings.part };
    const leaves = how.followsLinks && below(start.real, path.real) === undefined && !rootOf(path.real, resolver);
    if (leaves) return findings.add({ ...effect, folder: kind === "folder", tree: kind === "folder" });
    if (kind !== "file" || namesOnly) return;
    if (how.committed ? setting.isRestricted?.(effect) : findings.isSecretOrRestricted(effect)) findings.add(effect);
  });
  if (files === undefined && !namesOnly && !how.committed) findings.unchecked("more files than can be checked");
}

/** Writes or deletes a path and all below it. */
export function changeTree(
  findings: Findings,
  kind: "write" | "delete",
  word: string,
  folder: FilePath | undefined,
): void {
  const start = findings.locate(word, folder, kind === "delete" && !word.endsWith("/"));
  if (!start) return;
  const swept = findings.globbed.has(word);
  if (!start.stats?.isDirectory()) return findings.add(findings.effectOn(kind, start, { swept }));
  const inside: FileEffect[] = [];
  const files = sweep(findings, start, {}, (found) => {
    const effect = findings.effectOn(kind, { ...found.path, stats: start.stats }, { swept: true, folder: false });
    if (inside.length < MAX_NAMED_INSIDE ? isOfConcern(findings, effect) : findings.setting.isRestricted?.(effect)) {
      inside.push(effect);
    }
  });
  findings.add(findings.effectOn(kind, start, { swept, tree: true, files }));
  for (const effect of inside) findings.add(effect);
}

/** One such file is enough to ask, so a `.git` folder need not be spelled out. */
const MAX_NAMED_INSIDE = 5;

export interface Placing {
  /** The last word is the new path itself, even if a folder is there. */
  readonly asNamed?: boolean;
  /** The last word is a folder, even if none is there yet. */
  readonly into?: boolean;
}

/** Where `cp`, `mv` and `ln` put a source. It is one word where a folder of that name decides it. */
export function destinationOf(
  findings: Findings,
  source: string,
  target: string,
  folder: FilePath | undefined,
  how: Placing,
): string {
  if (how.asNamed) return target;
  const isFolder = how.into === true || target.endsWith("/") || findings.locate(target, folder)?.stats?.isDirectory();
  return isFolder ? join(target, nameOf(source.replace(/(?<!\/)\/+$/, ""))) : target;
}

/** Writes at `target` what is at and below `source`. Reading the source is the caller's to declare. */
export function copyTree(findings: Findings, source: string, target: string, folder: FilePath | undefined): void {
  const [from, to] = [findings.locate(source, folder), findings.locate(target, folder)];
  if (!from || !to) return;
  const isFolder = from.stats?.isDirectory();
  findings.add(findings.effectOn("write", to, { folder: isFolder, tree: isFolder }));
  // It may bring links along, and it replaces a link rather than go through it.
  const entry = findings.locate(target, folder, true);
  if (entry) findings.relinks(entry.real);
  if (entry && entry.real !== to.real) findings.add(findings.effectOn("write", entry));
  findings.copies(from.real, to);
  if (!isFolder) return;
  const place = ({ relative }: Found): void => {
    const path = findings.resolver.locate(relative, to);
    const effect: FileEffect = { kind: "write", path, swept: true, part: findings.part };
    if (below(to.real, path.real) === undefined || isOfConcern(findings, effect)) findings.add(effect);
  };
  sweep(findings, from, { followsLinks: true }, place, true);
}

export function isOfConcern(findings: Findings, effect: FileEffect): boolean {
  return findings.isSecretOrRestricted(effect) || isProtected(effect.path, findings.resolver);
}

/** Returns the number of files. Unless `every`, it may leave out those that are plainly of no concern. */
export function sweep(
  findings: Findings,
  start: Located,
  how: Search,
  visit: (found: Found) => void,
  every = false,
): number | undefined {
  const { resolver, setting } = findings;
  const holdsAlias = [resolver.store, ...resolver.sensitiveLinks, ...resolver.settingsLinks].some(
    ({ real }) => below(start.real, real) !== undefined || below(real, start.real) !== undefined,
  );
  if (how.ignoreFiles && !how.committed) findings.heeds(how.ignoreFiles);
  const files = walk(start, how, resolver, every || holdsAlias || setting.isRestricted !== undefined, visit);
  if (files === undefined) {
    const why = `goes through more than ${plural(walkLimit(start, resolver), "file")}`;
    // Asking is not enough where a deny rule may cover one of the rest.
    if (setting.isRestricted) throw new Error(`it ${why}; name a smaller folder`);
    findings.opaque(why);
  }
  // A walk costs far less for each file than a command does.
  findings.spend((files ?? walkLimit(start, resolver)) >> 5);
  return files;
}
