import { posix } from "node:path";
import { join, parentOf } from "../policy/places";
import { gitLaunch } from "./git-launch";
import type { Resolver } from "./resolver";
import { textOf } from "./text-of";

const MAX_SETTINGS_BYTES = 1_000_000;
const HOOKS_PATH = /^[ \t]*(?:\[core\][ \t]*)?hookspath[ \t]*=[ \t]*(?:"([^"\r\n]*)"|([^#;\r\n]*))/gim;
const GIT_TIMEOUT_MS = 3000;

/** The top of the repository that holds a folder. */
export function repositoryTop(folder: string, resolver: Resolver): string | undefined {
  if (resolver.listing(folder).hidden.includes(".git")) return folder;
  return parentOf(folder) === folder ? undefined : repositoryTop(parentOf(folder), resolver);
}

/** The folders that `core.hooksPath` names, in the settings of this repository or of the user. */
export function hookFolders(top: string, home: string): string[] {
  const from = (path: string): string =>
    path.startsWith("~/") ? join(home, path.slice(2)) : /^(\/|[a-z]:)/i.test(path) ? path : join(top, path);
  // Git, too, passes over a file that it cannot read.
  const read = (file: string): string => textOf(from(file), MAX_SETTINGS_BYTES) ?? "";
  // In a worktree or a submodule, `.git` is a file that names the folder.
  const own = /^gitdir: (.+)/.exec(read(".git"))?.[1]?.replace(/\/worktrees\/[^/]+$/, "") ?? ".git";
  return [`${own}/config`, "~/.gitconfig", "~/.config/git/config"]
    .flatMap((file) => [...read(file).matchAll(HOOKS_PATH)])
    .map(([, quoted, bare]) => from((quoted ?? bare!).trim()));
}

/**
 * Tells whether these pathspecs would bring a file into git for the first time. Only git knows, by its index and the
 * user's own ignore files. Where it does not say, any file may be new.
 */
export function untrackedIn(folder: string, pathspecs: readonly string[]): (file: string) => boolean {
  const [words, options] = gitLaunch(folder, ["ls-files", "-z", "--others", "--exclude-standard", "--", ...pathspecs]);
  const { status, stdout } = process
    .getBuiltinModule("node:child_process")
    .spawnSync("git", words, { ...options, encoding: "utf8", timeout: GIT_TIMEOUT_MS });
  if (status !== 0) return () => true;
  // On macOS, git composes the accents in a name.
  const keyOf = (...parts: string[]): string => posix.join(...parts).normalize();
  const untracked = new Set(stdout.split("\0").map((name) => keyOf(folder, name)));
  return (file) => untracked.has(keyOf(file));
}
