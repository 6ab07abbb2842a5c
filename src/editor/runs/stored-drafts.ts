import * as vscode from "vscode";
import { messageOf, orUndefined } from "../../base/errors";
import type { Project } from "../../engine/project";
import { isOwned } from "../../workspace/draft/owner";
import { draftsIn } from "../../workspace/needs-recovery";
import type { DraftSummary } from "../../workspace/draft/report";
import { showWarning } from "../messages";
import type { OpenRuns } from "./open-runs";

const POLL_MS = 1000;

/** The drafts that have something to review. Listing them walks their files, so it waits for a reason. */
export class StoredDrafts implements vscode.Disposable {
  all: readonly DraftSummary[] = [];
  private reading: Promise<void> = Promise.resolve();
  private isQueued = false;
  private stamp = "";
  private fault: string | undefined;
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly project: Project,
    private readonly runs: OpenRuns,
    private readonly changed: () => void,
  ) {
    const starting = setTimeout(this.check);
    // Another window or a terminal may make, take up, apply or discard one.
    const polling = setInterval(() => vscode.window.state.focused && this.check(), POLL_MS);
    this.listeners = vscode.Disposable.from(runs.onDidChange(this.check), {
      dispose: () => [starting, polling].forEach(clearTimeout),
    });
  }

  /** Lists them anew if one came, went or changed hands, or if its run began or ended some work. */
  readonly check = (): void => {
    const stamp = JSON.stringify([
      orUndefined(() => draftsIn(this.project.storeFolder).map((folder) => [folder, isOwned(folder)])),
      this.runs.all.filter(({ hasDraft }) => hasDraft).map(({ id, state, jobs }) => [id, state, jobs]),
    ]);
    if (stamp === this.stamp) return;
    this.stamp = stamp;
    if (!this.isQueued) this.reading = this.reading.then(() => this.read());
    this.isQueued = true;
  };

  dispose(): void {
    this.listeners.dispose();
  }

  private async read(): Promise<void> {
    this.isQueued = false;
    try {
      this.all = await this.project.drafts();
      this.changed();
    } catch (error) {
      if (this.fault !== messageOf(error)) showWarning(`The drafts cannot be listed: ${messageOf(error)}`);
      this.fault = messageOf(error);
    }
  }
}
