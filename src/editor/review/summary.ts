import * as vscode from "vscode";
import { oneLine, visible } from "../../base/text";
import type { ApprovalRequest } from "../../gate/approver";
import type { Deadline } from "../../gate/deadlines";
import { isLoss, verbOf } from "../../gate/gravity";
import { countOf, filePhrase, grouped } from "../../present/actions";
import { deadlineText, describeRequest, ruleInBrief, savingOf, type Description } from "../../present/request";
import { shownName } from "./request-files";
import type { FileChange } from "../../workspace/change-set";

const MAX_SUBJECT = 240;
export const MAX_OUTPUT = 140;
const MAX_ACTIONS = 3;
const MAX_FILE_NAMES = 320;
/** The editor cuts a longer one short. */
export const MAX_NOTIFICATION = 900;

export interface Summary {
  /** For a notification, which has one paragraph and never changes. */
  readonly text: string;
  /** For the card. */
  readonly lines: readonly string[];
  /** Something was left out, so the request's details must be shown too. */
  readonly partial: boolean;
  /** Whether `text` names every file that an answer decides. */
  readonly namesAll: boolean;
}

export function descriptionOf(request: ApprovalRequest, leftOut?: ReadonlySet<string>): Description {
  return describeRequest(request, vscode.workspace.workspaceFolders?.[0]?.uri.fsPath, leftOut);
}

/** A request in the 1,000 characters that a notification shows. `deadline` is given while it counts down. */
export function summaryOf(request: ApprovalRequest, leftOut: ReadonlySet<string>, deadline?: Deadline): Summary {
  const { kind, agent, verdict, always, changes, attachment, policy } = request;
  const { asker, tools, intent, subject, files, briefReasons, destination, failedEdits, sandbox } = descriptionOf(
    request,
    leftOut,
  );
  if (kind !== "call") {
    const text =
      kind === "plan"
        ? `${asker} has a plan, which you can edit. Approve it, and auto-accept its changes or review each?`
        : `${asker} ${intent}. Should it go on?`;
    return { text, lines: [text], partial: false, namesAll: true };
  }
  let partial = briefReasons.length > MAX_ACTIONS;
  const fit = (text: string, max: number): string => {
    const line = oneLine(text, max);
    partial ||= line.endsWith("…") && line.length === max;
    return line;
  };
  const hasRun = sandbox?.output !== undefined;
  const what = hasRun
    ? "Ran in the sandbox"
    : sandbox
      ? "Output from the sandbox"
      : `${asker} wants to ${intent} (${fit(tools, 60)}, ${verdict.risk} risk)`;
  const isHidden = policy?.hidesCode || (!hasRun && (changes || attachment));
  const quoted = isHidden ? undefined : fit(subject, hasRun ? MAX_OUTPUT : MAX_SUBJECT);
  const who = agent !== undefined && sandbox ? [`${asker} asks.`] : [];
  const reasons = grouped(briefReasons, MAX_ACTIONS, 100).join(", ");
  const isNamed = verdict.reasons.some(({ approvalPolicy }) => approvalPolicy?.name === policy?.name);
  const rest = (listed: readonly FileChange[]): string[] =>
    [
      destination,
      failedEdits,
      policy?.message && `${isNamed ? "" : `${policy.name.slice(0, 40)}: `}${fit(policy.message, 200)}`,
      sandbox?.failure,
      hasRun && outputEnd(sandbox.output),
      listed.length > 0 && listingOf(listed).sentence,
      reasons && `It ${files.length > 0 ? "asks because it " : ""}${reasons}.`,
      sandbox && `Approving ${sandbox.approving}${hasRun ? " and does not run it again" : ""}.`,
      sandbox?.failure && request.detour && "To run it outside the sandbox, discard the preview.",
      always && leftOut.size === 0 && `Approve always saves ${fit(savingOf(always, ruleInBrief), 200)}.`,
    ].flatMap((line) => line || []);
  const text = [
    ...who,
    ...(deadline ? [`It is ${deadlineText(deadline, false)}.`] : []),
    quoted === undefined ? `${what}.` : `${what}: “${quoted}”.`,
    ...rest(files),
  ].join(" ");
  const { sentence, isWhole } = listingOf(files);
  return {
    text,
    namesAll: files.length === 0 || (isWhole && text.lastIndexOf(sentence) + sentence.length <= MAX_NOTIFICATION),
    lines: [
      ...who,
      ...(quoted === undefined ? [what] : [`${what}:`, quoted]),
      // The card has a box for each file, so its text names only what would be lost.
      ...rest(files.filter((change) => isLoss(verbOf(change)))),
      ...(request.deadline ? [countdownLine(deadline)] : []),
    ],
    partial: partial && !policy?.hidesCode,
  };
}

export function countdownLine(deadline: Deadline | undefined): string {
  return deadline ? `It is ${deadlineText(deadline)}.` : "The countdown is stopped: it waits for your answer.";
}

/** Names as many files as fit, in their order, and counts the others. */
export function listingOf(files: readonly FileChange[]): { sentence: string; isWhole: boolean } {
  const named = (count: number): string[] => grouped(files.slice(0, count).map((file) => filePhrase(file, shownName)));
  let count = 0;
  while (count < files.length && named(count + 1).join().length <= MAX_FILE_NAMES) count++;
  const rest = count < files.length ? [`${count > 0 ? "and also " : ""}changes ${countOf(files.slice(count))}`] : [];
  return { sentence: `It ${[...named(count), ...rest].join("; ")}.`, isWhole: count === files.length };
}

function outputEnd(output: string): string {
  const line = visible(output.slice(-2 * MAX_OUTPUT).trim()).replaceAll("\n", " ⏎ ");
  return output ? `Output: “${line.length > MAX_OUTPUT ? `…${line.slice(1 - MAX_OUTPUT)}` : line}”.` : "No output.";
}
