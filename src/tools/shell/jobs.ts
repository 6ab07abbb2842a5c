import { randomBytes } from "node:crypto";
import type { Permit } from "../../gate/action";
import { messageOf } from "../../base/errors";
import type { Launch } from "./foreground";
import { LiveOutput } from "./live-output";
import { CommandOutput } from "./output";
import { runCommand } from "./run-command";
import { atMost } from "../../base/waiting";

const MAX_RUNNING = 8;
const MAX_KEPT = 32;
/** Long enough to hear of a port that is taken, or of a misspelt program. */
const FIRST_OUTPUT_MS = 1500;

class Job {
  // Not a counter: an id from before a restart must not come to mean another job.
  readonly id = `job-${randomBytes(3).toString("hex")}`;
  readonly ended: Promise<void>;
  private ending: string | undefined;
  private readonly output: CommandOutput;
  private readonly killer = new AbortController();

  constructor(launch: Launch, live: LiveOutput, timeout: number | undefined) {
    this.output = new CommandOutput(live.add);
    const run = { ...launch, timeoutMs: timeout && timeout * 1000, signal: this.killer.signal, output: this.output };
    this.ended = runCommand(run).then(
      (ending) => {
        if (ending.kind === "exited") this.ending = `ended with exit code ${ending.code}`;
        else this.ending = ending.kind === "timeout" ? `timed out after ${timeout} s` : "was killed";
      },
      (error: unknown) => void (this.ending = `did not start: ${messageOf(error)}`),
    );
  }

  get isRunning(): boolean {
    return this.ending === undefined;
  }

  /** The output since the last report, and how the job stands. */
  report(): string {
    return `${this.output.take() || "[No new output.]"}\n[${this.id} ${this.ending ?? "is running"}.]`;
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

  /** Returns the job's first report. */
  async start(launch: Launch, permit: Permit, timeout: number | undefined): Promise<string> {
    permit.signal.throwIfAborted();
    if (this.running().length >= MAX_RUNNING) {
      throw new Error(`${MAX_RUNNING} jobs are running already. End one first: ${this.running().join(", ")}.`);
    }
    const oldest = [...this.jobs.values()].find(({ isRunning }) => !isRunning);
    if (oldest && this.jobs.size >= MAX_KEPT) this.jobs.delete(oldest.id);
    const live = new LiveOutput((text) => permit.onOutput(text));
    const job = new Job(launch, live, timeout);
    this.jobs.set(job.id, job);
    this.onChange?.();
    void job.ended.then(() => this.onChange?.());
    await atMost(FIRST_OUTPUT_MS, job.ended);
    live.end();
    if (permit.signal.aborted) await job.kill();
    permit.signal.throwIfAborted();
    if (job.isRunning) permit.leavesJob?.(job.ended);
    return job.report();
  }

  get(id: string): Job {
    const job = this.jobs.get(id);
    if (job) return job;
    const running = this.running().join(", ") || "none";
    throw new Error(`This conversation has no such job. Jobs end when it is stopped or closed. Running: ${running}.`);
  }

  killAll(): void {
    for (const job of this.jobs.values()) void job.kill();
  }

  running(): string[] {
    return [...this.jobs.values()].filter(({ isRunning }) => isRunning).map(({ id }) => id);
  }
}
