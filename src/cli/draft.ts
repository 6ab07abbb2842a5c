import path from "node:path";
import { applying, keepingReport, type DraftChoices } from "../approvers/draft-choices";
import { TerminalApprover } from "../approvers/terminal";
import { diffStyle } from "../approvers/terminal-text";
import { oneLine, plural, sizeText } from "../base/text";
import { choicesIn, draftNamed, notesOf, requireIdle, reviewStored } from "../engine/stored-drafts";
import type { Project } from "../engine/project";
import { patchLines } from "../present/diff";
import { contentsOf, holdsOnlyStash } from "../present/draft";
import type { DraftSummary } from "../workspace/draft/report";
import { tellDraftWaits } from "./draft-notice";
import { asUsage, EXIT, failure } from "./exit";
import type { Flags } from "./flags";
import { confirmed, open, requireInteractive } from "./open";
import { print, printJson, printTable, tell, tolerateClosedPipe } from "./print";
import { Progress } from "./progress";
import { runOnce } from "./run";
import { Session } from "./session";

const RESTORE_STASH = "Restore the work that you stashed, so that I can review it.";

interface ApplyFlags extends Pick<Flags, "config"> {
  readonly yes?: boolean;
  readonly with?: string[];
  readonly without?: string[];
}

export async function listDrafts({ json }: Flags): Promise<void> {
  const drafts = await open({}, { mayBeBroken: true }).project.drafts();
  if (json) return drafts.forEach(printJson);
  if (drafts.length === 0) return print("This workspace has no draft.");
  const rowOf = (draft: DraftSummary): string[] => [
    draft.id,
    draft.isInUse ? "in use" : "waiting",
    new Date(draft.at).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" }),
    contentsOf(draft),
    sizeText(draft.bytes),
    oneLine(draft.title, 60),
  ];
  printTable(["Draft", "State", "Changed", "Holds", "Disk", "Task"], drafts.map(rowOf));
  for (const draft of drafts.filter(holdsOnlyStash)) tell(["dim", stashAdvice(draft)]);
}

function stashAdvice({ id }: DraftSummary): string {
  return `The draft ${id} holds only a stash. To have the agent restore it for review, run: assent draft review ${id}`;
}

export async function diffDraft(id: string | undefined, flags: Flags): Promise<void> {
  const { project, root } = open(flags);
  const draft = await chosen(project, id);
  const changes = await project.draftChanges(draft.id);
  if (holdsOnlyStash(draft)) tell(["dim", stashAdvice(draft)]);
  else if (draft.hasCommits)
    tell(["dim", `The draft also has commits, which may hold more. To see them, run: assent draft review ${draft.id}`]);
  const lines = patchLines(changes, root);
  // A program that reads the patch needs its characters as they are.
  if (!process.stdout.isTTY)
    return void tolerateClosedPipe(process.stdout).write(lines.map((line) => `${line}\n`).join(""));
  for (const line of lines) {
    const style = line.startsWith("#") ? "yellow" : diffStyle(line);
    const text = line.replace(/\r$/, "");
    print(style ? [style, text] : text);
  }
}

export async function applyDraft(id: string | undefined, flags: ApplyFlags): Promise<void> {
  const { project: reader, terminal, root } = open(flags);
  const draft = await chosen(reader, id);
  requireIdle(draft);
  if (holdsOnlyStash(draft)) throw failure(`Nothing was written. ${stashAdvice(draft)}`, EXIT.failed);
  const changes = await reader.draftChanges(draft.id);
  const names = { bring: flags.with, leaveOut: flags.without };
  const choices: DraftChoices = asUsage(() => choicesIn(changes, names, process.cwd()));
  if (!flags.yes) requireInteractive(terminal);
  const approver = keepingReport(
    flags.yes ? applying(choices) : new TerminalApprover(terminal, root, { ...choices, isFinal: true }),
    (message) => terminal.say(["yellow", message]),
  );
  const { project } = open({ config: flags.config, mode: "draft" }, { approver, terminal });
  const progress = new Progress(terminal, () => false);
  const stopping = new AbortController();
  process.once("SIGINT", () => stopping.abort());
  tell(["dim", `The draft ${draft.id}, of “${oneLine(draft.title, 80)}”`]);
  const result = await reviewStored(project, draft.id, stopping.signal, (event) => progress.show(event)).finally(() =>
    project.dispose(),
  );
  const { status = "waiting", conflicts = approver.report?.conflicts ?? [] } = result.draft ?? {};
  if (flags.yes && conflicts.length === 0)
    for (const note of notesOf(approver.report, changes, choices, root)) tell(["yellow", note]);
  if (status === "applied") return print("The draft is applied. To take that back, run: assent undo");
  if (status === "discarded") return print("The draft is discarded.");
  if (conflicts.length > 0) throw conflicting(draft, conflicts);
  if (result.status === "failed") throw failure(result.error!, EXIT.failed);
  if (stopping.signal.aborted) process.exitCode = EXIT.interrupted;
  else if (flags.yes) {
    const hint = draft.outputs > 0 && !flags.with ? " --with PATH brings git-ignored output along." : "";
    throw failure(`Nothing was written, and the draft still waits.${hint}`, EXIT.failed);
  }
  tellDraftWaits(draft.id, draft);
}

function conflicting({ id }: DraftSummary, files: readonly string[]): Error {
  const names = files.map((file) => `  ${oneLine(path.relative(process.cwd(), file), 500)}`);
  const lines = [
    `Nothing was written: the draft conflicts with changes made meanwhile to ${plural(files.length, "file")}.`,
    ...names,
    `To have the agent resolve that, run: assent draft review ${id}`,
    `To apply the rest, run: assent draft apply ${id} --without FILE`,
  ];
  return failure(lines.join("\n"), EXIT.failed);
}

/** The review as at the end of a run, with the agent at hand for feedback and conflicts. */
export async function reviewDraft(id: string | undefined, flags: Flags): Promise<void> {
  const opened = open({ mode: "draft", ...flags });
  const draft = await chosen(opened.project, id);
  requireIdle(draft);
  const session = await Session.start(opened, flags, { run: draft });
  await runOnce(session, () => (holdsOnlyStash(draft) ? session.send(RESTORE_STASH) : session.review()));
}

export async function discardDraft(id: string | undefined, { yes }: ApplyFlags): Promise<void> {
  const { project, terminal } = open({}, { mayBeBroken: true });
  const draft = await chosen(project, id);
  requireIdle(draft);
  print(`The draft ${draft.id}, of “${oneLine(draft.title, 80)}”, holds ${contentsOf(draft)}.`);
  if (!(await confirmed(terminal, "Delete it? This cannot be undone.", yes))) return;
  await project.discardDraft(draft.id);
  print(`It is discarded, which frees ${sizeText(draft.bytes)}.`);
}

async function chosen(project: Project, id: string | undefined): Promise<DraftSummary> {
  const drafts = await project.drafts();
  return asUsage(() => draftNamed(drafts, id));
}
