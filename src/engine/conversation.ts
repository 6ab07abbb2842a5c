import { EventEmitter } from "node:events";
import path from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { Halt } from "../agent/agent";
import { closeCalls } from "../agent/calls";
import { compact } from "../agent/compaction";
import type { RunEvent, RunResult, Task, Todo } from "../agent/events";
import { converse } from "../agent/loop";
import { RunFile } from "../agent/run-file";
import { abandonedRuns } from "../agent/saved-runs";
import { MAIN, Transcript } from "../agent/transcript";
import { messageOf, orUndefined } from "../base/errors";
import { oneLine } from "../base/text";
import { OutsideAgent } from "../bridges/acp/outside-agent";
import { DISCARDED } from "../gate/review-draft";
import type { Model } from "../models/model";
import type { Mode } from "../policy/modes";
import type { RunUsage } from "../present/usage";
import type { DraftResult } from "../workspace/draft/report";
import { StoredDraft } from "../workspace/draft/stored-draft";
import { discardDraft } from "../workspace/draft/stored-drafts";
import { type Journal, recover } from "../workspace/journal";
import { AgentRun, type AgentParts, type TurnParts } from "./agent-run";
import { openReviewIn, reviewRound, type Round } from "./draft-rounds";
import { ownAgent } from "./own-agent";
import { PresentedEvents } from "./presented-events";
import { Rows, type Row } from "./rows";

const SERVER_POLL_MS = 1000;
const OWNER_POLL_MS = 200;
const REWOUND = "The user rewound this conversation. Files may have changed since you read them, so read them again.";

/** Who does the work: a model for Assent's own agent, or another vendor's agent by its name. */
export type Engine = Model | string;

interface ReviewOptions {
  /** The agent is not started, so feedback or a conflict leaves the draft waiting. */
  readonly isFinal?: boolean;
}

/** What is done before, or in place of, a turn of the agent. */
interface Errand {
  readonly review?: ReviewOptions;
  readonly compacts?: boolean;
}

/** A run's task and its follow-ups. It is saved as it goes, so it can be reopened and resumed. */
export class Conversation extends EventEmitter<{
  event: [RunEvent];
  row: [Row];
  state: [];
  reset: [];
  returned: [Task[]];
  takenOver: [];
}> {
  private readonly run: AgentRun;
  private readonly shown = new Rows(
    (job) => this.run.jobs.stateOf(job),
    () => this.agent === undefined,
  );
  private readonly transcript: Transcript;
  private outside: OutsideAgent | undefined;
  private running: Promise<RunResult> | undefined;
  private readonly presented = new PresentedEvents((text) => this.project.backends.mask(text));
  private reviewing: AbortController | undefined;
  private knownServers: readonly number[] = [];
  private serverWatch: NodeJS.Timeout | undefined;
  private ownerWatch: NodeJS.Timeout | undefined;
  private wasElsewhere = false;
  private toldOutputs: string | undefined;
  private isClosed = false;

  static start(project: AgentParts, title: string): Conversation {
    return new Conversation(project, RunFile.create(project.storeFolder, title));
  }

  static open(project: AgentParts, id: string): Conversation {
    return new Conversation(project, new RunFile(project.storeFolder, id));
  }

  private constructor(
    private readonly project: AgentParts,
    private readonly file: RunFile,
  ) {
    super();
    const transcript = (this.transcript = new Transcript(
      (entry) => void (this.isClosed || file.append(entry)),
      (event) => this.show(event),
    ));
    this.run = new AgentRun(
      file.id,
      () => file.title,
      project,
      (text) => transcript.show({ type: "notice", text }),
    );
    try {
      this.catchUp();
    } catch (error) {
      this.run.close();
      throw error;
    }
    this.run.jobs.onChange = () => {
      for (const row of this.shown.endJobs()) this.emit("row", row);
      if (!this.running && this.jobs === 0) orUndefined(() => file.release(false));
      this.watchServers();
      this.emit("state");
    };
    this.run.workspace.on("draft", () => this.emit("state"));
    this.watchOwner();
    this.keepMode();
  }

  get id(): string {
    return this.file.id;
  }

  get title(): string {
    return this.file.title;
  }

  get mode(): Mode {
    return this.run.policy.mode;
  }

  /** The mode in which it last worked, in any process. */
  get savedMode(): Mode | undefined {
    return this.transcript.mode;
  }

  get journal(): Journal {
    return this.run.workspace.journal;
  }

  /** The name of the other vendor's agent that does this run. */
  get agent(): string | undefined {
    return this.transcript.outside?.agent;
  }

  get rows(): readonly Row[] {
    return this.shown.all;
  }

  get state(): "running" | "idle" | "interrupted" {
    return this.running ? "running" : this.transcript.isOpen ? "interrupted" : "idle";
  }

  /** Whether its turn or its jobs go on in another window or a terminal. Its rows then follow what is saved there. */
  get isElsewhere(): boolean {
    return this.wasElsewhere;
  }

  /** Whether it has a draft, which may hold changes. */
  get hasDraft(): boolean {
    return this.run.workspace.hasDraft;
  }

  /** Whether it has a draft of Draft mode with work that is not reviewed, or with the agent at work in it. */
  get hasUnreviewedWork(): boolean {
    const { draft, draftFolder } = this.run.workspace;
    if (draft) return draft.holdsAll && (this.running !== undefined || draft.hasChanges());
    return this.hasDraft && orUndefined(() => StoredDraft.load(draftFolder)?.record.holdsAll) === true;
  }

  /** Whether it has its draft open, so that no other run can. */
  get holdsDraft(): boolean {
    return this.run.workspace.draft !== undefined;
  }

  /** The ports on which programs in its sandbox listen. */
  get servers(): readonly number[] {
    return this.knownServers;
  }

  get isInReview(): boolean {
    return this.reviewing !== undefined;
  }

  /** How many background jobs are running. They outlast a turn. */
  get jobs(): number {
    return this.run.jobs.running().length;
  }

  /** Whether it was cut off while a request waited that can be shown again. */
  get wasWaiting(): boolean {
    return this.state === "interrupted" && this.transcript.isWaiting && this.agent === undefined;
  }

  get usage(): RunUsage {
    const { transcript, project } = this;
    const budget = project.config.get("tokenBudget") || undefined;
    return { ...transcript.usage, context: transcript.contextOf(MAIN), budget };
  }

  get todos(): readonly Todo[] {
    return this.transcript.todos;
  }

  /** Messages that came while the agent worked. Those that are left when its turn ends are `returned`. */
  get queued(): readonly Task[] {
    return this.transcript.heldTasks;
  }

  /** Whether the agent's question waits for the next message. */
  get isAsking(): boolean {
    return this.transcript.isAsking;
  }

  /** Gives it a mode of its own, which a switch of the project's mode leaves alone. */
  setMode(mode: Mode): void {
    this.run.policy.keepOwnMode();
    this.run.policy.setMode(mode);
  }

  /** Allows these rules until the conversation is closed, as for a skill that the user accepted. */
  allow(rules: readonly string[]): Promise<void> {
    return this.run.policy.grant(rules.map((rule) => ({ rule, scope: "run" })));
  }

  /** While the agent works, a task waits for its next step. It answers no request, but ends a draft's review. A run keeps its first agent. */
  send(task: Task, engine?: Engine): Promise<RunResult> {
    if (this.running) {
      this.transcript.add({ type: "task", task, isHeld: true });
      this.reviewing?.abort();
      this.emit("state");
      return this.running;
    }
    const [model, agent] = typeof engine === "string" ? [undefined, engine] : [engine];
    return this.drive(model, () => {
      if (agent !== undefined && this.rows.length === 0) this.transcript.add({ type: "outside", agent });
      closeCalls(this.transcript, MAIN);
      // A reload may have left some, which come first.
      this.transcript.add({ type: "task", task, ...(this.queued.length > 0 && { isHeld: true }) });
    });
  }

  /** Takes back one of `queued`. False where the agent has it already. */
  withdraw(task: Task): boolean {
    const take = (): boolean => this.transcript.withdraw(task);
    const isWithdrawn = this.running ? take() : this.whileClaimed(take);
    this.emit("state");
    return isWithdrawn;
  }

  /** The calls that were made since this message of the user's. */
  callsSince(row: string): string[] {
    return this.shown.callsSince(row);
  }

  /** Drops this message of the user's and all after it, and returns it. Files are left to the journal. */
  rewind(row: string): Task {
    if (this.running) throw new Error("The agent is at work. Stop it before you rewind.");
    if (this.agent !== undefined) throw new Error("Another vendor's agent cannot be made to forget.");
    return this.whileClaimed(() => {
      const { transcript } = this;
      const number = this.shown.tasks.findIndex(({ id }) => id === row);
      const [task, hadCalls, held] = [transcript.shownTask(number), this.callsSince(row).length > 0, this.queued];
      if (!task) throw new Error("That message is no longer in the conversation.");
      const undos = this.journal.undos().map(({ id }) => id);
      transcript.add({ type: "rewound", task: number, undos });
      // What it forgets may include the news of an undo.
      if ((hadCalls || undos.length > 0) && !transcript.news.includes(REWOUND))
        transcript.add({ type: "news", text: REWOUND });
      if (held.length > 0) this.emit("returned", [...held]);
      return task;
    });
  }

  /** A call's whole result, or the plan that it had approved. It is read from the saved run, to keep rows small. */
  outputOf(call: string): string | undefined {
    let text: string | undefined;
    new RunFile(this.project.storeFolder, this.id).readUnread((entry) => {
      const event = entry.type === "event" ? entry.event : undefined;
      if (event?.type === "outcome" && event.id === call) text = event.outcome.plan ?? event.outcome.text;
    });
    return text && this.isPresented ? this.project.backends.mask(text) : text;
  }

  /** Goes on from where it was cut off, failed or was stopped. */
  resume(): Promise<RunResult> {
    return this.running ?? this.drive(undefined, () => undefined);
  }

  /** An address on this machine for one of `servers`, until the run is stopped. */
  async addressOf(server: number): Promise<string> {
    const { draft } = this.run.workspace;
    if (!draft?.servers.includes(server)) throw new Error(`Nothing listens on port ${server} in the sandbox any more.`);
    return `http://127.0.0.1:${await draft.mounted.sandbox.ports.open(server)}/`;
  }

  /** Has the draft of an idle run reviewed again. */
  reviewDraft(options: ReviewOptions = {}): Promise<RunResult> {
    return this.running ?? this.drive(undefined, () => undefined, { review: options });
  }

  /** Replaces what the model remembers of an idle run by a summary. The rows stay. */
  compact(model?: Model): Promise<RunResult> {
    if (this.running) throw new Error("The agent is at work. Compact the conversation when it has finished.");
    if (this.agent !== undefined) throw new Error("Another vendor's agent looks after its own context.");
    return this.drive(model, () => closeCalls(this.transcript, MAIN), { compacts: true });
  }

  /** Stops the run first. */
  async discardDraft(): Promise<void> {
    const { workspace } = this.run;
    this.stop();
    await this.running;
    await (workspace.draft ? workspace.closeDraft(false) : discardDraft(workspace.draftFolder));
    this.whileClaimed(() => {
      this.transcript.add({ type: "news", text: DISCARDED });
      this.transcript.emit({ type: "notice", text: "The draft was discarded." });
    });
  }

  /** Ends the model call, waiting requests, the running command and background jobs. */
  stop(): void {
    this.run.stop();
    this.outside?.stop();
  }

  /** Ends its work elsewhere, and gives that process time to let go. Unless it `stops`, a waiting request stays. */
  async takeOver(stops = false): Promise<void> {
    this.whileClaimed(() => {
      if (!stops || !this.transcript.isOpen) return;
      const unread = this.queued.filter((task) => this.transcript.withdraw(task));
      closeCalls(this.transcript, MAIN);
      this.transcript.emit({ type: "end", status: "stopped" });
      if (unread.length > 0) this.emit("returned", unread);
    });
    await delay(3 * OWNER_POLL_MS);
  }

  /** Saves nothing more, so a run that is still going can be resumed as it stands. */
  close(): void {
    this.file.release(this.running !== undefined);
    this.isClosed = true;
    this.run.close(this.running !== undefined);
    this.outside?.stop();
  }

  /** So that no later window reopens it unasked. */
  acknowledge(): void {
    this.file.claim();
    this.file.release(false);
  }

  private get isPresented(): boolean {
    return this.project.config.get("backend") === "presentation";
  }

  /** Adds to an idle run. */
  private whileClaimed<Result>(change: () => Result): Result {
    this.file.claim();
    try {
      this.catchUp();
      return change();
    } finally {
      this.letGo();
      this.emit("state");
    }
  }

  private letGo(): void {
    if (this.jobs > 0) this.file.keepForJobs();
    else this.file.release(false);
  }

  private drive(model: Model | undefined, begin: () => void, errand: Errand = {}): Promise<RunResult> {
    this.file.claim();
    try {
      this.catchUp();
      // A switch between turns is not saved, and a reload must not bring back the mode before it.
      if (this.transcript.mode !== this.mode) this.transcript.add({ type: "mode", mode: this.mode });
      begin();
    } catch (error) {
      this.letGo();
      throw error;
    }
    this.run.restart();
    this.running = this.work(model, errand);
    this.watchOwner();
    this.emit("state");
    return this.running;
  }

  private async work(model: Model | undefined, { review, compacts }: Errand): Promise<RunResult> {
    const { transcript, run } = this;
    const { signal } = run;
    let result: RunResult = { status: "done" };
    let draft: DraftResult | undefined;
    try {
      await recover(this.project.storeFolder);
      const parts = await run.beginTurn(transcript, this.agent === undefined);
      if (compacts) await this.summarise(model);
      let takeTurn: (() => Promise<void>) | undefined;
      for (
        let isAgentsTurn = !review && !compacts, isAsked = review !== undefined;
        ;
        isAgentsTurn = true, isAsked = false
      ) {
        if (isAgentsTurn) await (takeTurn ??= await this.agentFor(parts, model))();
        if (transcript.queue.length > 0 && !review?.isFinal) continue;
        if (!isAsked && !(isAgentsTurn && run.workspace.draft?.holdsAll && !transcript.isAsking)) break;
        const round = await this.review(parts, review?.isFinal);
        signal.throwIfAborted();
        draft = round.result;
        if (review?.isFinal || (!round.goesOn && transcript.queue.length === 0)) break;
      }
    } catch (error) {
      const { needs } = (error ?? {}) as Pick<RunResult, "needs">;
      const status = error instanceof Halt ? "stopped" : "failed";
      result = signal.aborted ? { status: "stopped" } : { status, error: messageOf(error), ...(needs && { needs }) };
    }
    const unread = this.isClosed ? [] : [...this.queued];
    try {
      for (const task of unread) transcript.withdraw(task);
      closeCalls(this.transcript, MAIN);
      const id = openReviewIn(transcript);
      if (id) transcript.emit({ type: "outcome", id, outcome: { status: "cancelled", text: "" } });
      draft ??= this.leftDraft();
      if (draft) result = { ...result, draft };
      this.transcript.emit({ type: "end", ...result });
      this.letGo();
    } catch (error) {
      result = { status: "failed", error: result.error ?? `The run could not be saved: ${messageOf(error)}` };
      this.show({ type: "end", ...result });
    }
    this.running = undefined;
    if (unread.length > 0) this.emit("returned", unread);
    this.emit("state");
    return result;
  }

  private async agentFor(parts: TurnParts, model: Model | undefined): Promise<() => Promise<void>> {
    const { project, transcript, run } = this;
    if (this.agent !== undefined) {
      const outside = (this.outside ??= new OutsideAgent(transcript, parts.environment));
      return () => outside.takeTurn(parts.context);
    }
    // A draft that holds nothing starts from the workspace as it is now.
    const { workspace } = run;
    const isFresh = !workspace.hasDraft;
    const agent = await ownAgent(project, transcript, parts, model);
    if (!isFresh && workspace.draft?.holdsAll && !workspace.draft.hasChanges()) await workspace.draft.update();
    return () => converse(agent);
  }

  private async summarise(given: Model | undefined): Promise<void> {
    const { transcript, run, project } = this;
    if (transcript.messagesOf(MAIN).length <= 2)
      return transcript.emit({ type: "notice", text: "The conversation is too short to summarise." });
    const model = given ?? (await project.host.model());
    await compact({ transcript, thread: MAIN, signal: run.signal, model: () => Promise.resolve(model) });
  }

  private async review({ context }: TurnParts, isFinal = false): Promise<Round> {
    const ended = (this.reviewing = new AbortController());
    this.emit("state");
    try {
      const signal = AbortSignal.any([context.signal, ended.signal]);
      return await reviewRound(this.transcript, { ...context, signal }, isFinal);
    } catch (error) {
      if (ended.signal.aborted) return { goesOn: true };
      throw error;
    } finally {
      this.reviewing = undefined;
      this.emit("state");
    }
  }

  /** A draft is never left without a word. */
  private leftDraft(): DraftResult | undefined {
    const { draft } = this.run.workspace;
    if (this.isClosed || !draft?.hasChanges()) return undefined;
    if (!draft.holdsAll && draft.outputs.join() !== this.toldOutputs) {
      this.toldOutputs = draft.outputs.join();
      const names = draft.outputs.map((top) => path.relative(draft.stored.record.trees[0]!, top)).join(", ");
      const held = names ? `git-ignored output (${oneLine(names, 300)})` : "changes of a background job";
      const text = `The sandbox holds ${held}. It is kept as a draft, to apply or discard.`;
      this.transcript.emit({ type: "notice", text });
    }
    return { id: this.id, status: "waiting" };
  }

  /** In the editor, a run comes back in its own mode where a reload cut it off, or its draft waits. */
  private keepMode(): void {
    const { transcript, project } = this;
    const { policy } = this.run;
    const { mode: saved } = transcript;
    if (saved && project.config.location.surface === "editor") {
      if (saved === "draft" && this.hasDraft) policy.setMode(saved);
      else if (this.isElsewhere || abandonedRuns(project.storeFolder).includes(this.id))
        policy.setMode(project.config.mode.restored(saved));
      else if (this.hasUnreviewedWork) policy.setMode("draft");
    }
    let last = policy.mode;
    policy.on("change", () => {
      if (policy.mode === last) return;
      last = policy.mode;
      // Where this is not saved, the run's next step fails too, and says why.
      if (this.running) orUndefined(() => transcript.add({ type: "mode", mode: last }));
      this.emit("state");
    });
  }

  /** Linux tells nobody when a program starts to listen. */
  private watchServers(): void {
    clearTimeout(this.serverWatch);
    const { draft } = this.run.workspace;
    const [earlier, isServing] = [this.knownServers, draft !== undefined && this.jobs > 0];
    this.knownServers = isServing ? draft!.servers : [];
    if (isServing) this.serverWatch = setTimeout(() => this.watchServers(), SERVER_POLL_MS).unref();
    if (String(earlier) !== String(this.knownServers)) this.emit("state");
  }

  /** A window that lost its connection lives on for minutes, and only the owner file can reach it. */
  private watchOwner(): void {
    clearTimeout(this.ownerWatch);
    if (this.isClosed) return;
    const isBusy = this.running !== undefined || this.jobs > 0;
    if (isBusy && orUndefined(() => this.file.isOurs) === false) {
      this.stop();
      return void this.emit("takenOver");
    }
    const was = this.wasElsewhere;
    this.wasElsewhere = !isBusy && orUndefined(() => this.file.isElsewhere) === true;
    if (was && !isBusy) orUndefined(() => this.catchUp());
    if (isBusy || this.wasElsewhere) this.ownerWatch = setTimeout(() => this.watchOwner(), OWNER_POLL_MS).unref();
    if (was !== this.wasElsewhere) this.emit("state");
  }

  private catchUp(): void {
    this.file.readUnread((entry) => this.transcript.replay(entry));
  }

  private show(event: RunEvent): void {
    for (const each of this.isPresented ? this.presented.take(event) : [event]) this.publish(each);
  }

  private publish(event: RunEvent): void {
    const row = this.shown.add(event);
    this.emit("event", event);
    if (row) this.emit("row", row);
    if (event.type === "rewound") this.emit("reset");
    if (event.type === "usage" || event.type === "todos" || event.type === "task") this.emit("state");
  }
}
