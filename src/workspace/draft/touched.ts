// With `contain`, the workspace and its draft are compared around every command. Most often only a few files were
// edited, or none, and `find` can tell that several times faster than a survey or a scan.
import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import { statsOf } from "../../base/files";
import { type Listing, listingOf } from "../../paths/listings";
import type { Found, Hiding, Survey } from "./survey";

/** The file system's clock lags this process's. */
const LAG_MS = 20;
const MAX_OUTPUT_BYTES = 2 ** 20;

/** A time, by a clock that can be set back and by one that cannot. */
export interface Moment {
  readonly at: number;
  readonly uptime: number;
}

export function now(): Moment {
  return { at: Date.now(), uptime: performance.now() };
}

/** The paths that have changed since then, git's own folders aside. Nothing where they are many, or it cannot be told. */
export async function touchedSince(folders: readonly string[], { at, uptime }: Moment): Promise<string[] | undefined> {
  if (Date.now() - at < performance.now() - uptime - LAG_MS) return undefined;
  const words = [...folders, "-name", ".git", "-prune", "-o", "-newerct", `@${(at - LAG_MS) / 1000}`, "-print0"];
  const found = await promisify(execFile)("/usr/bin/find", words, { maxBuffer: MAX_OUTPUT_BYTES }).catch(
    () => undefined,
  );
  return found?.stdout.split("\0").slice(0, -1);
}

/** The files whose content alone has changed since a survey. Nothing where more has, which takes a new one. */
export function editedSince(
  survey: Survey,
  touched: readonly string[],
  hiding: Hiding,
): Map<string, Found> | undefined {
  const namesIn = (listing?: Listing): string | undefined => listing?.entries.map(({ name }) => name).join("/");
  const edited = new Map<string, Found>();
  for (const file of touched) {
    const [then, stats] = [survey.found.get(file), statsOf(file)];
    if (!stats || then?.top !== undefined) return undefined;
    if (stats.isDirectory()) {
      // Saving a file often replaces it, and so touches its folder.
      const isSame = !then || (then.stats.ino === stats.ino && then.stats.mode === stats.mode);
      if (!isSame || namesIn(survey.listings.get(file)) !== namesIn(listingOf(file))) return undefined;
    } else if (
      then?.kind === "file" &&
      stats.isFile() &&
      path.basename(file) !== ".gitignore" &&
      !hiding.isHidden(file)
    )
      edited.set(file, { kind: "file", stats });
    else return undefined;
  }
  return edited;
}
