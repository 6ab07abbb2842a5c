import { posix } from "node:path";
import { join } from "../policy/places";
import { gitLaunch } from "./git-launch";
import type { Resolver } from "./resolver";

const MAX_OUTPUT_BYTES = 256_000_000;
const GIT_TIMEOUT_MS = 3000;

/** A repository has none until a file is added. In a worktree or a submodule, `.git` is a file. */
export function hasIndex(top: string, resolver: Resolver): boolean {
  const isFolder = resolver.listing(top).notable.some(({ name, kind }) => name === ".git" && kind === "folder");
  return !isFolder || resolver.listing(join(top, ".git")).entries.some(({ name }) => name === "index");
}

/** What git prints, split at null characters; `undefined` where it fails. */
export function askGit(folder: string, words: readonly string[]): string[] | undefined {
  const [args, options] = gitLaunch(folder, words);
  const { status, stdout } = process
    .getBuiltinModule("node:child_process")
    .spawnSync("git", args, { ...options, encoding: "utf8", timeout: GIT_TIMEOUT_MS, maxBuffer: MAX_OUTPUT_BYTES });
  return status === 0 ? stdout.split("\0").filter((name) => name !== "") : undefined;
}

/**
 * Tells whether these pathspecs would bring a file into git for the first time. Only git knows, by its index and the
 * user's own ignore files. Where it does not say, any file may be new.
 */
export function untrackedIn(folder: string, pathspecs: readonly string[]): (file: string) => boolean {
  const names = askGit(folder, ["ls-files", "-z", "--others", "--exclude-standard", "--", ...pathspecs]);
  if (!names) return () => true;
  // On macOS, git composes the accents in a name.
  const keyOf = (...parts: string[]): string => posix.join(...parts).normalize();
  const untracked = new Set(names.map((name) => keyOf(folder, name)));
  return (file) => untracked.has(keyOf(file));
}
