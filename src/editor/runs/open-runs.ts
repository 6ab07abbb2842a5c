import { once } from "node:events";
import * as vscode from "vscode";
import { oneLine } from "../../base/text";
import type { Conversation } from "../../engine/conversation";
import { showInfo } from "../messages";
import { ReturnedMessages } from "./returned-messages";

export const MAX_OPEN_RUNS = 10;

/** Whether Stop would end anything. */
export function isBusy({ state, jobs, isElsewhere }: Conversation): boolean {
  return state === "running" || jobs > 0 || isElsewhere;
}

/** Ends its turn and its jobs, in whichever window they are, and resolves once the turn is over. */
export async function stopRun(run: Conversation): Promise<void> {
  if (run.isElsewhere) await run.takeOver(true);
  run.stop();
  while (run.state === "running") {
    run.stop();
    await once(run, "state");
  }
}

/** The runs that are open in a window. The one in front is the one that the conversation view shows. */
export class OpenRuns implements vscode.Disposable {
  readonly returned = new ReturnedMessages((run) => run !== this.shown && this.runs.includes(run));
  private runs: readonly Conversation[] = [];
  private shown: Conversation | undefined;
  private isDisposed = false;
  private readonly switched = new vscode.EventEmitter<void>();
  readonly onDidSwitch = this.switched.event;
  private readonly changed = new vscode.EventEmitter<void>();
  /** A run was opened, closed or brought to the front, or its state changed. */
  readonly onDidChange = this.changed.event;

  /** In the order in which they were opened. */
  get all(): readonly Conversation[] {
    return this.runs;
  }

  /** Without one, the next message starts a run. */
  get front(): Conversation | undefined {
    return this.shown;
  }

  find(id: unknown): Conversation | undefined {
    return this.runs.find((run) => run.id === id);
  }

  /** Throws where no further run can be opened. */
  checkRoom(): void {
    if (this.isDisposed) throw new Error("The window's folders have changed.");
    if (this.runs.length >= MAX_OPEN_RUNS && this.runs.every(isBusy))
      throw new Error(`${MAX_OPEN_RUNS} runs are busy, and no more can be open. Stop or close one in the Runs view.`);
  }

  /** Takes the run over, and returns the open one with its id. At the limit, the oldest that does nothing makes room. */
  add(run: Conversation): Conversation {
    const known = this.find(run.id);
    if (known) return (run.close(), known);
    try {
      this.checkRoom();
    } catch (error) {
      run.close();
      throw error;
    }
    if (this.runs.length >= MAX_OPEN_RUNS) this.remove(this.runs.find((each) => !isBusy(each))!);
    run.setMode(run.mode);
    run.on("state", () => this.changed.fire());
    run.on("returned", (tasks) => this.returned.add(run, tasks));
    run.on("takenOver", () => {
      this.remove(run);
      showInfo(`The run “${oneLine(run.title, 60)}” was stopped or taken over from another window.`);
    });
    this.runs = [...this.runs, run];
    this.changed.fire();
    return run;
  }

  switchTo(run: Conversation | undefined): void {
    if (run === this.shown) return;
    this.shown = run;
    this.switched.fire();
    this.changed.fire();
  }

  /** Stops it first, so that no later window takes it for a run that was cut off. */
  async close(run: Conversation): Promise<void> {
    if (isBusy(run)) await stopRun(run);
    this.remove(run);
  }

  dispose(): void {
    this.isDisposed = true;
    vscode.Disposable.from(this.returned, this.switched, this.changed).dispose();
    for (const run of this.runs) run.close();
  }

  private remove(run: Conversation): void {
    if (!this.runs.includes(run)) return;
    this.runs = this.runs.filter((each) => each !== run);
    if (run === this.shown) this.switchTo(undefined);
    run.close();
    this.changed.fire();
  }
}
