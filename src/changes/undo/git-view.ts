import { execFile } from "node:child_process";
import { copyFileSync, existsSync, rmSync, statSync, utimesSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { gitLaunch } from "../../paths/git-launch";

const TIMEOUT_MS = 30_000;

export interface Repository {
  readonly top: string;
  readonly index: string;
}

/** Absolute paths. Ignored files and submodules are in none of them. */
export interface Differences {
  /** In the index, and not as it has them. */
  readonly tracked: readonly string[];
  readonly untracked: readonly string[];
}

async function git(folder: string, words: string[], index?: string, input = ""): Promise<string> {
  const [args, options] = gitLaunch(folder, words, index);
  const running = promisify(execFile)("git", args, { ...options, timeout: TIMEOUT_MS, maxBuffer: 256 * 1024 * 1024 });
  running.child.stdin?.on("error", () => undefined).end(input);
  return (await running).stdout;
}

export async function repositoryOf(folder: string): Promise<Repository> {
  // One at a time, since a path may hold a line break.
  const ask = async (...words: string[]): Promise<string> => (await git(folder, ["rev-parse", ...words])).slice(0, -1);
  const [top, index] = await Promise.all([ask("--show-toplevel"), ask("--git-path", "index")]);
  return { top: path.resolve(top), index: path.resolve(folder, index) };
}

/** Which of these names, relative to `top`, its ignore rules match, as absolute paths. They need not exist. */
export async function ignoredAmong(top: string, names: readonly string[]): Promise<string[]> {
  // Without `./`, a name that starts with a colon would be read as pathspec magic.
  const input = names.map((name) => `./${name}\0`).join("");
  const found = await git(top, ["check-ignore", "--no-index", "-z", "--stdin"], undefined, input).catch(
    (error: unknown) => {
      if ((error as { code?: unknown }).code === 1) return "";
      throw error;
    },
  );
  return found.split("\0").flatMap((name) => (name ? path.resolve(top, name) : []));
}

/** The names in the index, relative to `top`. */
export async function trackedIn(top: string): Promise<Set<string>> {
  return new Set((await git(top, ["ls-files", "-z"])).split("\0"));
}

/**
 * A repository's work tree, seen against a private copy of its index. The copy names the old content of every clean
 * file, whatever a command then does to the real index, and git writes nothing to the repository.
 */
export class GitView {
  readonly top: string;

  constructor(
    { top, index }: Repository,
    private readonly copy: string,
  ) {
    this.top = top;
    if (!existsSync(index)) return;
    const { atime, mtimeMs } = statSync(index);
    copyFileSync(index, copy);
    // Git compares by content each file that is as new as the index.
    utimesSync(copy, atime, Math.floor(mtimeMs) / 1000);
  }

  async differences(): Promise<Differences> {
    // Side by side, these two take less time than one `git status`.
    const [tracked, untracked] = await Promise.all([
      this.modified(),
      this.paths(["ls-files", "-z", "--others", "--exclude-standard"]),
    ]);
    return { tracked, untracked };
  }

  /** The topmost untracked files and folders. No other list of git's has the empty folders. */
  untrackedTops(): Promise<string[]> {
    return this.paths(["ls-files", "-z", "--others", "--exclude-standard", "--directory"]);
  }

  /** Writes files below `folder` as the index has them, with git's conversions. Returns where each one is. */
  async export(files: readonly string[], folder: string): Promise<string[]> {
    const names = files.map((file) => path.relative(this.top, file));
    const input = names.map((name) => `${name.replaceAll(path.sep, "/")}\0`).join("");
    if (input) await git(this.top, ["checkout-index", `--prefix=${folder}/`, "-z", "--stdin"], this.copy, input);
    return names.map((name) => path.join(folder, name));
  }

  dispose(): void {
    rmSync(this.copy, { force: true });
  }

  private async modified(): Promise<string[]> {
    const touched = await this.paths(["diff-files", "-z", "--name-only", "--ignore-submodules=all"]);
    // That goes by time stamps alone. Where many differ, as in a copied repository, comparing content is cheaper.
    if (touched.length < 500) return touched;
    const words = ["status", "-z", "--porcelain", "--no-renames", "-uno", "--ignore-submodules=all"];
    const lines = (await git(this.top, words, this.copy)).split("\0");
    return lines.filter((line) => line && line[1] !== " ").map((line) => path.join(this.top, line.slice(3)));
  }

  private async paths(words: string[]): Promise<string[]> {
    const names = new Set((await git(this.top, words, this.copy)).split("\0").filter(Boolean));
    return [...names].map((name) => path.resolve(this.top, name));
  }
}
