import { randomUUID } from "node:crypto";
import { mkdirSync, rmSync } from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { groupBy } from "../../base/records";
import type { Effect } from "../../policy/effects";
import { orUndefined } from "../../base/errors";
import { foldersAbove, isBelow } from "../../base/files";
import { recoverAbandoned, watches, watchesFolder } from "../needs-recovery";
import { type Baseline, keepFiles, lastAlive, markAlive, readBaseline, writeBaseline } from "./baseline";
import { type Kept, sameKept } from "./blobs";
import { Comparison, type Difference } from "./comparison";
import { Copies } from "./copies";
import { ignoredAmong } from "./git";
import { type Limits, LIMITS } from "./limits";
import { type OthersChange, othersChangesIn, tellWatches } from "./other-writers";
import { type Change, type Gap, RunStore } from "./run-store";
import { type Survey, type SurveyOptions, takeSurvey, type Uncovered } from "./survey";

const UNFINISHED = "A command is still running or was cut off, so what it changed is not recorded.";
const ALIVE_EVERY_MS = 1000;
/** A command ends this soon after its owner. */
const ENDING_MS = 600;
/** How long after its owner's last sign of life a command may have changed files. */
const OUTLIVES_MS = 3000;

/** Finds what one command changed, by looking before and after. */
export class CommandWatch {
  private started: { readonly baseline: Baseline; readonly timer: NodeJS.Timeout } | undefined;

  private constructor(
    private readonly store: RunStore,
    private readonly limits: Limits,
    private readonly folder: string,
    private readonly survey: Survey,
    private readonly takenAt: number,
  ) {}

  /** Looks at the files, and copies none yet. From now on, others' changes are told apart. */
  static async open(store: RunStore, effects: readonly Effect[], options: SurveyOptions): Promise<CommandWatch> {
    const folder = path.join(watchesFolder(store.folder), `${process.pid}.${randomUUID()}`);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    try {
      return new CommandWatch(store, options.limits, folder, await takeSurvey(effects, folder, options), Date.now());
    } catch (error) {
      remove(folder);
      throw error;
    }
  }

  get uncovered(): readonly Uncovered[] {
    return this.survey.uncovered;
  }

  /** `pending` is what the journal says until the changes are recorded. */
  async start(call: string, pending: Omit<Gap, "call"> = { text: UNFINISHED }): Promise<void> {
    const { store, folder, survey, takenAt } = this;

    const files = [...(await keepFiles(survey, new Copies(store.folder)))];
    const baseline = { id: randomUUID(), run: store.run, call, takenAt, ...survey.reach, files };
    writeBaseline(folder, baseline);
    store.append({ id: baseline.id, changes: [], gaps: [{ ...pending, call }] });
    const timer = setInterval(() => orUndefined(() => markAlive(folder)), ALIVE_EVERY_MS);
    this.started = { baseline, timer: timer.unref() };
  }

  /** Records the changes, if the command started. If this fails, the journal says that they are not recorded. */
  async finish(): Promise<void> {
    const { store, limits, folder, started } = this;
    clearInterval(started?.timer);
    try {
      if (started) await record(folder, started.baseline, store, limits);
    } finally {
      remove(folder);
    }
  }
}

/** Records each command whose process died while it ran. */
export function recoverWatches(storeFolder: string): Promise<void> {
  return recoverAbandoned(watches(storeFolder), "What a command changed could not be recorded", async (folder) => {
    const baseline = readBaseline(folder);
    if (!baseline || isRecorded(baseline, storeFolder)) return;
    // The copies of the index moved with the folder.
    const moved = baseline.repositories.map((each) => ({
      ...each,
      index: path.join(folder, path.basename(each.index)),
    }));
    const store = new RunStore(storeFolder, baseline.run);
    const endedBy = lastAlive(folder) + OUTLIVES_MS;
    if (Date.now() < endedBy) await setTimeout(ENDING_MS);
    await record(folder, { ...baseline, repositories: moved }, store, LIMITS, endedBy);
  });
}

/** Its process died while tidying up, so the copies that a second look would need may be gone. */
function isRecorded({ id, run }: Baseline, storeFolder: string): boolean {
  return new RunStore(storeFolder, run).entries().some((entry) => entry.id === id && entry.changes.length > 0);
}

function remove(folder: string): void {
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}

async function record(
  folder: string,
  baseline: Baseline,
  store: RunStore,
  limits: Limits,
  endedBy?: number,
): Promise<void> {
  const { id, call, takenAt } = baseline;
  const [copies, others] = [new Copies(store.folder), othersChangesIn(folder)];
  const disturbed = new Set(others.changes.map((change) => change.path));
  const { blobs, folder: storeFolder } = store;
  const options = { storeFolder, scratch: folder, copies, blobs, limits, disturbed, endedBy };
  const comparison = new Comparison(baseline, options);
  await comparison.run();
  // The comparison may or may not have seen a change that came while it went on.
  const late = othersChangesIn(folder).changes.slice(others.changes.length);
  const noted = [...others.changes, ...late.map((change) => ({ ...change, after: undefined }))];
  const theirs = groupBy(noted, (change) => change.path);
  const ignored = await ignoredIn(baseline, [...comparison.differences.keys()]);
  const targets = new Set(baseline.targets);
  const changes = [...comparison.differences]
    .flatMap(([file, difference]) =>
      ownParts(difference, theirs.get(file) ?? [], takenAt).map((part) => ({
        ...part,
        path: file,
        named: [file, ...foldersAbove(file)].some((name) => targets.has(name)),
        ignored: ignored.has(file) || undefined,
      })),
    )
    .map((change, index): Change => ({ ...change, id: `${id}.${index}`, call }));
  for (const { path: file, before, after } of changes) {
    if (theirs.has(file)) for (const kept of [before, after]) store.blobs.adoptFrom(others.blobs, kept);
  }
  store.append({ id, changes, gaps: comparison.gaps.map((gap) => ({ ...gap, call })) });
  const told = changes.map(({ path: file, before, after, id: own }) =>
    theirs.has(file)
      ? { path: file, since: takenAt, after: comparison.differences.get(file)!.after }
      : { path: file, since: takenAt, before, after, id: own },
  );
  tellWatches(store.folder, told, store.blobs, folder);
  removeOldCopies(folder, baseline, comparison.current, copies, store.folder);
}

/** The stretches of a file's history in which nobody else changed it. */
function ownParts(
  whole: Difference,
  others: readonly OthersChange[],
  takenAt: number,
): (Difference & Pick<Change, "precedes">)[] {
  const parts: (Difference & Pick<Change, "precedes">)[] = [];
  let before: Kept | undefined = whole.before;
  for (const other of others) {
    if (before && other.before && other.since >= takenAt)
      parts.push({ before, after: other.before, precedes: other.id });
    before = other.after;
  }
  if (before) parts.push({ before, after: whole.after });
  return parts.filter((part) => !sameKept(part.before, part.after));
}

async function ignoredIn({ repositories }: Baseline, files: readonly string[]): Promise<Set<string>> {
  const ignored = new Set<string>();
  for (const { top } of repositories.map(({ repository }) => repository)) {
    const names = files.filter((file) => isBelow(file, top)).map((file) => path.relative(top, file));
    // It only orders lists, so it may fail, as it does for a path behind a link.
    if (names.length > 0) for (const file of await ignoredAmong(top, names).catch(() => [])) ignored.add(file);
  }
  return ignored;
}

/** After a look at the whole workspace every other copy is out of date, and otherwise only the command's own. */
function removeOldCopies(
  folder: string,
  baseline: Baseline,
  current: ReadonlySet<string>,
  copies: Copies,
  storeFolder: string,
): void {
  const namesIn = ({ files }: Baseline): string[] =>
    files.flatMap(([, seen]) => (seen.kind === "copied" ? seen.name : []));
  const sawAll = baseline.repositories.length + baseline.plainFolders.length > 0;
  const candidates = sawAll ? [...copies.names()] : namesIn(baseline);
  const running = watches(storeFolder)
    .filter((each) => each !== folder)
    .map(readBaseline);
  // One that has no baseline yet may be copying.
  if (running.includes(undefined)) return;
  const used = new Set(running.flatMap((each) => namesIn(each!)));
  copies.remove(candidates.filter((name) => !current.has(name) && !used.has(name)));
}
