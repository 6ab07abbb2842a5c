import type { RunEvent, RunResult } from "../agent/events";
import type { Image } from "../base/images";
import type { JobState } from "../gate/outcome";
import { displayOf } from "../gate/tool-display";
import { exitCodeOf, jobText, MAX_SHOWN, tailOf, type Report } from "../present/outcome";
import type { CallRow } from "./call-row";

export interface TextRow {
  readonly id: string;
  /** `task` is what the user wrote, and `text` the model's Markdown. */
  readonly kind: "task" | "text" | "thinking" | "notice";
  text: string;
  readonly images?: readonly Image[];
  readonly canRewind?: boolean;
}

export interface QuestionRow {
  readonly id: string;
  readonly kind: "question";
  readonly text: string;
  readonly choices: readonly string[];
}

export interface EndRow extends RunResult {
  readonly id: string;
  readonly kind: "end";
}

/** A conversation as a front end shows it. All text in it is untrusted. */
export type Row = TextRow | QuestionRow | CallRow | EndRow;

export class Rows {
  readonly all: Row[] = [];
  /** Goes on after a rewind, so that no id comes to mean another row. */
  private count = 0;
  private status: TextRow | undefined;
  /** The ids of all messages and calls in their order, also of those that a rewind dropped. */
  private readonly history: Pick<Row, "id" | "kind">[] = [];
  private readonly calls = new Map<string, CallRow>();
  /** By a job's id, the row that started it, and whether the job is still to be followed. */
  private readonly jobs = new Map<string, { readonly row: CallRow; isRunning: boolean }>();

  /** `stateOf` knows only this process's jobs. */
  constructor(
    private readonly stateOf: (job: string) => JobState | undefined = () => undefined,
    private readonly canRewind: () => boolean = () => false,
  ) {}

  get tasks(): Row[] {
    return this.all.filter(({ kind }) => kind === "task");
  }

  /** With those that a rewind dropped, since their changes may still be in the files. */
  callsSince(row: string): string[] {
    const at = this.history.findIndex(({ id }) => id === row);
    return at < 0 ? [] : this.history.slice(at).flatMap(({ kind, id }) => (kind === "call" ? id : []));
  }

  /** Returns the row that the event added or changed. */
  add(event: RunEvent): Row | undefined {
    const id = `row ${this.count}`;
    switch (event.type) {
      case "text":
      case "thinking": {
        const last = this.all.at(-1);
        if (last?.kind !== event.type) return this.append({ id, kind: event.type, text: event.text });
        last.text += event.text;
        return last;
      }
      case "task": {
        const { text, images } = event;
        return this.append({
          id,
          kind: "task",
          text,
          ...(images && { images }),
          ...(this.canRewind() && { canRewind: true }),
        });
      }
      case "rewound":
        for (const row of this.all.splice(this.all.indexOf(this.tasks[event.task]!))) this.calls.delete(row.id);
        for (const [job, { row }] of this.jobs) if (!this.calls.has(row.id)) this.jobs.delete(job);
        return undefined;
      case "question":
        return this.append({ id, kind: "question", text: event.text, choices: event.choices });
      case "notice": {
        const { text, isStatus } = event;
        if (!isStatus) return this.append({ id, kind: "notice", text });
        if (this.status && this.status === this.all.at(-1)) return Object.assign(this.status, { text });
        return this.append((this.status = { id, kind: "notice", text }));
      }
      case "end":
        return this.append({ id, kind: "end", status: event.status, error: event.error });
      case "call": {
        // A resumed run announces its open calls again.
        if (this.calls.has(event.id)) return undefined;
        const { tool, agent } = event;
        // A copy: a slice would keep the whole argument in memory.
        const subject = Buffer.from(event.subject).toString();
        const row: CallRow = { id: event.id, kind: "call", tool, subject, agent, status: "running", output: "" };
        this.calls.set(row.id, row);
        return displayOf(tool).showsItself ? undefined : this.append(row);
      }
      case "output":
      case "outcome": {
        const row = this.calls.get(event.id);
        if (!row) return undefined;
        if (event.type === "output") row.output = tailOf(row.output + event.text);
        else this.finish(row, event.outcome);
        if (!displayOf(row.tool).showsItself) return row;
        return row.status === "done" ? undefined : this.append(row);
      }
      case "todos":
      case "usage":
        return undefined;
    }
  }

  /** Returns the rows whose jobs have ended since the last look. */
  endJobs(): CallRow[] {
    const ended = [...this.jobs].filter(([id, { isRunning }]) => isRunning && this.stateOf(id)?.kind !== "running");
    return ended.map(([id, { row }]) => this.showJob(row, id, this.stateOf(id)));
  }

  private append(row: Row): Row {
    this.count++;
    if (row.kind === "task" || row.kind === "call") this.history.push({ id: row.id, kind: row.kind });
    this.all.push(row);
    return row;
  }

  private finish(row: CallRow, { status, why, text, command, job, images, plan }: Report): void {
    if (plan ?? text.length > MAX_SHOWN) row.hasMore = true;
    if (images) row.images = images;
    [row.status, row.why, row.output] = [status, why, (command ?? job)?.shown ?? tailOf(text)];
    const exitCode = exitCodeOf(command?.ending);
    if (exitCode) row.exitCode = exitCode;
    if (status === "cancelled" && (command ?? job)) row.wasStopped = true;
    if (!job) return;
    const starter = this.jobs.get(job.id)?.row ?? row;
    const state = job.state.kind === "running" ? this.stateOf(job.id) : job.state;
    // A saved run knows how a job ended only from a later call about it.
    if (state ?? starter === row) this.showJob(starter, job.id, state);
  }

  private showJob(row: CallRow, id: string, state: JobState | undefined): CallRow {
    this.jobs.set(id, { row, isRunning: state?.kind === "running" });
    row.job = `the job ${state ? jobText(state) : "has ended"}`;
    if (exitCodeOf(state) || state?.kind === "timeout" || state?.kind === "unstarted") row.status = "failed";
    return row;
  }
}
