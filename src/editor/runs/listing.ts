import * as vscode from "vscode";
import type { Conversation } from "../../engine/conversation";
import type { Mode } from "../../policy/modes";
import type { Review } from "../review/review";
import type { OpenRuns } from "./open-runs";

export type RunState = "working" | "waiting" | "done" | "stopped" | "failed" | "cut off";

export interface ListedRun {
  readonly id: string;
  readonly title: string;
  readonly state: RunState;
  readonly mode: Mode;
  readonly isInFront: boolean;
  /** Whether its turn goes on. */
  readonly isRunning: boolean;
  readonly jobs: number;
  /** Such as "1 waiting on slack". */
  readonly elsewhere?: string;
}

/** How each run stands, for the Runs view and the status bar. */
export class RunListing implements vscode.Disposable {
  /** Newest first. */
  rows: readonly ListedRun[] = [];
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly runs: OpenRuns,
    private readonly review: Review,
  ) {
    this.listeners = vscode.Disposable.from(runs.onDidChange(this.update), review.onDidChange(this.update));
  }

  find(id: unknown): ListedRun | undefined {
    return this.rows.find((row) => row.id === id);
  }

  dispose(): void {
    vscode.Disposable.from(this.listeners, this.changed).dispose();
  }

  private readonly update = (): void => {
    const rows = this.runs.all.map((run) => this.rowOf(run)).reverse();
    if (JSON.stringify(rows) === JSON.stringify(this.rows)) return;
    this.rows = rows;
    this.changed.fire();
  };

  private rowOf(run: Conversation): ListedRun {
    const { id, title, mode, jobs } = run;
    const [isInFront, isRunning] = [run === this.runs.front, run.state === "running"];
    return {
      id,
      title,
      mode,
      jobs,
      isInFront,
      isRunning,
      state: this.stateOf(run),
      elsewhere: this.review.elsewhere(id),
    };
  }

  private stateOf({ id, state, rows }: Conversation): RunState {
    if (state === "running")
      return this.review.elsewhere(id) || this.review.requests.some(({ request }) => request.run === id)
        ? "waiting"
        : "working";
    const last = rows.findLast(({ kind }) => kind !== "notice");
    if (last?.kind === "end" && (last.status === "failed" || state === "idle")) return last.status;
    return state === "interrupted" ? "cut off" : "done";
  }
}
