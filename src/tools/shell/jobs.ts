import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import type { Permit } from "../../gate/action";
import { textContent, type JobState, type ToolResult } from "../../gate/outcome";
import { messageOf } from "../../base/errors";
import type { Launch } from "./foreground";
import { LiveOutput } from "./live-output";
import { CommandOutput } from "../../processes/output";
import { refusalNotes, runPermitted } from "./contained";
import { atMost } from "../../base/waiting";

const MAX_RUNNING = 8;
const MAX_KEPT = 32;
/** Long enough to hear of a port that is taken, or of a misspelt program. */
const FIRST_OUTPUT_MS = 1500;

class Job {
  // Not a counter: an id from before a restart must not come to mean another job.
  readonly id = `job-${randomBytes(3).toString("hex")}`;
  readonly ended: Promise<void>;
  state: JobState = { kind: "running" };
  /** The model has heard that it is over. */
  isEndKnown = false;
  private readonly output: CommandOutput;
  private readonly killer = new AbortController();

  constructor(
    launch: Launch,
    private readonly permit: Permit,
    live: LiveOutput,
    timeout: number | undefined,
  ) {
    this.output = new CommandOutput(live.add);
    const run = { ...launch, timeoutMs: timeout && timeout * 1000, signal: this.killer.signal, output: this.output };
    this.ended = runPermitted(permit, run).then(
      (ending) => void (this.state = ending),
      (error: unknown) => void (this.state = { kind: "unstarted", why: messageOf(error) }),
    );
  }

  get isRunning(): boolean {
    return this.state.kind === "running";
  }

  /** The output since the last report, and how the job stands. */
  report(status: "done" | "cancelled" = "done", ...notes: string[]): ToolResult {
    this.isEndKnown = !this.isRunning;
    const job = { type: "job", id: this.id, text: this.output.take(), state: this.state } as const;
    return { status, content: [job, ...textContent(...refusalNotes(this.permit), ...notes)] };
  }

  /** Whether what it printed since the last report holds this text. */
  hasPrinted(text: string): boolean {
    return this.output.toString().includes(text.trimEnd());
  }

  /** Whether a server listens on this port of the job's own localhost. */
  async isListening(port: number): Promise<boolean> {
    const { place } = this.permit;
    if (place?.isInside) return place.draft.servers.includes(port);
    const socket = connect({ host: "localhost", port, autoSelectFamily: true });
    return once(socket, "connect")
      .then(
        () => true,
        () => false,
      )
      .finally(() => socket.destroy());
  }

  kill(): Promise<void> {
    this.killer.abort();
    return this.ended;
  }
}

/** The background commands of one run. */
export class Jobs {
  /** Called when a job starts or ends. */
  onChange: (() => void) | undefined;
  private readonly jobs = new Map<string, Job>();
  private hasToldOfLost = false;

  /** Returns the job's first report. */
  async start(launch: Launch, permit: Permit, timeout: number | undefined): Promise<ToolResult> {
    permit.signal.throwIfAborted();
    if (this.running().length >= MAX_RUNNING) {
      throw new Error(`${MAX_RUNNING} jobs are running already. End one first: ${this.running().join(", ")}.`);
    }
    const oldest = [...this.jobs.values()].find(({ isRunning }) => !isRunning);
    if (oldest && this.jobs.size >= MAX_KEPT) this.jobs.delete(oldest.id);
    const live = new LiveOutput((text) => permit.onOutput(text));
    const job = new Job(launch, permit, live, timeout);
    this.jobs.set(job.id, job);
    this.onChange?.();
    void job.ended.then(() => this.onChange?.());
    await atMost(FIRST_OUTPUT_MS, job.ended);
    live.end();
    if (permit.signal.aborted) return job.kill().then(() => job.report("cancelled"));
    if (job.isRunning) permit.leavesJob?.(job.ended);
    return job.report();
  }

  get(id: string): Job {
    const job = this.jobs.get(id);
    if (job) return job;
    const running = this.running().join(", ") || "none";
    throw new Error(
      `This conversation has no such job. Jobs end when it is stopped, closed or reloaded. Running: ${running}.`,
    );
  }

  stateOf(id: string): JobState | undefined {
    return this.jobs.get(id)?.state;
  }

  /** The ids of those that are over, and of which the model has not heard that. `earlier` may be of a process that is gone. */
  takeEnded(earlier: readonly string[]): string[] {
    const lost = this.hasToldOfLost ? [] : earlier.filter((id) => !this.jobs.has(id));
    this.hasToldOfLost = true;
    const ended = [...this.jobs.values()].filter(({ isRunning, isEndKnown }) => !isRunning && !isEndKnown);
    for (const job of ended) job.isEndKnown = true;
    return [...lost, ...ended.map(({ id }) => id)];
  }

  killAll(): void {
    for (const job of this.jobs.values()) void job.kill();
  }

  running(): string[] {
    return [...this.jobs.values()].filter(({ isRunning }) => isRunning).map(({ id }) => id);
  }
}
