import { EventEmitter } from "node:events";
import { closeCalls } from "../agent/calls";
import type { RunEvent, RunResult, Task, Todo } from "../agent/events";
import { RunFile } from "../agent/run-file";
import { abandonedRuns } from "../agent/saved-runs";
import { MAIN, Transcript } from "../agent/transcript";
import { messageOf, orUndefined } from "../base/errors";
import { DISCARDED } from "../gate/review-draft";
import type { Model } from "../models/model";
import type { Mode } from "../policy/modes";
import type { RunUsage } from "../present/usage";
import { StoredDraft } from "../workspace/draft/stored-draft";
import { discardDraft } from "../workspace/draft/stored-drafts";
import type { Journal } from "../workspace/journal";
import { AgentRun, type AgentParts } from "./agent-run";
import { OwnerWatch } from "./owner-watch";
import { PresentedEvents } from "./presented-events";
import { Rows, type Row } from "./rows";
import { ServerWatch } from "./server-watch";
import { endTurn, type Errand, type ReviewOptions, Work } from "./work";

const REWOUND = "The user rewound this conversation. Files may have changed since you read them, so read them again.";

/** Who does the work: a model for Assent's own agent, or another vendor's agent by its name. */
export type Engine = Model | string;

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
  private running: Promise<RunResult> | undefined;
  private readonly presented = new PresentedEvents((text) => this.project.backends.mask(text));
  private readonly work: Work;
  private readonly serverWatch: ServerWatch;
  private readonly ownerWatch: OwnerWatch;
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
    const onChange = (): void => void this.emit("state");
    this.work = new Work(project, this.run, transcript, onChange);
    this.serverWatch = new ServerWatch(this.run, onChange);
    this.ownerWatch = new OwnerWatch(file, {
      isBusy: () => this.running !== undefined || this.jobs > 0,
      onLost: () => (this.stop(), void this.emit("takenOver")),
      onWritten: () => orUndefined(() => this.catchUp()),
      onChange,
    });
    try {
      this.catchUp();
    } catch (error) {
      this.run.close();
      throw error;
    }
    this.run.jobs.onChange = () => {
      for (const row of this.shown.endJobs()) this.emit("row", row);
      if (!this.running && this.jobs === 0) orUndefined(() => file.release(false));
      this.serverWatch.look();
      this.emit("state");
    };
    this.run.workspace.on("draft", onChange);
    this.ownerWatch.look();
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
    return this.ownerWatch.isElsewhere;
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
    return this.serverWatch.ports;
  }

  get isInReview(): boolean {
    return this.work.isInReview;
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
      this.work.endReview();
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
  addressOf(server: number): Promise<string> {
    return this.serverWatch.addressOf(server);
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
    this.work.endAgent();
  }

  /** Ends its work elsewhere, and gives that process time to let go. Unless it `stops`, a waiting request stays. */
  async takeOver(stops = false): Promise<void> {
    this.whileClaimed(() => {
      if (!stops || !this.transcript.isOpen) return;
      const unread = [...this.queued];
      endTurn(this.transcript, unread, () => ({ status: "stopped" }));
      if (unread.length > 0) this.emit("returned", unread);
    });
    await this.ownerWatch.untilOthersKnow();
  }

  /** Saves nothing more, so a run that is still going can be resumed as it stands. */
  close(): void {
    this.file.release(this.running !== undefined);
    this.isClosed = true;
    this.ownerWatch.close();
    this.run.close(this.running !== undefined);
    this.work.endAgent();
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
    this.running = this.finish(this.work.carryOut(model, errand));
    this.ownerWatch.look();
    this.emit("state");
    return this.running;
  }

  private async finish(working: Promise<RunResult>): Promise<RunResult> {
    let result = await working;
    const unread = this.isClosed ? [] : [...this.queued];
    try {
      endTurn(this.transcript, unread, () => (result = this.isClosed ? result : this.work.withLeftDraft(result)));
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
