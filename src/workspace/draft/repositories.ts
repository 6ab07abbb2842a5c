import { statSync } from "node:fs";
import path from "node:path";
import { foldersAbove, isAtOrBelow, isBelow, realPathOf, statsOf, textOf } from "../../base/files";
import { git } from "../undo/git";

/** A repository whose work tree is in a draft. All paths are real. */
export interface DraftRepository {
  readonly top: string;
  /** Git's folder for this work tree, and the one that it shares with others. */
  readonly data: string;
  readonly common: string;
  /** The ignore rules that are in no `.gitignore`. */
  readonly excludes: string;
}

/** What a work tree has checked out. A new repository has no commit, and a detached HEAD no branch. */
export interface Head {
  readonly branch?: string;
  readonly commit?: string;
}

export async function headOf(top: string): Promise<Head> {
  const ask = async (...words: string[]): Promise<string | undefined> =>
    (await git(top, [...words, "-q", "HEAD"]).catch(() => undefined))?.trim();
  const [ref, commit] = await Promise.all([ask("symbolic-ref"), ask("rev-parse", "--verify")]);
  return { branch: ref?.replace(/^refs\/heads\//, ""), commit };
}

/** The folders that a draft copies. A package of a monorepo brings its whole repository, which its tools need. */
export async function treesOf(roots: readonly string[], home: string, store: string): Promise<string[]> {
  const treeOf = async (root: string): Promise<string> => {
    const top = [root, ...foldersAbove(root)].find((folder) => statsOf(path.join(folder, ".git")));
    if (top === undefined || top === root || !repositoryAt(top, home)) return root;
    if ([home, store].some((own) => isAtOrBelow(realPathOf(own) ?? own, top))) return root;
    // A folder of which the repository tracks nothing only happens to lie in it.
    return (await git(root, ["ls-files", "-z"]).catch(() => "")) === "" ? root : top;
  };
  return outermost(await Promise.all(roots.map((root) => treeOf(realPathOf(root) ?? root))));
}

export function outermost(folders: readonly string[]): string[] {
  return [...new Set(folders)].filter((folder) => !folders.some((other) => isBelow(folder, other)));
}

export function repositoryAt(top: string, home: string): DraftRepository | undefined {
  const [data, common = data] = gitFoldersOf(top);
  if (data === undefined || common === undefined) return undefined;
  const personal = path.join(process.env.XDG_CONFIG_HOME || path.join(home, ".config"), "git/ignore");
  const named = /^\s*excludesfile\s*=\s*"?(.+?)"?\s*$/im.exec(textOf(path.join(home, ".gitconfig")) ?? "")?.[1];
  const files = [named?.replace(/^~(?=\/)/, home) ?? personal, path.join(common, "info/exclude")];
  return { top, data, common, excludes: files.map((file) => textOf(file) ?? "").join("\n") };
}

function gitFoldersOf(top: string): string[] {
  const entry = realPathOf(path.join(top, ".git"));
  if (entry === undefined) return [];
  if (statSync(entry).isDirectory()) return isRepository(entry) ? [entry] : [];
  const own = entry === path.join(top, ".git") ? pointedTo(entry, /^gitdir: (.+)/) : undefined;
  if (own === undefined) return [];
  const common = pointedTo(path.join(own, "commondir"), /(.+)/);
  // The workspace wrote these pointers, so they must not open a folder of their choice: git's own point back.
  const isWorktree = common !== undefined && pointedTo(path.join(own, "gitdir"), /(.+)/) === entry;
  if (isWorktree) return isRepository(common) && isBelow(own, common) ? [own, common] : [];
  return isRepository(own) && pointedTo(path.join(own, "config"), /^\s*worktree = (.+)/m) === top ? [own] : [];
}

function isRepository(folder: string): boolean {
  return ["HEAD", "objects", "refs"].every((name) => realPathOf(path.join(folder, name)) !== undefined);
}

function pointedTo(file: string, pattern: RegExp): string | undefined {
  const target = pattern.exec(textOf(file) ?? "")?.[1];
  return target === undefined ? undefined : realPathOf(path.resolve(path.dirname(file), target.trim()));
}
