import { readFileSync, statSync } from "node:fs";
import { devNull } from "node:os";
import { join, parentOf } from "../policy/places";
import type { Resolver } from "./resolver";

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
  // In a worktree or a submodule, `.git` is a file that names the folder.
  const own = /^gitdir: (.+)/.exec(textOf(join(top, ".git")))?.[1]?.replace(/\/worktrees\/[^/]+$/, "") ?? ".git";
  return [`${own}/config`, "~/.gitconfig", "~/.config/git/config"]
    .flatMap((file) => [...textOf(from(file)).matchAll(HOOKS_PATH)])
    .map(([, quoted, bare]) => from((quoted ?? bare!).trim()));
}

/**
 * The files, from the top, that these pathspecs would bring into git for the first time. Only git knows, by its index
 * and the user's own ignore files. `undefined` where it does not say.
 */
export function untrackedIn(folder: string, pathspecs: readonly string[], home: string): Set<string> | undefined {
  // Neither a repository's settings nor a program in it may run.
  const settings = ["core.fsmonitor=false", `core.hooksPath=${devNull}`].flatMap((each) => ["-c", each]);
  const listing = ["ls-files", "-z", "--others", "--exclude-standard", "--full-name", "--", ...pathspecs];
  const { status, stdout } = process
    .getBuiltinModule("node:child_process")
    .spawnSync("git", ["-C", folder, ...settings, ...listing], {
      cwd: home,
      env: { ...process.env, GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined },
      encoding: "utf8",
      timeout: GIT_TIMEOUT_MS,
      windowsHide: true,
    });
  return status === 0 ? new Set(stdout.split("\0")) : undefined;
}

/** Git, too, passes over a file that it cannot read. */
function textOf(file: string): string {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= MAX_SETTINGS_BYTES ? readFileSync(file, "utf8") : "";
  } catch {
    return "";
  }
}
