import { EventEmitter } from "node:events";
import { Halt, type Agent } from "../agent/agent";
import { closeCalls } from "../agent/calls";
import { projectInstructions } from "../agent/context";
import type { RunEvent, RunResult, Task } from "../agent/events";
import { converse } from "../agent/loop";
import { planTool } from "../agent/plan";
import { RunFile } from "../agent/run-file";
import { subagentTool } from "../agent/subagent";
import { MAIN, Transcript } from "../agent/transcript";
import type { Backends } from "../approvers/backends";
import { Journal, recover } from "../changes/journal";
import type { LivePolicy } from "../config/live-policy";
import { RunPolicy } from "../config/run-policy";
import { Gate } from "../gate/gate";
import type { Tool } from "../gate/tool";
import type { Model } from "../models/model";
import { messageOf } from "../policy/errors";
import { builtInTools } from "../tools/built-in";
import { Jobs } from "../tools/shell/jobs";
import type { Host } from "./assent";
import { idleRestrictions } from "./idle-restrictions";
import { oversight } from "./oversight";
import { PresentedEvents } from "./presented-events";
import { Rows, type Row } from "./rows";

// It needs the checker, which this bundle has already.
export { replay } from "./replay";

export interface Workbench {
  readonly host: Host;
  readonly policy: LivePolicy;
  readonly storeFolder: string;
  readonly backends: Backends;
  readonly hasSandbox: () => Promise<boolean>;
  /** The tools of MCP servers. */
  readonly appTools: (signal: AbortSignal, onNotice: (text: string) => void) => Promise<Tool[]>;
}

/** One run: a task and its follow-ups. It is saved as it goes, so it can be reopened and resumed. */
export class Conversation extends EventEmitter<{ event: [RunEvent]; row: [Row]; state: [] }> {
  readonly journal: Journal;
  private readonly shown = new Rows();
  private readonly transcript: Transcript;
  private readonly policy: RunPolicy;
  private lifetime = new AbortController();
  /** Kept between follow-ups, with their background jobs. */
  private tools: { readonly hasSandbox: boolean; readonly all: Tool[] } | undefined;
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
    this.catchUp();
    this.policy = new RunPolicy(workbench.policy);
  }

  get id(): string {
    return this.file.id;
  }

  get title(): string {
    return this.file.title;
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

  /** Whether it was cut off while a request waited. */
  get wasWaiting(): boolean {
    return this.state === "interrupted" && this.transcript.isWaiting;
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

  /** While the agent works, a task waits for its next step. It never answers a request. */
  send(task: Task, model?: Model): Promise<RunResult> {
    if (this.running) {
      this.transcript.add({ type: "task", task });
      return this.running;
    }
    return this.drive(model, () => {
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
    if (this.lifetime.signal.aborted) [this.lifetime, this.tools] = [new AbortController(), undefined];
    Jobs.of(this.lifetime.signal).onChange = () => this.emit("state");
    this.running = this.work(model);
    this.emit("state");
    return this.running;
  }

  private async work(model: Model | undefined): Promise<RunResult> {
    const { signal } = this.lifetime;
    let result: RunResult = { status: "done" };
    try {
      const agent = await this.agent(model, signal);
      do await converse(agent);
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

  private async agent(given: Model | undefined, signal: AbortSignal): Promise<Agent> {
    const { host, policy: live, storeFolder, appTools } = this.workbench;
    const { roots, documents, ripgrep, approver } = host;
    const { transcript, policy, journal, id: run } = this;
    const notify = (text: string): void => transcript.show({ type: "notice", text });
    await recover(storeFolder);
    live.refresh();
    if (live.error) throw new Error(live.error);
    policy.releaseRestrictions();
    const { home, store } = live.workspace;
    const hasSandbox = await this.workbench.hasSandbox();
    policy.useSandbox(hasSandbox);
    if (this.tools?.hasSandbox !== hasSandbox) {
      const all = builtInTools({ roots, home, store, hasSandbox, documents, ripgrep, lifetime: signal });
      this.tools = { hasSandbox, all };
    }
    const overseen = oversight(run, policy, approver, this.workbench.backends, storeFolder);
    const gate = new Gate({ ...overseen, ledger: transcript, signal, journal, documents, dryRun: host.dryRun });
    const tools = [...this.tools.all, ...(host.tools?.() ?? []), ...(await appTools(signal, notify))];
    let chosen = given && Promise.resolve(given);
    const agent: Agent = {
      thread: MAIN,
      transcript,
      roots,
      home,
      tools,
      gate,
      journal,
      signal,
      model: () => (chosen ??= host.model()),
      instructions: await projectInstructions(roots, gate, documents, notify),
      tokenBudget: this.usage.budget,
      problems: host.watchProblems?.(),
    };
    const mode = live.get("subagentMode")!;
    const defaults = {
      mode,
      model: live.get("subagentModel"),
      modelNamed: (name: string) => host.model(name),
    };
    const all = [...tools, planTool(gate), subagentTool(agent, defaults)] as Tool[];
    for (const warning of live.warnings) notify(warning);
    for (const warning of idleRestrictions(live, all)) approver.warn?.(warning);
    return { ...agent, tools: all };
  }

  private catchUp(): void {
    for (const entry of this.file.unread()) this.transcript.replay(entry);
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
