import * as vscode from "vscode";
import type { Conversation } from "../../engine/conversation";
import type { Project } from "../../engine/project";
import type { Mode } from "../../policy/modes";
import type { DraftSummary } from "../../workspace/draft/report";
import type { Review } from "../review/review";
import type { OpenRuns } from "./open-runs";
import { StoredDrafts } from "./stored-drafts";

export type RunState =
  "working" | "waiting" | "ready for review" | "open elsewhere" | "done" | "stopped" | "failed" | "cut off";

export interface ListedRun {
  readonly id: string;
  readonly title: string;
  readonly state: RunState;
  /** Left out where the run is not open, and is listed for its draft. */
  readonly mode?: Mode;
  readonly isInFront: boolean;
  /** Whether its turn goes on. */
  readonly isRunning: boolean;
  readonly jobs: number;
  /** Such as "1 waiting on slack". */
  readonly elsewhere?: string;
  /** Its draft. The disk use is left out while the agent works in it. */
  readonly draft?: { readonly bytes?: number };
}

/** How each open run and each stored draft stands, for the views and the status bar. */
export class RunListing implements vscode.Disposable {
  /** The open runs, last opened first, and then the drafts of the others. */
  rows: readonly ListedRun[] = [];
  readonly drafts: StoredDrafts;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly listeners: vscode.Disposable;

  constructor(
    project: Project,
    private readonly runs: OpenRuns,
    private readonly review: Review,
  ) {
    this.drafts = new StoredDrafts(project, runs, this.update);
    this.listeners = vscode.Disposable.from(runs.onDidChange(this.update), review.onDidChange(this.update));
  }

  find(id: unknown): ListedRun | undefined {
    return this.rows.find((row) => row.id === id);
  }

  dispose(): void {
    vscode.Disposable.from(this.listeners, this.drafts, this.changed).dispose();
  }

  private readonly update = (): void => {
    const open = this.runs.all.map((run) => this.rowOf(run)).reverse();
    const rows = [...open, ...this.drafts.all.filter(({ id }) => !this.runs.find(id)).map(closedRow)];
    if (JSON.stringify(rows) === JSON.stringify(this.rows)) return;
    this.rows = rows;
    this.changed.fire();
  };

  private rowOf(run: Conversation): ListedRun {
    const { id, title, mode, jobs } = run;
    const [isInFront, isRunning] = [run === this.runs.front, run.state === "running"];
    const row = { id, title, mode, jobs, isInFront, isRunning, elsewhere: this.review.elsewhere(id) };
    if (run.isElsewhere) return { ...row, state: "working", isRunning: true, elsewhere: "in another window" };
    if (!isRunning) {
      const stored = run.hasDraft ? this.drafts.all.find((draft) => draft.id === id) : undefined;
      const standing = stored ? standingOf(stored, run.holdsDraft) : { state: endOf(run) };
      return { ...row, ...standing, ...(run.isAsking && { state: "waiting" }) };
    }
    const requests = this.review.requests.map(({ request }) => request).filter((request) => request.run === id);
    const report = requests.find(({ draft }) => draft)?.draft;
    const waits = requests.length > 0 || row.elsewhere !== undefined;
    const state = !waits ? "working" : run.isInReview ? "ready for review" : "waiting";
    return { ...row, state, draft: run.hasDraft ? { bytes: report?.bytes } : undefined };
  }
}

function closedRow(draft: DraftSummary): ListedRun {
  return { id: draft.id, title: draft.title, isInFront: false, isRunning: false, jobs: 0, ...standingOf(draft) };
}

function standingOf({ isInUse, bytes }: DraftSummary, isHeldHere = false): Pick<ListedRun, "state" | "draft"> {
  return { state: isInUse && !isHeldHere ? "open elsewhere" : "ready for review", draft: { bytes } };
}

function endOf({ state, rows }: Conversation): RunState {
  const last = rows.findLast(({ kind }) => kind !== "notice");
  if (last?.kind === "end" && (last.status === "failed" || state === "idle")) return last.status;
  return state === "interrupted" ? "cut off" : "done";
}
