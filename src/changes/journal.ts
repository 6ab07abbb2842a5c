import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import type { Effect } from "../policy/effects";
import { messageOf } from "../policy/errors";
import { writeFailure } from "../store/write-failures";
import type { Documents } from "./documents";
import { cellsOf } from "./notebook";
import { describeState } from "./snapshot";
import { CommandWatch, mayChangeFiles } from "./undo/command-watch";
import { type Repository, repositoryOf } from "./undo/git-view";
import { byPath, changesIn, gapsIn, isOfFolder, type Scope, undoableCalls, type Undo, undosIn } from "./undo/history";
import { Keeper, type Limits, LIMITS } from "./undo/keeper";
import { planUndo, type Resolution } from "./undo/plan-undo";
import { prune } from "./undo/prune";
import { type Change, type Entry, type Kept, RunStore, sameKept } from "./undo/run-store";
import { type Plan, transact } from "./undo/transaction";

export { recover } from "./undo/transaction";
export type { Scope };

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
  /** Readable forms, as in a proposed change; `undefined` where there is no file. */
  texts(): Promise<{ before: string | undefined; after: string | undefined }>;
}

export interface UndoResult {
  /** The undo's own call id: undoing that call takes the undo back. */
  readonly call: string;
  readonly restored: readonly string[];
  /** Files with later edits that overlap. If there are any, nothing was written. */
  readonly conflicts: readonly string[];
  /** What undo does not cover, worded for the user. */
  readonly missed: readonly string[];
}

const UNFINISHED = "A command is still running or was cut off, so what it changed is not recorded.";
const PRUNE_EVERY_BYTES = 16 * 1024 * 1024;

// Each lazy bundle has its own copy of this module, and all must wait in one line.
const LAST_TURN = Symbol.for("assent.journal.lastTurn");
const shared = globalThis as { [LAST_TURN]?: Promise<unknown> };

/** One grant can release several changes at once. Each must see the files as the last one left them. */
function inTurn<T>(work: () => Promise<T> | T): Promise<T> {
  const turn = Promise.resolve(shared[LAST_TURN]).then(work);
  shared[LAST_TURN] = turn.catch(() => undefined);
  return turn;
}

/** One run's undo journal. */
export class Journal extends EventEmitter<{ undone: [] }> {
  private readonly store: RunStore;
  private readonly keeper: Keeper;
  private readonly repositories = new Map<string, Repository>();
  /** For each running command, what other calls have made of files meanwhile. */
  private readonly running = new Set<Map<string, Kept>>();
  private prunedAt = -Infinity;

  constructor(private readonly options: JournalOptions) {
    super();
    this.store = new RunStore(options.folder, options.run);
    this.keeper = new Keeper(this.store, { ...LIMITS, ...options.limits });
  }

  /** Makes the planned writes, whole or not at all, and records them. */
  write(plan: () => Promise<Plan>): Promise<void> {
    return inTurn(async () => this.recorded(await transact(await plan(), this.store, this.options.documents)));
  }

  /**
   * Runs an approved command, or any other tool that may change files, and records what it changed. The recording
   * ends after the result is returned; whatever uses a journal next waits for it.
   */
  async around<T>(call: string, effects: readonly Effect[], action: () => Promise<T>): Promise<T> {
    if (!mayChangeFiles(effects)) return action();
    const [id, watch, meanwhile] = [randomUUID(), new CommandWatch(this.keeper), new Map<string, Kept>()];
    await inTurn(async () => {
      try {
        await watch.start(effects, () => this.findRepositories());
        this.store.append({ id, changes: [], gaps: [{ call, text: UNFINISHED }] });
      } catch (error) {
        watch.dispose();
        const why = messageOf(writeFailure(this.store.path, error));
        throw new Error(`It did not run, since it could not be undone. ${why}`, { cause: error });
      }
      this.running.add(meanwhile);
    });
    try {
      return await action();
    } finally {
      // If this fails, the first line stays and says so.
      void inTurn(async () => {
        this.running.delete(meanwhile);
        const changes = (await watch.finish())
          .map((found, index) => {
            return { ...found, before: meanwhile.get(found.path) ?? found.before, id: `${id}.${index}`, call };
          })
          .filter(({ before, after }) => !sameKept(before, after));
        this.store.append({ id, changes, gaps: watch.gaps.map((text) => ({ call, text })) });
        this.recorded(changes);
      }).catch(() => undefined);
    }
  }

  /** The ids of the calls that changed something that is not undone yet, oldest first. */
  async undoable(): Promise<string[]> {
    return undoableCalls(await this.entries());
  }

  /** The same calls, each with the paths that it changed. */
  async paths(): Promise<{ call: string; paths: string[] }[]> {
    const entries = await this.entries();
    const changes = changesIn(entries, {});
    return undoableCalls(entries).map((call) => {
      const own = changes.filter((change) => change.call === call);
      const files = own.filter((change) => !isOfFolder(change));
      return { call, paths: (files.length > 0 ? files : own).map(({ path }) => path) };
    });
  }

  /** Every undo of this run, by any process. It does not wait for a command's recording, which holds none. */
  undos(): Undo[] {
    return undosIn(this.store.entries());
  }

  /** The files that were changed and are not undone yet, and what else may have been changed. */
  async changed(scope: Scope = {}): Promise<{ files: ChangedFile[]; missed: string[] }> {
    const entries = await this.entries();
    const missed = gapsIn(entries, scope);
    const files = [...byPath(changesIn(entries, scope))].flatMap(([path, own]): ChangedFile[] => {
      const [{ before }, { after }] = [own[0]!, own.at(-1)!];
      if (isOfFolder({ before, after }) || sameKept(before, after)) return [];
      if (before.kind === "lost") missed.push(`${path} cannot be undone: ${before.why}.`);
      const status = before.kind === "absent" ? "created" : after.kind === "absent" ? "deleted" : "changed";
      const texts: ChangedFile["texts"] = async () => ({
        before: await this.readable(path, before),
        after: await this.readable(path, after),
      });
      return [{ path, status, texts }];
    });
    return { files: files.sort((a, b) => a.path.localeCompare(b.path)), missed };
  }

  /** Takes changes back and keeps later edits. Where those overlap it writes nothing, until `resolution` names them. */
  undo(scope: Scope = {}, resolution: Resolution = {}): Promise<UndoResult> {
    const { store, options } = this;
    return inTurn(async () => {
      const [call, entries] = [`undo.${randomUUID().replaceAll("-", "")}`, store.entries()];
      const plan = await planUndo(call, changesIn(entries, scope), resolution, store, options.documents);
      const result = { call, conflicts: plan.conflicts, missed: [...plan.missed, ...gapsIn(entries, scope)] };
      if (plan.conflicts.length > 0) return { ...result, restored: [] };
      this.recorded(await transact(plan, store, options.documents));
      this.emit("undone");
      const files = plan.writes.filter(({ before, after }) => before.kind !== "folder" && after.kind !== "folder");
      return { ...result, restored: (files.length > 0 ? files : plan.writes).map(({ path }) => path).sort() };
    });
  }

  private entries(): Promise<Entry[]> {
    return inTurn(() => this.store.entries());
  }

  private recorded(changes: readonly Change[]): void {
    for (const meanwhile of this.running) for (const { path, after } of changes) meanwhile.set(path, after);
    const { totalBytes } = this.keeper.limits;
    if (this.store.written - this.prunedAt < Math.min(PRUNE_EVERY_BYTES, totalBytes / 32)) return;
    this.prunedAt = this.store.written;
    // A failure to tidy up is no failure of the change.
    void inTurn(() => prune(this.store, totalBytes)).catch(() => undefined);
  }

  /** Each repository that holds a workspace folder, or for a folder without one, what that means for undo. */
  private async findRepositories(): Promise<(Repository | string)[]> {
    const found = new Map<string, Repository | string>();
    for (const root of this.options.roots) {
      try {
        const repository = this.repositories.get(root) ?? (await repositoryOf(root));
        this.repositories.set(root, repository);
        found.set(repository.top, repository);
      } catch {
        found.set(root, `Git sees no repository in ${root}, so only the files that commands named were kept.`);
      }
    }
    return [...found.values()];
  }

  private async readable(path: string, kept: Kept): Promise<string | undefined> {
    try {
      const state = this.store.load(kept);
      if (state.kind === "folder") return "Folder";
      if (state.kind !== "file") return describeState(state);
      const text = await this.options.documents.decode(state.bytes, path).catch(() => describeState(state));
      return cellsOf(path, text) ?? text;
    } catch (error) {
      return `Not shown: ${messageOf(error)}.`;
    }
  }
}
