import { EventEmitter } from "node:events";
import { Halt } from "../agent/agent";
import { closeCalls } from "../agent/calls";
import type { RunEvent, RunResult, Task } from "../agent/events";
import { converse } from "../agent/loop";
import { RunFile } from "../agent/run-file";
import { MAIN, Transcript } from "../agent/transcript";
import type { Backends } from "../approvers/backends";
import { OutsideAgent } from "../bridges/acp/outside-agent";
import { Journal, recover } from "../workspace/journal";
import type { LiveConfig } from "../config/live-config";
import { RunPolicy } from "../config/run-policy";
import { BeyondUndo } from "../gate/beyond-undo";
import { Gate, type GateOptions } from "../gate/gate";
import type { Tool } from "../gate/tool";
import type { Model } from "../models/model";
import { messageOf } from "../base/errors";
import { builtInTools } from "../tools/built-in";
import { Jobs } from "../tools/shell/jobs";
import type { Host } from "./project";
import { oversight } from "./oversight";
import { ownAgent } from "./own-agent";
import { PresentedEvents } from "./presented-events";
import { Rows, type Row } from "./rows";

// It needs the checker, which this bundle has already.
export { replay } from "./replay";

export interface Workbench {
  readonly host: Host;
  readonly policy: LiveConfig;
  readonly storeFolder: string;
  readonly backends: Backends;
  readonly hasSandbox: () => Promise<boolean>;
  /** The tools of MCP servers. */
  readonly appTools: (signal: AbortSignal, onNotice: (text: string) => void) => Promise<Tool[]>;
}

/** Who does the work: a model for Assent's own agent, or another vendor's agent by its name. */
export type Engine = Model | string;

/** One run: a task and its follow-ups. It is saved as it goes, so it can be reopened and resumed. */
export class Conversation extends EventEmitter<{ event: [RunEvent]; row: [Row]; state: [] }> {
  readonly journal: Journal;
  private readonly shown = new Rows();
  private readonly transcript: Transcript;
  private readonly policy: RunPolicy;
  private readonly beyondUndo: BeyondUndo;
  private lifetime = new AbortController();
  /** Kept between follow-ups, with their background jobs. */
  private tools: { readonly hasSandbox: boolean; readonly all: Tool[] } | undefined;
  private outside: OutsideAgent | undefined;
  private running: Promise<RunResult> | undefined;
  private readonly presented = new PresentedEvents((text) => this.workbench.backends.mask(text));
  private isClosed = false;

  static start(workbench: Workbench, title: string): Conversation {
    return new Conversation(workbench, RunFile.create(workbench.storeFolder, title));
  }

  static open(workbench: Workbench, id: string): Conversation {
    return new Conversation(workbench, new RunFile(workbench.storeFolder, id));
  }

  private constructor(
    private readonly workbench: Workbench,
    private readonly file: RunFile,
  ) {
    super();
    const { roots, documents } = workbench.host;
    this.journal = new Journal({ folder: workbench.storeFolder, run: file.id, roots, documents });
    this.transcript = new Transcript(
      (entry) => void (this.isClosed || file.append(entry)),
      (event) => this.show(event),
    );
    this.beyondUndo = new BeyondUndo(roots[0] ?? "", (text) => this.transcript.show({ type: "notice", text }));
    this.catchUp();
    this.policy = new RunPolicy(workbench.policy);
  }

  get id(): string {
    return this.file.id;
  }

  get title(): string {
    return this.file.title;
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

  /** How many background jobs are running. They outlast a turn. */
  get jobs(): number {
    return Jobs.of(this.lifetime.signal).running().length;
  }

  /** Whether it was cut off while a request waited that can be shown again. */
  get wasWaiting(): boolean {
    return this.state === "interrupted" && this.transcript.isWaiting && this.agent === undefined;
  }

  get usage(): { input: number; output: number; budget?: number } {
    return {
      ...this.transcript.usage,
      budget: this.workbench.policy.get("tokenBudget") || undefined,
    };
  }

  /** Allows these rules until the conversation is closed, as for a skill that the user accepted. */
  allow(rules: readonly string[]): Promise<void> {
    return this.policy.grant(rules.map((rule) => ({ rule, scope: "run" })));
  }

  /** While the agent works, a task waits for its next step. It never answers a request. A run keeps its first agent. */
  send(task: Task, engine?: Engine): Promise<RunResult> {
    if (this.running) {
      this.transcript.add({ type: "task", task });
      return this.running;
    }
    return this.drive(typeof engine === "string" ? undefined : engine, () => {
      if (typeof engine === "string" && this.rows.length === 0) this.transcript.add({ type: "outside", agent: engine });
      closeCalls(this.transcript, MAIN);
      this.transcript.add({ type: "task", task });
    });
  }

  /** Goes on from where it was cut off, failed or was stopped. */
  resume(): Promise<RunResult> {
    return this.running ?? this.drive(undefined, () => undefined);
  }

  /** Ends the model call, waiting requests, the running command and background jobs. */
  stop(): void {
    this.lifetime.abort();
  }

  /** Saves nothing more, so a run that is still going can be resumed as it stands. */
  close(): void {
    this.file.release(this.running !== undefined);
    this.isClosed = true;
    this.stop();
    this.policy.dispose();
  }

  /** So that no later window reopens it unasked. */
  acknowledge(): void {
    this.file.claim();
    this.file.release(false);
  }

  private drive(model: Model | undefined, begin: () => void): Promise<RunResult> {
    this.file.claim();
    try {
      this.catchUp();
      begin();
    } catch (error) {
      this.file.release(false);
      throw error;
    }
    if (this.lifetime.signal.aborted)
      [this.lifetime, this.tools, this.outside] = [new AbortController(), undefined, undefined];
    Jobs.of(this.lifetime.signal).onChange = () => this.emit("state");
    this.running = this.work(model);
    this.emit("state");
    return this.running;
  }

  private async work(model: Model | undefined): Promise<RunResult> {
    const { signal } = this.lifetime;
    let result: RunResult = { status: "done" };
    try {
      const takeTurn = await this.prepare(model, signal);
      do await takeTurn();
      while (this.transcript.queue.length > 0);
    } catch (error) {
      if (signal.aborted) result = { status: "stopped" };
      else {
        const { needs } = error as Pick<RunResult, "needs">;
        result = {
          status: error instanceof Halt ? "stopped" : "failed",
          error: messageOf(error),
          ...(needs && { needs }),
        };
      }
    }
    try {
      closeCalls(this.transcript, MAIN);
      this.transcript.emit({ type: "end", ...result });
      if (!this.isClosed) this.file.release(false);
    } catch (error) {
      result = { status: "failed", error: result.error ?? `The run could not be saved: ${messageOf(error)}` };
      this.show({ type: "end", ...result });
    }
    this.running = undefined;
    this.emit("state");
    return result;
  }

  private async prepare(model: Model | undefined, signal: AbortSignal): Promise<() => Promise<void>> {
    const { workbench, transcript, policy, journal, beyondUndo } = this;
    const { host, policy: live, storeFolder, backends } = workbench;
    const { roots, documents, ripgrep, approver, dryRun } = host;
    await recover(storeFolder);
    live.refresh();
    if (live.error) throw new Error(live.error);
    policy.releaseRestrictions();
    const { home, store } = live.location;
    const hasSandbox = this.agent === undefined && (await workbench.hasSandbox());
    policy.useSandbox(hasSandbox);
    const environment = { roots, home, store, hasSandbox, documents, ripgrep, lifetime: signal };
    const overseen = oversight(this.id, policy, approver, backends, storeFolder);
    const options: GateOptions = { ...overseen, ledger: transcript, signal, journal, beyondUndo, documents, dryRun };
    if (this.agent !== undefined) {
      const outside = (this.outside ??= new OutsideAgent(transcript, environment));
      return () => outside.takeTurn(options);
    }
    if (this.tools?.hasSandbox !== hasSandbox) this.tools = { hasSandbox, all: builtInTools(environment) };
    const parts = { transcript, journal, gate: new Gate(options), builtIn: this.tools.all, signal };
    const agent = await ownAgent(workbench, parts, model);
    return () => converse(agent);
  }

  private catchUp(): void {
    this.file.readUnread((entry) => this.transcript.replay(entry));
  }

  private show(event: RunEvent): void {
    const isPresented = this.workbench.policy.get("backend") === "presentation";
    for (const each of isPresented ? this.presented.take(event) : [event]) this.publish(each);
  }

  private publish(event: RunEvent): void {
    const row = this.shown.add(event);
    this.emit("event", event);
    if (row) this.emit("row", row);
    if (event.type === "usage") this.emit("state");
  }
}
