import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { groupBy } from "../base/records";
import type { Effect } from "../policy/effects";
import { messageOf } from "../base/errors";
import { writeFailure } from "../store/write-failures";
import type { Documents } from "./documents";
import { land } from "./draft/landing";
import type { Landing } from "./draft/stored-draft";
import { recoverDrafts } from "./draft/stored-drafts";
import { cellsOf } from "./notebook";
import { describeState } from "./snapshot";
import { type Kept, sameKept } from "./undo/blobs";
import { CommandWatch, recoverWatches } from "./undo/command-watch";
import { Copies } from "./undo/copies";
import { describeRef } from "./undo/git-refs";
import {
  byPath,
  changesIn,
  gapsIn,
  isOfFolder,
  lastUndoIn,
  pathsOf,
  type Scope,
  type Undo,
  undoableCalls,
  undosIn,
} from "./undo/history";
import { type Limits, LIMITS } from "./undo/limits";
import { tellWatches } from "./undo/other-writers";
import { planUndo, type Resolution, type UndoPlan } from "./undo/plan-undo";
import { Repositories } from "./undo/repositories";
import { prune, RunStore, type JournalEntry } from "./undo/run-store";
import { mayChangeFiles, type SurveyOptions, type Uncovered } from "./undo/survey";
import { type Plan, recoverApplies, transact } from "./undo/transaction";
import { isOfRef, type RefStep, type UndoneRefs, undoRefs } from "./undo/undo-refs";

export type { Scope, Uncovered };

export interface JournalOptions {
  /** The workspace's store. */
  readonly folder: string;
  readonly run: string;
  readonly roots: readonly string[];
  readonly documents: Documents;
  readonly limits?: Partial<Limits>;
}

/** A file as the run found it and as it left it. */
export interface ChangedFile {
  readonly path: string;
  readonly status: "created" | "changed" | "deleted";
  /** It changed while a command ran that did not name it, so someone else may have changed it. */
  readonly isUnattributed: boolean;
  /** It is no file, but a branch or a stash entry that was removed. */
  readonly isRef: boolean;
  /** Readable forms, as in a proposed change; `undefined` where there is no file. */
  texts(): Promise<{ before: string | undefined; after: string | undefined }>;
}

export interface UndoResult {
  /** The undo's own call id: undoing that call takes the undo back. */
  readonly call: string;
  /** Files only. */
  readonly restored: readonly string[];
  readonly refs: readonly RefStep[];
  /** Files with later edits that overlap. If there are any, nothing was written. */
  readonly conflicts: readonly string[];
  /** What stays lost or changed, worded for the user. */
  readonly missed: readonly string[];
  /** What undo leaves alone, where nothing is known to be lost. */
  readonly notes: readonly string[];
}

/** A command, or any other tool that may change files, that is about to run. */
export interface Recording {
  /** What it could change that undo could not take back. */
  readonly uncovered: readonly Uncovered[];
  /**
   * Runs it, and records what it changed. That ends after the result is returned; whatever uses a journal next waits
   * for it. An action that leaves a job behind passes that job's end to `outlast`.
   */
  around<T>(call: string, action: (outlast: (ended: Promise<unknown>) => void) => Promise<T>): Promise<T>;
  /** For a command that will not run after all. It does nothing once `around` was called. */
  cancel(): void;
}

interface WatchedJob {
  readonly call: string;
  readonly effects: readonly Effect[];
  watch: CommandWatch;
}

const PRUNE_EVERY_BYTES = 64 * 1024 * 1024;

let lastTurn: Promise<unknown> = Promise.resolve();

/** One grant can release several changes at once. Each must see the files as the last one left them. */
function inTurn<T>(work: () => Promise<T> | T): Promise<T> {
  const turn = lastTurn.then(work);
  lastTurn = turn.catch(() => undefined);
  return turn;
}

/** Rolls back each apply that a dead process left half done, and records each command that it left running. */
export function recover(folder: string): Promise<void> {
  return inTurn(async () => {
    await recoverApplies(folder);
    await recoverWatches(folder);
    await recoverDrafts(folder);
  });
}

/** One run's undo journal. */
export class Journal extends EventEmitter<{ undone: [] }> {
  private readonly store: RunStore;
  private readonly surveying: SurveyOptions;
  private readonly jobs = new Set<WatchedJob>();
  private prunedAt = -Infinity;

  constructor(private readonly options: JournalOptions) {
    super();
    const { folder, run, roots, limits } = options;
    this.store = new RunStore(folder, run);
    this.surveying = {
      storeFolder: folder,
      repositories: new Repositories(roots),
      limits: { ...LIMITS, ...limits },
      tooLarge: new Map(),
    };
  }

  /** Makes the planned writes, whole or not at all, and records them. */
  write(plan: () => Promise<Plan>, beforeWriting: () => void): Promise<void> {
    return inTurn(async () => this.apply(await plan(), beforeWriting));
  }

  /** Brings a draft's commits into their repository as part of a call, and says where they went. */
  land(landing: Landing, call: string): Promise<string> {
    return inTurn(() => land(landing, call, this.store));
  }

  /** Looks at what a call could change. The call should follow at once, or the recording be cancelled. */
  async prepare(effects: readonly Effect[]): Promise<Recording> {
    if (!mayChangeFiles(effects)) return { uncovered: [], around: (_, action) => action(() => undefined), cancel() {} };
    const watch = await this.orRefuse(() => CommandWatch.open(this.store, effects, this.surveying));
    let isUsed = false;
    return {
      uncovered: watch.uncovered,
      cancel: () => void (isUsed || this.finish(watch)),
      around: async (call, action) => {
        isUsed = true;
        const job = { call, effects, watch };
        let ended: Promise<unknown> | undefined;
        try {
          await this.orRefuse(() => watch.start(call));
          return await action((end) => void (ended = end));
        } finally {
          if (ended) this.watchUntil(job, ended);
          else this.finish(watch);
        }
      },
    };
  }

  /** The ids of the calls that changed something that is not undone yet, oldest first. */
  async undoable(): Promise<string[]> {
    return (await this.calls()).undoable;
  }

  /** Those ids, and the ids of the calls whose changes an undo has all taken back. */
  async calls(): Promise<{ undoable: string[]; undone: string[] }> {
    const jobs = [...this.jobs].map(({ call }) => call);
    const entries = await inTurn(() => this.store.entries());
    const left = new Set(undoableCalls(entries));
    const own = entries.flatMap(({ changes }) => changes).filter(({ reverts }) => !reverts);
    const undone = [...new Set(own.map(({ call }) => call))].filter((call) => !left.has(call));
    return { undoable: [...new Set([...left, ...jobs])], undone };
  }

  /** The same calls, each with the paths that it changed. */
  async paths(): Promise<{ call: string; paths: string[] }[]> {
    const entries = await inTurn(() => this.entriesUpToNow());
    const byCall = groupBy(changesIn(entries, {}), ({ call }) => call);
    return undoableCalls(entries).map((call) => ({ call, paths: pathsOf(byCall.get(call)!) }));
  }

  /** Every undo of this run, by any process. It does not wait for a command's recording, which holds none. */
  undos(): Undo[] {
    return undosIn(this.store.entries());
  }

  /** When the run last changed a file, not counting undos; 0 if it never did. */
  lastChangedAt(): number {
    return this.store.entries().findLast(({ changes }) => changes.some(({ reverts }) => !reverts))?.at ?? 0;
  }

  /** The newest undo that was not taken back. */
  lastUndo(): Undo | undefined {
    return lastUndoIn(this.store.entries());
  }

  /** The files that were changed and are not undone yet, those that git ignores last; and what else may have been. */
  async changed(scope: Scope = {}): Promise<{ files: ChangedFile[] } & Pick<UndoResult, "missed" | "notes">> {
    const entries = await inTurn(() => this.entriesUpToNow());
    const { missed, notes } = gapsIn(entries, scope);
    const groups = [...byPath(changesIn(entries, scope))].sort(
      ([a, [one]], [b, [other]]) =>
        Number(one!.ignored ?? false) - Number(other!.ignored ?? false) || a.localeCompare(b),
    );
    const files = groups.flatMap(([path, own]): ChangedFile[] => {
      const [{ before }, { after }] = [own[0]!, own.at(-1)!];
      // Undo leaves a new branch or stash entry alone.
      if (isOfFolder({ before, after }) || sameKept(before, after) || after.kind === "ref") return [];
      if (before.kind === "lost") missed.push(`${path} cannot be undone: ${before.why}.`);
      const status = before.kind === "absent" ? "created" : after.kind === "absent" ? "deleted" : "changed";
      const texts: ChangedFile["texts"] = async () => ({
        before: await this.readable(path, before),
        after: await this.readable(path, after),
      });
      const isUnattributed = own.some(({ named }) => named === false);
      return [{ path, status, isUnattributed, isRef: isOfRef({ before, after }), texts }];
    });
    return { files, missed, notes };
  }

  /** The files in which later edits overlap with what an undo would take back. It writes nothing. */
  conflicts(scope: Scope = {}, resolution: Resolution = {}): Promise<readonly string[]> {
    return inTurn(async () => (await this.plan("", await this.entriesUpToNow(), scope, resolution)).conflicts);
  }

  /** What an undo would do to branches and stash entries. It writes nothing. */
  refs(scope: Scope = {}, skip: readonly string[] = []): Promise<UndoneRefs> {
    return inTurn(async () => undoRefs(changesIn(await this.entriesUpToNow(), scope), skip));
  }

  /** Takes changes back and keeps later edits. Where those overlap it writes nothing, until `resolution` names them. */
  undo(scope: Scope = {}, resolution: Resolution = {}): Promise<UndoResult> {
    return inTurn(async () => {
      const [call, entries] = [`undo.${randomUUID().replaceAll("-", "")}`, await this.entriesUpToNow()];
      const [changes, gaps] = [changesIn(entries, scope), gapsIn(entries, scope)];
      let plan = await this.plan(call, entries, scope, resolution);
      if (plan.conflicts.length > 0) return { ...gaps, call, conflicts: plan.conflicts, restored: [], refs: [] };
      // The stash comes first: work that was popped from it must be back there before it leaves the files.
      const refs = await undoRefs(changes, resolution.skip ?? [], { call, store: this.store });
      if (refs.mustStay.length > 0) {
        const skip = [...(resolution.skip ?? []), ...refs.mustStay];
        plan = await this.plan(call, entries, scope, { ...resolution, skip });
      }
      await this.apply(plan);
      this.emit("undone");
      const files = plan.writes.filter(({ before, after }) => before.kind !== "folder" && after.kind !== "folder");
      const written = (files.length > 0 ? files : plan.writes).map(({ path }) => path);
      const missed = [...refs.missed, ...plan.missed, ...gaps.missed];
      return { call, conflicts: [], restored: written.sort(), refs: refs.steps, missed, notes: gaps.notes };
    });
  }

  private plan(
    call: string,
    entries: readonly JournalEntry[],
    scope: Scope,
    resolution: Resolution,
  ): Promise<UndoPlan> {
    const ofFiles = changesIn(entries, scope).filter((change) => !isOfRef(change));
    return planUndo(call, ofFiles, changesIn(entries, {}), resolution, this.store.blobs, this.options.documents);
  }

  private async apply(plan: Plan, beforeWriting?: () => void): Promise<void> {
    const { store, options } = this;
    const since = Date.now();
    const changes = (await transact(plan, store, options.documents, beforeWriting)).map((change) => ({
      ...change,
      since,
    }));
    tellWatches(store.folder, changes, store.blobs);
    this.tidyUp();
  }

  private orRefuse<T>(step: () => Promise<T>): Promise<T> {
    return inTurn(step).catch((error: unknown) => {
      const why = messageOf(writeFailure(`The undo journal in ${this.store.folder}`, error));
      throw new Error(`It did not run, since it could not be undone. ${why}`, { cause: error });
    });
  }

  private finish(watch: CommandWatch): void {
    void inTurn(async () => {
      await watch.finish();
      this.tidyUp();
    }).catch(() => undefined);
  }

  private watchUntil(job: WatchedJob, ended: Promise<unknown>): void {
    this.jobs.add(job);
    void ended.then(() => inTurn(() => (this.jobs.delete(job), job.watch.finish()))).catch(() => undefined);
  }

  /** With what the jobs that still run have changed so far. */
  private async entriesUpToNow(): Promise<readonly JournalEntry[]> {
    for (const job of this.jobs) {
      let spent = await CommandWatch.open(this.store, job.effects, this.surveying);
      try {
        await spent.start(job.call, { text: "A background job still runs, and may change more.", isNote: true });
        [job.watch, spent] = [spent, job.watch];
      } finally {
        await spent.finish();
      }
    }
    return this.store.entries();
  }

  private tidyUp(): void {
    const { store, surveying } = this;
    if (store.blobs.written - this.prunedAt < PRUNE_EVERY_BYTES) return;
    this.prunedAt = store.blobs.written;
    // A failure to tidy up is no failure of the change.
    void inTurn(() => {
      prune(store, surveying.limits.totalBytes);
      new Copies(store.folder).removeUnused();
    }).catch(() => undefined);
  }

  private async readable(path: string, kept: Kept): Promise<string | undefined> {
    if (kept.kind === "ref") return describeRef(kept);
    try {
      const state = this.store.blobs.load(kept);
      if (state.kind === "folder") return "Folder";
      if (state.kind !== "file") return describeState(state);
      const text = await this.options.documents.decode(state.bytes, path).catch(() => describeState(state));
      return cellsOf(path, text) ?? text;
    } catch (error) {
      return `Not shown: ${messageOf(error)}.`;
    }
  }
}
