import type { ApprovalRequest } from "../../gate/approver";
import { actionsOf, countdownOf, savingOf, subjectOf } from "../../gate/wording";
import { FAMILIES, isFamily } from "../../policy/families";
import { oneLine, plural } from "../../policy/text";

const MAX_SUBJECT = 240;
const MAX_ACTIONS = 3;

export interface Summary {
  readonly text: string;
  /** Something was left out, so the request's details must be shown too. */
  readonly partial: boolean;
}

function ruleInBrief(rule: string): string {
  if (isFamily(rule)) return `${rule} (${FAMILIES[rule]})`;
  return rule.startsWith("exact(") ? "this exact line" : rule;
}

/** A request in the 1,000 characters that a notification shows. */
export function summaryOf(
  { kind, agent, call, calls, verdict, always, changes, attachment, policy, deadline }: ApprovalRequest,
  rejected = 0,
): Summary {
  const who = agent === undefined ? "The agent" : `The subagent “${oneLine(agent, 40)}”`;
  if (kind === "plan")
    return {
      text: `${who} has a plan, which you can edit. Approve it, and auto-accept its changes or review each?`,
      partial: false,
    };
  if (kind === "question")
    return { text: `${who} ${oneLine(verdict.reasons[0]!.action, 300)}. Should it go on?`, partial: false };
  let partial = false;
  const fit = (text: string, max: number): string => {
    const line = oneLine(text, max);
    partial ||= line.endsWith("…") && line.length === max;
    return line;
  };
  const { command, cwd } = call.args;
  const subject =
    typeof command === "string" && typeof cwd === "string" ? `${command} (in ${cwd})` : subjectOf(call.args);
  const actions = actionsOf(verdict.reasons, changes);
  const shown = actions.slice(0, MAX_ACTIONS).map((action) => oneLine(action, 100));
  if (actions.length > MAX_ACTIONS) shown.push(`${actions.length - MAX_ACTIONS} more`);
  const saving = always && rejected === 0 && savingOf(always, ruleInBrief);
  const count = changes?.files.length ?? 0;
  const files = `${rejected > 0 ? `${count - rejected} of ` : ""}${plural(count, "file")}`;
  const sentences = [
    ...(agent === undefined ? [] : [`${who} asks.`]),
    ...(deadline && deadline.at > Date.now() ? [`${countdownOf(deadline)}.`] : []),
    // A policy offers no "always", which leaves room for its message.
    ...(policy?.message ? [`${policy.name.slice(0, 40)}: ${fit(policy.message, 200)}`] : []),
    `${count > 1 ? files : fit([...new Set(calls.map(({ tool }) => tool))].join(", "), 60)}, ${verdict.risk} risk${changes || attachment || policy?.hidesCode ? "." : `: “${fit(subject, MAX_SUBJECT)}”.`}`,
    `It ${shown.join(", ")}.`,
    ...(saving ? [`Approve always saves ${fit(saving, 240)}.`] : []),
  ];
  return { text: sentences.join(" "), partial: !policy?.hidesCode && (partial || actions.length > MAX_ACTIONS) };
}
