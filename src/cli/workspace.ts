import { homedir } from "node:os";
import type { Workspace } from "../config/files";
import type { LivePolicy } from "../config/live-policy";
import { plural } from "../policy/text";
import { storeHome } from "../store/locations";
import { asUsage, failure } from "./exit";
import { findRoot } from "./find-root";
import { settingsOf, type Flags } from "./flags";
import { tell } from "./print";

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
