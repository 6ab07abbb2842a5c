import type { SpawnOptions } from "node:child_process";
import { devNull } from "node:os";
import path from "node:path";

const SETTINGS = ["core.fsmonitor=false", `core.hooksPath=${devNull}`, "safe.bareRepository=explicit"];

type Options = Pick<SpawnOptions, "cwd" | "env" | "windowsHide">;

/** How to start git for a look at `folder`, unasked: it must not be the repository's own git, nor run its hooks. */
export function gitLaunch(folder: string, words: readonly string[], index?: string): [string[], Options] {
  const env = {
    ...process.env,
    GIT_DIR: undefined,
    GIT_WORK_TREE: undefined,
    GIT_INDEX_FILE: index,
    GIT_OPTIONAL_LOCKS: "0",
    // A partial clone fetches what it lacks, with a program that its settings name.
    GIT_ALLOW_PROTOCOL: "none",
    LC_ALL: "C",
  };
  // Windows looks for a program where it starts, and so does a relative entry of the PATH.
  const cwd = path.parse(process.execPath).root;
  const settings = SETTINGS.flatMap((setting) => ["-c", setting]);
  return [["-C", folder, ...settings, ...words], { cwd, env, windowsHide: true }];
}
