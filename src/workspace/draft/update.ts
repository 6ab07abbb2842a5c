import { readFileSync, readlinkSync, type Stats } from "node:fs";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { hasCode, unlessMissing } from "../../base/errors";
import { hasSettled, stampOf, statsOf } from "../../base/files";
import { groupBy } from "../../base/records";
import { ABSENT, type DiskState, MAX_FILE_BYTES } from "../file-state";
import { type Area, atEntry, inFolder, readAt, removeAt, UNREADABLE, writeAt } from "./confined";
import { HAS_HIDDEN_LINKS } from "./hidden-links";
import { mergeStates } from "./merge-states";
import { intoCopy, mayNameItsPlace } from "./relocate";
import { areaOf, type BaseEntry, type StoredDraft } from "./stored-draft";
import type { Found } from "./survey";

const LABELS = ["draft", "workspace"] as const;
/** How many files are copied before the event loop gets a turn. */
const BATCH = 200;
/** Windows copies no file that a program has locked, and lets few users make a link. */
const NOT_TAKEN = process.platform === "win32" ? [...UNREADABLE, "ENOTSUP"] : [];

export interface UpdateOptions {
  /** Where to write: the overlays, while they are mounted. */
  readonly areas: readonly Area[];
  /** The paths that the draft has changed, and those of them at which it gives that up. */
  readonly changed: ReadonlySet<string>;
  readonly reverted: ReadonlySet<string>;
  /** Limits it to some paths. */
  readonly takes?: (file: string) => boolean;
  /** Gets the paths that will be as the workspace has them. Its caller then saves `base`. */
  readonly beforeWriting: (arriving: string[]) => void;
}

/**
 * Brings the workspace's changes into a draft. For a new draft, that is the whole copy. Returns the files in which they
 * conflict with the draft's own: text has markers then, and anything else stays as the draft has it.
 */
export async function update(
  stored: StoredDraft,
  found: ReadonlyMap<string, Found>,
  { areas, changed, reverted, takes = () => true, beforeWriting }: UpdateOptions,
): Promise<Map<string, { hasMarkers: boolean }>> {
  const { base } = stored;
  const isDue = (file: string): boolean =>
    takes(file) && (reverted.has(file) || !isCurrent(stored, file, found.get(file)));
  const gone = [...new Set([...base.keys(), ...reverted])].filter((file) => !found.has(file) && isDue(file));
  const due = [...found.keys()].filter(isDue);
  const conflicts = new Map<string, { hasMarkers: boolean }>();
  if (gone.length + due.length > 0)
    beforeWriting([...gone, ...due].filter((file) => !changed.has(file) || reverted.has(file)));

  /** Returns the stats of the draft's file, if that is a plain copy afterwards. */
  function take(file: string, entry: string, real: DiskState, now: Found | undefined): Stats | undefined {
    const isOwn = changed.has(file) && !reverted.has(file);
    if (isOwn && (now?.kind === "hidden" || (now ?? base.get(file))?.top !== undefined)) return undefined;
    const clone = real.kind === "large" && !isOwn && !base.has(file) && cloneAt(entry, now!);
    if (clone) return clone;
    let state = real;
    if (isOwn) {
      const [old, own] = [stored.baseState(file), readAt(entry, file)];
      const clean = mergeStates(old, own, real);
      const merged = clean ?? mergeStates(old, own, real, LABELS);
      if (!clean) conflicts.set(file, { hasMarkers: merged !== undefined });
      state = merged ?? own;
    }
    try {
      if (now?.kind === "hidden") removeAt(entry);
      const written = writeAt(entry, state, isOwn || base.has(file) ? undefined : now?.stats);
      return isOwn ? undefined : written;
    } catch (error) {
      // The draft has put files of its own into that folder.
      if (!hasCode(error, "ENOTEMPTY", "EBUSY") || hasCode(error, ...NOT_TAKEN)) throw error;
      return undefined;
    }
  }

  for (const file of gone.sort().reverse()) {
    if (base.get(file)?.kind !== "shared")
      atEntry(areaOf(areas, file)!, file, (entry) => take(file, entry, ABSENT, undefined));
    base.delete(file);
  }
  // Links come last, since Windows must know whether one leads to a folder.
  const byFolder = (areLinks: boolean): Map<string, string[]> =>
    groupBy(
      due.filter((file) => (found.get(file)!.kind === "link") === areLinks),
      (file) => path.dirname(file),
    );
  for (const [folder, all] of [...byFolder(false), ...byFolder(true)]) {
    for (let start = 0; start < all.length; start += BATCH) {
      const files = all.slice(start, start + BATCH).flatMap((file) => withRealState(stored, file, found.get(file)!));
      let at = stored.keep(files.flatMap(({ kept }) => kept ?? []));
      const copy = (opened: string | undefined): true => {
        for (const { file, now, real, kept } of files) {
          const entry = `${opened}/${path.basename(file)}`;
          const taken = unlessMissing(
            () => ({ own: opened !== undefined && now.kind !== "shared" && take(file, entry, real, now) }),
            ...(now.kind === "hidden" ? [] : NOT_TAKEN),
          );
          if (opened === undefined) conflicts.set(file, { hasMarkers: false });
          // What could not be taken must not pass for a change of the draft's.
          if (taken) base.set(file, entryOf(now, real, kept && at, taken.own ? stampOf(taken.own) : ""));
          at += kept?.length ?? 0;
        }
        return true;
      };
      if (!inFolder(areaOf(areas, folder)!, folder, copy, true)) copy(undefined);
      await setImmediate();
    }
  }
  return conflicts;
}

function isCurrent(stored: StoredDraft, file: string, now: Found | undefined): boolean {
  const then = stored.base.get(file);
  if (!then || then.kind !== now?.kind || then.top !== now.top) return false;
  if (then.kind === "file" || then.kind === "shared") return then.real === stampOf(now.stats);
  if (then.kind === "link") return then.target === unlessMissing(() => linkFor(stored, file, now).target);
  return then.kind === "hidden" || then.mode === (now.stats.mode & 0o777);
}

interface RealFile {
  readonly file: string;
  readonly now: Found;
  /** As the draft is to have it. */
  readonly real: DiskState;
  /** Its content, where a later merge may need it. */
  readonly kept?: Uint8Array;
}

/** Nothing where it has just gone, or cannot be read. */
function withRealState(stored: StoredDraft, file: string, now: Found): RealFile[] {
  const { kind, stats, top } = now;
  const mode = stats.mode & 0o777;
  const stateOf = (): DiskState => {
    if (kind === "hidden") return HAS_HIDDEN_LINKS ? { kind: "link", target: stored.realNameOf(file) } : ABSENT;
    if (kind === "link") return linkFor(stored, file, now);
    if (kind !== "file") return { kind: "folder", mode };
    const isInstalled = stored.record.isPlainCopy === true && top !== undefined;
    if (isInstalled && mayNameItsPlace(file, stats.size))
      return intoCopy(stored, { kind, bytes: readFileSync(file), mode });
    if (isInstalled || stats.size > MAX_FILE_BYTES)
      return { kind: "large", source: file, size: stats.size, mode, hash: "" };
    return { kind, bytes: readFileSync(file), mode };
  };
  const real = unlessMissing(stateOf, ...UNREADABLE);
  return real ? [{ file, now, real, kept: real.kind === "file" && top === undefined ? real.bytes : undefined }] : [];
}

/** A link that git knows must stay as it is. */
function linkFor(stored: StoredDraft, file: string, { top }: Found): DiskState & { kind: "link" } {
  const link = { kind: "link", target: readlinkSync(file) } as const;
  return top === undefined ? link : (intoCopy(stored, link) as typeof link);
}

/** The stats of a file that `cloneIgnoredFolders` has put there. */
function cloneAt(entry: string, { stats }: Found): Stats | undefined {
  const own = statsOf(entry);
  return own?.isFile() && own.size === stats.size && own.mtimeMs === stats.mtimeMs ? own : undefined;
}

function entryOf({ kind, stats, top }: Found, real: DiskState, at: number | undefined, own: string): BaseEntry {
  const mode = stats.mode & 0o777;
  if (kind === "hidden") return { kind, top };
  if (kind === "shared") return { kind, top, real: stampOf(stats) };
  if (real.kind === "link") return { ...real, top };
  if (kind === "folder") return { kind, top, mode };
  const size = real.kind === "file" ? real.bytes.length : stats.size;
  // A file that was just saved can change again without a new stamp.
  return {
    kind: "file",
    top,
    mode,
    size,
    at,
    own,
    real: hasSettled(stats.ctimeMs) || at === undefined ? stampOf(stats) : "",
  };
}
