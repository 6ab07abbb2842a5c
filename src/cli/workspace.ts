import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import type { Workspace } from "../config/files";
import type { LivePolicy } from "../config/live-policy";
import { plural } from "../policy/text";
import { storeHome } from "../store/locations";
import { asUsage, failure } from "./exit";
import { settingsOf, type Flags } from "./flags";
import { tell } from "./print";

/** The nearest folder that looks like a project, which is the one that an editor would have open. */
export function findRoot(start: string, home: string, store: string): string {
  const real = (file: string): string => (existsSync(file) ? realpathSync.native(file) : file);
  const isMarker = (file: string): boolean => existsSync(file) && real(file) !== real(store);
  const holdsHome = (folder: string): boolean => path.join(real(home), "/").startsWith(path.join(real(folder), "/"));
  for (let folder = start; folder !== path.dirname(folder) && !holdsHome(folder); folder = path.dirname(folder)) {
    if ([".assent", ".git"].some((name) => isMarker(path.join(folder, name)))) return folder;
  }
  return start;
}

export function workspaceOf(flags: Flags, folder = process.cwd()): Workspace {
  const [home, store] = [homedir(), storeHome()];
  return {
    roots: [findRoot(folder, home, store)],
    home,
    store,
    settings: asUsage(() => settingsOf(flags)),
    surface: flags.daemon ? "daemon" : "cli",
    environment: process.env,
  };
}

export function requireLoaded({ error }: LivePolicy): void {
  if (error) throw failure(error);
}

export function tellUnreviewed({ unreviewed: { length }, workspace }: LivePolicy): void {
  const accept = workspace.surface === "daemon" ? "assent accept --daemon" : "assent accept";
  if (length > 0)
    tell(["yellow", `This workspace brings ${plural(length, "setting")}, ignored until you run: ${accept}`]);
}
