// With `contain`, the workspace and its draft are compared around every command. Most often only a few files were
// edited, or none, and `find` can tell that several times faster than a survey or a scan.
import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import { isAtOrBelow, stampAt, statsOf } from "../../base/files";
import { type Listing, listingOf } from "../../paths/listings";
import type { Area } from "./confined";
import { scan, type Scan, scanSync } from "./scan";
import type { StoredDraft } from "./stored-draft";
import type { Found, Hiding, Survey } from "./survey";

/** The file system's clock lags this process's. */
const LAG_MS = 20;
const MAX_OUTPUT_BYTES = 2 ** 20;

/** A time, by a clock that can be set back and by one that cannot. */
interface Moment {
  readonly at: number;
  readonly uptime: number;
}

/** The files that were edited in the workspace since a survey. */
export interface Edits {
  readonly survey: Survey;
  readonly files: Map<string, Found>;
  readonly began: Moment;
}

/** A draft's last scan and survey, for as long as they hold. */
export class EarlierLooks {
  private last: { readonly found: Scan; readonly began: Moment } | undefined;
  private survey: { readonly found: Survey; readonly began: Moment } | undefined;
  private surveyBegan = now();
  /** The stamps of what was last copied into the draft, which is no change of its own. */
  private copies = new Map<string, string>();

  scanSync(stored: StoredDraft, mounted: readonly Area[]): Scan {
    const began = now();
    return (this.last = { found: scanSync(stored, { mounted }), began }).found;
  }

  /** Passes by the folders that were clean and are untouched. With `mayRepeat`, an untouched draft is not scanned. */
  async scan(stored: StoredDraft, mounted: readonly Area[], mayRepeat: boolean): Promise<Scan> {
    const [{ last }, began] = [this, now()];
    const bases = stored.areas.map(({ base }) => base);
    const touched =
      last && (mayRepeat || last.found.cleanTops.size > 0) ? await touchedSince(bases, last.began) : undefined;
    const isSame = mayRepeat && touched?.every((entry) => this.copies.get(entry) === stampAt(entry));
    const passes = (top: string, stamp: string): boolean => {
      const own = stored.entryOf(top);
      return last?.found.cleanTops.get(top) === stamp && touched?.some((entry) => isAtOrBelow(entry, own)) === false;
    };
    const found = isSame && last && last === this.last ? last.found : await scan(stored, { mounted, passes });
    return (this.last = { found, began }).found;
  }

  beginSurvey(): void {
    this.surveyBegan = now();
  }

  /** With the latest survey, if the draft has taken all of it. */
  took(found: Survey | undefined): void {
    this.survey = found && { found, began: this.surveyBegan };
  }

  copied({ survey, files, began }: Edits, stored: StoredDraft): void {
    const entries = [...files.keys()].flatMap((file) => [file, path.dirname(file)]).map((file) => stored.entryOf(file));
    this.copies = new Map(entries.map((entry) => [entry, stampAt(entry)]));
    this.survey = { found: survey, began };
  }

  /** Nothing where more than the content of files has changed. */
  async editsSince({ record }: StoredDraft, hiding: Hiding): Promise<Edits | undefined> {
    const [last, began] = [this.survey, now()];
    const touched = last && (await touchedSince(record.trees, last.began));
    const files = touched && editedSince(last.found, touched, hiding);
    return files && { survey: last.found, files, began };
  }
}

function now(): Moment {
  return { at: Date.now(), uptime: performance.now() };
}

/** The paths that have changed since then, git's own folders aside. Nothing where they are many, or it cannot be told. */
async function touchedSince(folders: readonly string[], { at, uptime }: Moment): Promise<string[] | undefined> {
  if (process.platform === "win32" || Date.now() - at < performance.now() - uptime - LAG_MS) return undefined;
  const words = [...folders, "-name", ".git", "-prune", "-o", "-newerct", `@${(at - LAG_MS) / 1000}`, "-print0"];
  const found = await promisify(execFile)("/usr/bin/find", words, { maxBuffer: MAX_OUTPUT_BYTES }).catch(
    () => undefined,
  );
  return found?.stdout.split("\0").slice(0, -1);
}

function editedSince(survey: Survey, touched: readonly string[], hiding: Hiding): Map<string, Found> | undefined {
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
