import * as vscode from "vscode";
import { oneLine, plural } from "../../base/text";
import { registerCommands } from "../commands";
import { confirm } from "../messages";
import { plain } from "../plain";
import type { Review } from "../review/review";
import type { Runner } from "../runner";
import type { ListedRun } from "./listing";
import { isBusy, stopRun } from "./open-runs";
import { runStatus } from "./status";
import { RunsView, summaryOf } from "./view";

/** The Runs view, the status bar's count, and the commands that act on one run. Each takes a run's id. */
export function runsView(runner: Runner, review: Review): vscode.Disposable {
  const { runs, listing, project } = runner;
  /** The run that was named, else the one in front if it fits, else the person's pick among those that do. */
  const target = async (
    id: unknown,
    placeHolder: string,
    fits: (run: ListedRun) => boolean = () => true,
  ): Promise<ListedRun | undefined> => {
    if (id !== undefined) return listing.find(id);
    const candidates = listing.rows.filter(fits);
    return candidates.find(({ isInFront }) => isInFront) ?? pick(candidates, placeHolder);
  };
  review.titleOf = (id) => (runs.all.length > 1 ? runs.find(id)?.title : undefined);
  review.isBehind = (id) => runs.find(id) !== undefined && runs.front?.id !== id;
  let areSeveral = false;
  return vscode.Disposable.from(
    new RunsView(listing),
    runStatus(listing),
    runs.onDidChange(() => {
      if (areSeveral === runs.all.length > 1) return;
      areSeveral = !areSeveral;
      review.showTitles(areSeveral);
    }),
    runs.onDidSwitch(() => review.closeDiffsBehind()),
    review.onDidGoTo(({ run }) => runs.switchTo(runs.find(run) ?? runs.front)),
    registerCommands({
      async switchRun(id) {
        const run = typeof id === "string" ? listing.find(id) : await pick(listing.rows, "Switch to which run?");
        if (!run) return;
        await runner.open(run.id);
        await vscode.commands.executeCommand("assent.conversation.focus", { preserveFocus: typeof id === "string" });
        const waiting = review.requests.find(({ request }) => request.run === run.id);
        if (waiting?.request.changes || waiting?.request.attachment) waiting.show(true);
      },
      async stop(id) {
        const run = runs.find(
          (await target(id, "Stop which run?", ({ isRunning, jobs }) => isRunning || jobs > 0))?.id,
        );
        if (run) await stopRun(run);
      },
      stopAll: () => Promise.all(runs.all.map(stopRun)),
      closeFinishedRuns: () =>
        Promise.all(runs.all.filter((run) => !isBusy(run) && !run.isAsking).map((run) => runs.close(run))),
      async closeRun(id) {
        const listed = await target(id, "Close which run?", ({ mode }) => mode !== undefined);
        const run = listed && (await confirmClose(listed)) ? runs.find(listed.id) : undefined;
        if (run) await runs.close(run);
      },
      async reviewDraft(id) {
        const run = await target(id, "Review which draft?", ({ state }) => state === "ready for review");
        if (run) await runner.reviewDraft(run.id);
      },
      async discardDraft(id) {
        const run = await target(
          id,
          "Discard which draft?",
          ({ draft, state }) => !!draft && state !== "open elsewhere",
        );
        if (!run || !(await confirmDiscard(run))) return;
        await (runs.find(run.id)?.discardDraft() ?? project.discardDraft(run.id));
        listing.drafts.check();
      },
    }),
  );
}

async function pick(runs: readonly ListedRun[], placeHolder: string): Promise<ListedRun | undefined> {
  const items = runs.map((run) => ({ run, label: plain(run.title), description: plain(summaryOf(run)) }));
  return items.length > 0 ? (await vscode.window.showQuickPick(items, { placeHolder }))?.run : undefined;
}

async function confirmClose(run: ListedRun): Promise<boolean> {
  const kept = run.draft ? "Its draft is kept." : "The run stays among the earlier runs.";
  const question = `Close the run “${oneLine(run.title, 60)}”?`;
  return !stopsIn(run) || confirm(question, stopsIn(run) + kept, "Stop and Close");
}

function confirmDiscard(run: ListedRun): Promise<boolean> {
  const detail = `${stopsIn(run)}The draft's changes and commits are deleted, and cannot be brought back.`;
  return confirm(`Discard the draft of “${oneLine(run.title, 60)}”?`, detail, "Discard Draft");
}

/** A sentence about the work that would end with the run, if there is any. */
function stopsIn({ isRunning, state, jobs }: ListedRun): string {
  const isAtWork = isRunning && state !== "ready for review";
  const ended = [isAtWork && "the agent", jobs > 0 && plural(jobs, "background job")].filter(Boolean);
  return ended.length > 0 ? `This stops ${ended.join(" and ")}. ` : "";
}
