import { homedir } from "node:os";
import type { ProjectLocation } from "../config/files";
import type { LiveConfig } from "../config/live-config";
import { plural } from "../base/text";
import { storeHome } from "../store/locations";
import { asUsage, failure } from "./exit";
import { findRoot } from "./find-root";
import { settingsOf, type Flags } from "./flags";
import { tell } from "./print";

export function workspaceOf(flags: Flags, folder = process.cwd()): ProjectLocation {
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

export function requireLoaded({ error }: LiveConfig): void {
  if (error) throw failure(error);
}

export function tellUnreviewed({ unreviewed: { length }, location }: LiveConfig): void {
  const accept = location.surface === "daemon" ? "assent accept --daemon" : "assent accept";
  if (length > 0)
    tell(["yellow", `This workspace brings ${plural(length, "setting")}, ignored until you run: ${accept}`]);
}
