import * as vscode from "vscode";
import { plural, visible } from "../../base/text";
import { setContext } from "../commands";
import type { ListedRun, RunListing, RunState } from "./listing";
import { summaryOf } from "./view";

const COUNTED: readonly RunState[] = ["working", "waiting", "ready for review"];

/** The status-bar item that says what goes on. It acts on the run in front if that is all, and else leads to the list. */
export function runStatus(listing: RunListing): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("assent.run", vscode.StatusBarAlignment.Left, 1);
  item.name = "Assent Runs";
  const render = (): void => {
    const active = listing.rows.filter(({ state, jobs }) => COUNTED.includes(state) || jobs > 0);
    setContext(
      "running",
      active.some(({ isRunning, jobs }) => isRunning || jobs > 0),
    );
    const [first, second] = active;
    if (!first) return item.hide();
    Object.assign(item, first.isInFront && !second ? alone(first) : together(active));
    item.show();
  };
  render();
  return vscode.Disposable.from(listing.onDidChange(render), item);
}

type Shown = Pick<vscode.StatusBarItem, "text" | "tooltip" | "command">;

function alone({ id, state, isRunning, elsewhere, jobs }: ListedRun): Shown {
  if (state === "ready for review" && !elsewhere) {
    return {
      text: `$(git-pull-request) Assent: ready for review${jobs > 0 ? `, ${plural(jobs, "background job")}` : ""}`,
      tooltip: "Click to review the draft",
      command: { title: "Review", command: "assent.reviewDraft", arguments: [id] },
    };
  }
  if (state === "waiting" && !isRunning) {
    return {
      text: `$(comment-discussion) Assent: has a question${jobs > 0 ? `, ${plural(jobs, "background job")}` : ""}`,
      tooltip: "Click to answer",
      command: "assent.conversation.focus",
    };
  }
  return {
    text: `$(debug-stop) Assent: ${isRunning ? (elsewhere ?? "working") : plural(jobs, "background job")} (stop)`,
    tooltip: `Click to stop ${isRunning ? "the agent" : "the background jobs"}`,
    command: { title: "Stop", command: "assent.stop", arguments: [id] },
  };
}

function together(runs: readonly ListedRun[]): Shown {
  const counts = COUNTED.flatMap((counted) => {
    const { length } = runs.filter(({ state }) => state === counted);
    return length > 0 ? `${length} ${counted}` : [];
  });
  const jobs = runs.reduce((sum, run) => sum + run.jobs, 0);
  return {
    text: `$(list-flat) Assent runs: ${[...counts, ...(jobs > 0 ? [plural(jobs, "background job")] : [])].join(", ")}`,
    tooltip: visible([...runs.map((run) => `${run.title}: ${summaryOf(run)}`), "Click to see the runs."].join("\n")),
    command: "assent.runs.focus",
  };
}
