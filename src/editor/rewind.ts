import * as vscode from "vscode";
import { oneLine, plural } from "../base/text";
import type { Conversation } from "../engine/conversation";
import type { TextRow } from "../engine/rows";
import { confirm, showInfo } from "./messages";
import { plain } from "./plain";
import { stopRun, type OpenRuns } from "./runs/open-runs";
import { nameOf, someOf, undo } from "./undo/undo";

interface Choice extends vscode.QuickPickItem {
  readonly undoes?: boolean;
  readonly forgets?: boolean;
}

/** Takes the run in front back to before one of the user's messages: its files, its conversation or both. */
export async function rewind(runs: OpenRuns, row: unknown): Promise<void> {
  const run = runs.front;
  const messages = run?.rows.filter((each): each is TextRow => each.kind === "task") ?? [];
  if (!run || messages.length === 0) return showInfo("There is no message to rewind to.");
  const message = row === undefined ? await pickMessage(messages) : messages.find(({ id }) => id === row);
  if (!message || !(await isStopped(run))) return;
  const calls = run.callsSince(message.id);
  const choice = await pickChoice(run, message, calls);
  if (!choice || !runs.all.includes(run)) return;
  if (run.state === "running") return showInfo("The agent is at work again, so nothing was rewound.");
  const what = `the changes since “${oneLine(message.text, 60)}”`;
  if (choice.undoes && !(await undo(run.journal, { calls }, what))) return;
  if (!choice.forgets) return;
  runs.returned.add(run, [run.rewind(message.id)]);
  await vscode.commands.executeCommand("assent.conversation.focus");
}

async function pickMessage(messages: readonly TextRow[]): Promise<TextRow | undefined> {
  const items = messages.map((message) => ({ message, label: plain(oneLine(message.text, 200)) })).reverse();
  return (await vscode.window.showQuickPick(items, { placeHolder: "The message to rewind to, newest first" }))?.message;
}

async function isStopped(run: Conversation): Promise<boolean> {
  if (run.state !== "running" && !run.isElsewhere) return true;
  const jobs = run.jobs > 0 ? `, and ${plural(run.jobs, "background job")}` : "";
  const work = run.isElsewhere
    ? "its work and its jobs in another window"
    : run.isInReview
      ? "the draft's review"
      : "its turn";
  const detail = `This ends ${work}${jobs}. You then choose what to rewind.`;
  if (!(await confirm("Stop the agent, to rewind?", detail, "Stop"))) return false;
  await stopRun(run);
  return true;
}

/** Offers only what would work, and says why the rest is missing. */
async function pickChoice(run: Conversation, message: TextRow, calls: readonly string[]): Promise<Choice | undefined> {
  const { files, missed } = await run.journal.changed({ calls });
  const names = someOf(files.map(({ path }) => nameOf(path))).join(", ");
  const hasApplied = run.rows.some(
    (row) => row.kind === "call" && row.tool === "apply_draft" && row.status === "done" && calls.includes(row.id),
  );
  const notes = [
    run.hasUnreviewedWork
      ? "The draft's files cannot be rewound, and stay as they are."
      : files.length === 0 && "No file change is recorded since then.",
    hasApplied && files.length > 0 && "An applied draft is undone whole.",
    !message.canRewind && "Another vendor's agent cannot be made to forget.",
    ...someOf(missed),
  ].filter(Boolean);
  const restores = plain(`Takes back the changes to ${plural(files.length, "file")}: ${names}`);
  const drops = "Drops this message and all after it, and lets you edit it";
  const choices: Choice[] = [
    { label: "Files and conversation", description: drops, detail: restores, undoes: true, forgets: true },
    { label: "Conversation only", description: drops, detail: "The files stay as they are", forgets: true },
    { label: "Files only", description: "The conversation stays", detail: restores, undoes: true },
  ].filter(({ undoes, forgets }) => (!undoes || files.length > 0) && (!forgets || message.canRewind));
  if (choices.length === 0) return void showInfo(["There is nothing to rewind.", ...notes].join(" "));
  return vscode.window.showQuickPick(choices, {
    title: plain(`Rewind to before “${oneLine(message.text, 50)}”`),
    placeHolder: plain(notes.join(" ") || "What should go back?"),
    ignoreFocusOut: true,
  });
}
