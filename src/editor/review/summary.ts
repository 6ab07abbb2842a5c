import * as vscode from "vscode";
import { withShortFolder } from "../../approvers/short-folder";
import type { FileChange } from "../../workspace/change-set";
import { grouped } from "../../present/phrases";
import { containedResultOf, type CommandResult } from "../../present/contained";
import type { ApprovalRequest } from "../../gate/approver";
import type { Deadline } from "../../gate/deadlines";
import { beyondFiles, countOf, fileAction, filesOfSet, isLoss } from "../../gate/file-actions";
import { askerOf, countdownOf, dueTimeOf, gravestActions, savingOf } from "../../present/wording";
import { subjectOf } from "../../gate/subject";
import { FAMILIES, isFamily } from "../../policy/families";
import { oneLine, plural, visible } from "../../base/text";
import type { Reason } from "../../policy/verdict";

const MAX_SUBJECT = 240;
export const MAX_OUTPUT = 140;
const MAX_ACTIONS = 3;
const MAX_FILE_NAMES = 320;
/** The editor cuts a longer one short. */
const MAX_NOTIFICATION = 900;
const INTENTS = new Map([
  ["execute_command", "run a command"],
  ["execute_code", "run code"],
  ["kill_process", "end a process"],
  ["read_file", "read a file"],
  ["list_files", "list files"],
  ["glob", "find files"],
  ["grep", "search files"],
  ["write_file", "write a file"],
  ["edit_file", "edit a file"],
  ["apply_patch", "apply a patch"],
  ["delete_file", "delete"],
  ["move_file", "move"],
  ["copy_file", "copy"],
  ["web_fetch", "fetch a page"],
]);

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

function ruleInBrief(rule: string): string {
  if (isFamily(rule)) return `${rule} (${FAMILIES[rule]})`;
  return rule.startsWith("exact(") ? "this exact line" : rule;
}

/** A request in the 1,000 characters that a notification shows. `deadline` is given while it counts down. */
export function summaryOf(
  request: ApprovalRequest,
  rejected: ReadonlySet<string> = new Set(),
  deadline?: Deadline,
): Summary {
  const { kind, agent, call, calls, verdict, always, changes, attachment, policy } = request;
  const who = askerOf(request);
  if (kind === "plan")
    return sentence(`${who} has a plan, which you can edit. Approve it, and auto-accept its changes or review each?`);
  if (kind === "question") return sentence(`${who} ${oneLine(verdict.reasons[0]!.action, 300)}. Should it go on?`);
  let partial = false;
  const fit = (text: string, max: number): string => {
    const line = oneLine(text, max);
    partial ||= line.endsWith("…") && line.length === max;
    return line;
  };
  const root = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  const { command, cwd } = root === undefined ? call.args : withShortFolder(call.args, root);
  const subject =
    typeof command === "string" && typeof cwd === "string" ? `${command} (in ${cwd})` : subjectOf(call.args);
  const set = filesOfSet(request);
  const reasons = namingPoliciesOnce(verdict.reasons);
  const actions = gravestActions(set.length > 0 ? beyondFiles(reasons) : reasons, MAX_ACTIONS, changes);
  const shown = grouped(actions.shown.map((action) => oneLine(action, 100)));
  if (actions.rest > 0) shown.push(`and ${actions.rest} more`);
  const listing = listingOf(set);
  const saving = always && rejected.size === 0 && savingOf(always, ruleInBrief);
  const count = changes?.files.length ?? 0;
  const files = `${rejected.size > 0 ? `${count - rejected.size} of ` : ""}${plural(count, "file")}`;
  const rehearsal = containedResultOf(request);
  const isContained = rehearsal !== undefined;
  const tools = fit([...new Set(calls.map(({ tool }) => tool))].join(", "), 60);
  const intent = count > 1 ? `change ${files}` : (INTENTS.get(tools) ?? (count > 0 ? "change a file" : "use a tool"));
  const isSandboxed = isContained || call.changed;
  const what = isContained
    ? "Ran in the sandbox"
    : call.changed
      ? `Output from the sandbox, ${files}`
      : `${who} wants to ${intent} (${tools}, ${verdict.risk} risk)`;
  const hasOwnTab = !isContained && (changes || attachment);
  const quoted = hasOwnTab || policy?.hidesCode ? undefined : fit(subject, isContained ? MAX_OUTPUT : MAX_SUBJECT);
  const asker = agent !== undefined && isSandboxed ? [`${who} asks.`] : [];
  // A policy offers no "always", which leaves room for its message.
  const isNamed = shown.some((action) => action.includes(`“${policy?.name}”`));
  const message = policy?.message
    ? [`${isNamed ? "" : `${policy.name.slice(0, 40)}: `}${fit(policy.message, 200)}`]
    : [];
  const approving = count > 0 ? `writes ${files}` : "gives the agent its output";
  // The card has a box for each file, so its text names only what would be lost.
  const losses = set.filter((change) => isLoss(change) && !rejected.has(change.path));
  const rest = (listed: readonly FileChange[]): string[] => [
    ...message,
    ...(isContained ? resultOf(rehearsal) : []),
    ...(listed.length > 0 ? [listingOf(listed).sentence] : []),
    ...(shown.length > 0 ? [`It ${set.length > 0 ? "asks because it " : ""}${shown.join(", ")}.`] : []),
    ...(isContained ? [`Approving ${approving} and does not run it again.`] : []),
    ...(rehearsal?.exitCode && request.detour ? ["To run it outside the sandbox, discard the preview."] : []),
    ...(saving ? [`Approve always saves ${fit(saving, 200)}.`] : []),
  ];
  const countdown = deadline ? [`${countdownOf(deadline)}.`] : [];
  const held = request.deadline && !deadline ? ["The countdown is stopped: it waits for your answer."] : [];
  const text = [
    ...asker,
    ...(deadline ? [`${dueTimeOf(deadline)}.`] : []),
    quoted === undefined ? `${what}.` : `${what}: “${quoted}”.`,
    ...rest(set),
  ].join(" ");
  const listingEnd = text.lastIndexOf(listing.sentence) + listing.sentence.length;
  return {
    text,
    namesAll: set.length === 0 || (listing.isWhole && listingEnd <= MAX_NOTIFICATION),
    lines: [
      ...asker,
      ...(quoted === undefined ? [what] : [`${what}:`, quoted]),
      ...rest(losses),
      ...countdown,
      ...held,
    ],
    partial: !policy?.hidesCode && (partial || actions.rest > 0),
  };
}

/** Names as many files as fit, in their order, and counts the others. */
function listingOf(files: readonly FileChange[]): { sentence: string; isWhole: boolean } {
  const actions: string[] = [];
  for (const change of files) {
    const action = fileAction(change, shownName);
    if (grouped([...actions, action]).join().length > MAX_FILE_NAMES) break;
    actions.push(action);
  }
  const others = files.slice(actions.length);
  const rest = others.length > 0 ? [`${actions.length > 0 ? "and also " : ""}changes ${countOf(others)}`] : [];
  return { sentence: `It ${[...grouped(actions), ...rest].join("; ")}.`, isWhole: others.length === 0 };
}

export function shownName(file: string): string {
  return oneLine(vscode.workspace.asRelativePath(file), 4096);
}

function resultOf({ printed, exitCode }: CommandResult): string[] {
  const line = visible(printed.slice(-2 * MAX_OUTPUT).trim()).replaceAll("\n", " ⏎ ");
  const end = line.length > MAX_OUTPUT ? `…${line.slice(1 - MAX_OUTPUT)}` : line;
  return [
    ...(exitCode ? [`It failed, with exit code ${exitCode}.`] : []),
    printed ? `Output: “${end}”.` : "No output.",
  ];
}

function sentence(text: string): Summary {
  return { text, lines: [text], partial: false, namesAll: true };
}

/** Of the reasons that one policy gives, only the first names it. */
function namingPoliciesOnce(reasons: readonly Reason[]): Reason[] {
  return reasons.map((reason) => {
    const first = reasons.find(({ because }) => because === reason.because)!;
    return reason.approvalPolicy && reason.action !== first.action ? { ...reason, routine: true } : reason;
  });
}
