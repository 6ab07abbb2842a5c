import * as vscode from "vscode";
import { withShortFolder } from "../../approvers/short-folder";
import { grouped, rehearsalOf, type CommandResult } from "../../gate/phrases";
import type { ApprovalRequest } from "../../gate/approver";
import type { Deadline } from "../../gate/deadlines";
import { actionsOf, askerOf, countdownOf, dueTimeOf, savingOf, subjectOf } from "../../gate/wording";
import { FAMILIES, isFamily } from "../../policy/families";
import { oneLine, plural, visible } from "../../policy/text";
import type { Reason } from "../../policy/verdict";

const MAX_SUBJECT = 240;
export const MAX_OUTPUT = 140;
const MAX_ACTIONS = 3;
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
}

function ruleInBrief(rule: string): string {
  if (isFamily(rule)) return `${rule} (${FAMILIES[rule]})`;
  return rule.startsWith("exact(") ? "this exact line" : rule;
}

/** A request in the 1,000 characters that a notification shows. `deadline` is given while it counts down. */
export function summaryOf(request: ApprovalRequest, rejected = 0, deadline?: Deadline): Summary {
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
  const actions = actionsOf(namingPoliciesOnce(verdict.reasons), changes);
  const shown = grouped(actions.slice(0, MAX_ACTIONS).map((action) => oneLine(action, 100)));
  if (actions.length > MAX_ACTIONS) shown.push(`and ${actions.length - MAX_ACTIONS} more`);
  const saving = always && rejected === 0 && savingOf(always, ruleInBrief);
  const count = changes?.files.length ?? 0;
  const files = `${rejected > 0 ? `${count - rejected} of ` : ""}${plural(count, "file")}`;
  const rehearsal = rehearsalOf(request);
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
  const rest = [
    ...message,
    ...(isContained ? resultOf(rehearsal) : []),
    `It ${shown.join(", ")}.`,
    ...(isContained ? [`Approving ${approving} and does not run it again.`] : []),
    ...(rehearsal?.exitCode && request.detour ? ["To run it outside the sandbox, discard the preview."] : []),
    ...(saving ? [`Approve always saves ${fit(saving, 200)}.`] : []),
  ];
  const countdown = deadline ? [`${countdownOf(deadline)}.`] : [];
  const held = request.deadline && !deadline ? ["The countdown is stopped: it waits for your answer."] : [];
  return {
    text: [
      ...asker,
      ...(deadline ? [`${dueTimeOf(deadline)}.`] : []),
      quoted === undefined ? `${what}.` : `${what}: “${quoted}”.`,
      ...rest,
    ].join(" "),
    lines: [...asker, ...(quoted === undefined ? [what] : [`${what}:`, quoted]), ...rest, ...countdown, ...held],
    partial: !policy?.hidesCode && (partial || actions.length > MAX_ACTIONS),
  };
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
  return { text, lines: [text], partial: false };
}

/** Of the reasons that one policy gives, only the first names it. */
function namingPoliciesOnce(reasons: readonly Reason[]): Reason[] {
  return reasons.map((reason) => {
    const first = reasons.find(({ because }) => because === reason.because)!;
    return reason.approvalPolicy && reason.action !== first.action ? { ...reason, routine: true } : reason;
  });
}
