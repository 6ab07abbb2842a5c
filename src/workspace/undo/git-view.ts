import { copyFileSync, existsSync, mkdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { statsOf } from "../../base/files";
import { isGarbled } from "../file-state";
import { git, type Repository } from "./git";

/** Absolute paths. */
export interface Differences {
  /** In the index, and not as it has them. */
  readonly tracked: readonly string[];
  /** The topmost files and folders that are not in the index, ignored ones included. */
  readonly untracked: readonly string[];
}

/** What is in the index, but whose changes git does not report. */
export interface Unwatched {
  readonly submodules: readonly string[];
  /** Marked `assume-unchanged` or `skip-worktree`, stored through a filter, or with a name that is not UTF-8. */
  readonly assumed: readonly string[];
}

/** A clean file, written out again. */
export interface Exported {
  readonly copy: string;
  /** The low 32 bits of the file's inode number, as git saw it. */
  readonly inode?: number;
  /** False where it is known to differ from what the file held, as with mixed line endings. */
  readonly isExact: boolean;
}

/** A filter may keep a part of a file from git, such as a notebook's outputs. That of Git LFS keeps nothing back. */
const FILTERED = [".", ...["!filter", "-filter", "filter=lfs"].map((attribute) => `:(exclude,attr:${attribute})`)];

const INDEX_STATS = /([^\0]+)\0 +ctime:.*\n +mtime:.*\n +dev:.*ino: (\d+)\n +uid:.*\n +size: (\d+).*\n/g;

/**
 * A repository's work tree, seen against a private copy of its index. The copy names the old content of every clean
 * file, whatever a command then does to the real index, and git writes nothing to the repository.
 */
export class GitView {
  constructor(
    readonly repository: Repository,
    private readonly index: string,
  ) {}

  static take(repository: Repository, copy: string): GitView {
    const index = path.join(repository.data, "index");
    if (existsSync(index)) {
      const { atime, mtimeMs } = statSync(index);
      copyFileSync(index, copy);
      // Git compares by content each file that is as new as the index.
      utimesSync(copy, atime, Math.floor(mtimeMs) / 1000);
    }
    return new GitView(repository, copy);
  }

  async differences(): Promise<Differences> {
    // Side by side, these two take less time than one `git status`.
    const [tracked, untracked] = await Promise.all([
      this.modified(),
      this.names("ls-files", "--others", "--directory"),
    ]);
    return { tracked: this.absolute(tracked), untracked: this.absolute(untracked) };
  }

  async unwatched(): Promise<Unwatched> {
    const [lines, filtered] = await Promise.all([
      this.git(["ls-files", "-z", "--stage", "-v"]),
      this.git(["ls-files", "-z", "--stage", "-v", "--", ...FILTERED]),
    ]);
    const matching = (start: string, text = lines): string[] =>
      this.absolute([...text.matchAll(new RegExp(`(?:^|\0)${start}[^\t]*\t([^\0]+)`, "g"))].map(([, name]) => name!));
    const garbled = lines.includes("\uFFFD") ? matching("H").filter(isGarbled) : [];
    const assumed = [...matching("[a-zS] 1[02]0"), ...matching("H 100", filtered), ...garbled];
    return { submodules: matching(". 160000"), assumed };
  }

  /** Writes files below `folder` as they were when the index last saw them. */
  async export(files: readonly string[], folder: string): Promise<Exported[]> {
    if (files.length === 0) return [];
    const names = files.map((file) => path.relative(this.repository.top, file).replaceAll(path.sep, "/"));
    const [, listing] = await Promise.all([
      // A process that was killed may have written some of them.
      this.git(
        ["checkout-index", "--force", `--prefix=${folder}/`, "-z", "--stdin"],
        names.map((name) => `${name}\0`).join(""),
      ),
      // A long list of names does not fit on a command line.
      this.git(["--literal-pathspecs", "ls-files", "-z", "--debug", "--", ...(names.length < 50 ? names : [])]),
    ]);
    const seen = new Map([...listing.matchAll(INDEX_STATS)].map(([, name, ...numbers]) => [name, numbers.map(Number)]));
    return names.map((name) => {
      const [copy, [inode, size] = []] = [path.join(folder, name), seen.get(name)];
      return { copy, inode, isExact: !size || restoreEndings(copy, size) };
    });
  }

  private async modified(): Promise<string[]> {
    const touched = await this.names("diff-files", "--name-only", "--ignore-submodules=all");
    // That goes by time stamps alone. Where many differ, as in a copied repository, comparing content is cheaper.
    if (touched.length < 500) return touched;
    const lines = await this.names("status", "--porcelain", "--no-renames", "-uno", "--ignore-submodules=all");
    return lines.filter((line) => line[1] !== " ").map((line) => line.slice(3));
  }

  private async names(...words: string[]): Promise<string[]> {
    return [...new Set((await this.git([...words, "-z"])).split("\0").filter(Boolean))];
  }

  private absolute(names: readonly string[]): string[] {
    return names.map((name) => path.resolve(this.repository.top, name));
  }

  private git(words: string[], input?: string): Promise<string> {
    const { top, data } = this.repository;
    // A command may have removed a submodule's whole folder. An empty one then stands in for it.
    const tree = statsOf(top)?.isDirectory() ? top : `${this.index}.empty`;
    if (tree !== top) mkdirSync(tree, { recursive: true });
    return git(tree, [`--git-dir=${data}`, `--work-tree=${tree}`, ...words], { index: this.index, input });
  }
}

/** Git counts a file as clean whichever line endings it has. Its size in the index tells which they were, or else this fails. */
function restoreEndings(copy: string, size: number): boolean {
  const stats = statsOf(copy);
  if (!stats?.isFile() || stats.size % 2 ** 32 === size) return true;
  const text = readFileSync(copy, "latin1");
  const original = ["\n", "\r\n"].map((ending) => text.replace(/\r?\n/g, ending)).find(({ length }) => length === size);
  if (original !== undefined) writeFileSync(copy, original, "latin1");
  return original !== undefined;
}
