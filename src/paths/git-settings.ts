import { posix } from "node:path";
import { join, parentOf } from "../policy/places";
import { textOf } from "../base/files";

const MAX_BYTES = 1_000_000;
/** As in git. */
const MAX_INCLUDE_DEPTH = 10;
const SYSTEM_FILES = [
  "/etc/gitconfig",
  "/usr/local/etc/gitconfig",
  "/opt/homebrew/etc/gitconfig",
  "C:/Program Files/Git/etc/gitconfig",
];
/** A section's head, a setting, or a comment. */
const TOKEN =
  /\[([\w.-]+)(?:[ \t]+"((?:[^"\\\n]|\\.)*)")?\]|([a-z][\w-]*)(?:[ \t]*=((?:"(?:[^"\\\n]|\\[^])*"|\\[^]|[^"\\#;\n])*))?|[#;].*/gi;

/** From githooks(5). */
export const HOOK_NAMES = `applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg
  commit-msg post-commit pre-rebase post-checkout post-merge pre-push pre-receive update proc-receive post-receive
  post-update reference-transaction push-to-checkout pre-auto-gc post-rewrite sendemail-validate fsmonitor-watchman
  p4-changelist p4-prepare-changelist p4-post-changelist p4-pre-submit post-index-change`.split(/\s+/);

export interface GitSettings {
  /** The folders that `core.hooksPath` names. */
  readonly hookFolders: string[];
  /** The files that settings include, whether they are there or not. */
  readonly included: string[];
  /** The files that git starts from. */
  readonly files: string[];
  /** Each value of each key. A key's section and name are in lower case, as in `branch.Topic.merge`. */
  readonly values: Map<string, string[]>;
}

/** The folder with a checkout's HEAD, and the one with what its worktrees share. */
export function gitFolders(top: string): { readonly own: string; readonly common: string } {
  // In a worktree or a submodule, `.git` is a file that names the folder.
  const named = /^gitdir: (.+)/.exec(textOf(join(top, ".git"), MAX_BYTES) ?? "")?.[1] ?? ".git";
  const own = /^(\/|[a-z]:)/i.test(named) ? named : join(top, named);
  return { own, common: own.replace(/\/worktrees\/[^/]+$/, "") };
}

/** Reads the settings of a repository, the user and the system. Each `includeIf` counts, since its condition can change. */
export function gitSettings(top: string, home: string): GitSettings {
  const found: GitSettings = { hookFolders: [], included: [], files: [], values: new Map() };
  const from = (folder: string, path: string): string =>
    path.startsWith("~/") ? join(home, path.slice(2)) : /^(\/|[a-z]:)/i.test(path) ? path : join(folder, path);
  // Git, too, passes over a file that it cannot read.
  const read = (file: string): string => textOf(file, MAX_BYTES)?.replaceAll("\r\n", "\n") ?? "";
  const visit = (file: string, depth: number): void => {
    let [section, subsection] = ["", ""];
    for (const [, head, inner, name, written] of read(file).matchAll(TOKEN)) {
      if (head !== undefined)
        [section, subsection] = [head.toLowerCase(), inner === undefined ? "" : `.${inner.replace(/\\(.)/g, "$1")}`];
      if (name === undefined) continue;
      const value = written?.trim().replace(/\\\n|"|\\(.)/g, "$1") ?? "true";
      const whole = `${section}${subsection}.${name.toLowerCase()}`;
      if (!found.values.has(whole)) found.values.set(whole, []);
      found.values.get(whole)!.push(value);
      if (written === undefined) continue;
      const key = `${section}.${name.toLowerCase()}`;
      if (key === "core.hookspath") found.hookFolders.push(from(top, value));
      if (!/^include(if)?\.path$/.test(key) || value === "" || depth >= MAX_INCLUDE_DEPTH) continue;
      const included = from(parentOf(file), value);
      if (found.included.includes(included)) continue;
      found.included.push(included);
      visit(included, depth + 1);
    }
  };
  const { own, common } = gitFolders(top);
  const { GIT_CONFIG_GLOBAL, GIT_CONFIG_SYSTEM, XDG_CONFIG_HOME } = process.env;
  const files = [
    `${common}/config`,
    `${own}/config.worktree`,
    "~/.gitconfig",
    "~/.config/git/config",
    XDG_CONFIG_HOME && posix.join(XDG_CONFIG_HOME, "git/config"),
    GIT_CONFIG_GLOBAL,
    GIT_CONFIG_SYSTEM,
    ...SYSTEM_FILES,
  ];
  found.files.push(...files.flatMap((file) => (file ? from(top, file) : [])));
  for (const file of found.files) visit(file, 0);
  return found;
}
