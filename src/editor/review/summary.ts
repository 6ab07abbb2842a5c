import type { ApprovalRequest } from "../../gate/approver";
import { actionsOf, savingOf, subjectOf } from "../../gate/wording";
import { FAMILIES, isFamily } from "../../policy/families";
import { oneLine } from "../../policy/text";

const MAX_SUBJECT = 300;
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
export function summaryOf({ call, verdict, always, changes }: ApprovalRequest): Summary {
  let partial = false;
  const fit = (text: string, max: number): string => {
    const line = oneLine(text, max);
    partial ||= line.endsWith("…") && line.length === max;
    return line;
  };
  const { command, cwd } = call.args;
  const subject =
    typeof command === "string" && typeof cwd === "string" ? `${command} (in ${cwd})` : subjectOf(call.args);
  const actions = actionsOf(verdict.reasons);
  const shown = actions.slice(0, MAX_ACTIONS).map((action) => oneLine(action, 100));
  if (actions.length > MAX_ACTIONS) shown.push(`${actions.length - MAX_ACTIONS} more`);
  const saving = always && savingOf(always, ruleInBrief);
  const sentences = [
    `${fit(call.tool, 60)}, ${verdict.risk} risk${changes ? "." : `: “${fit(subject, MAX_SUBJECT)}”.`}`,
    `It ${shown.join(", ")}.`,
    ...(saving ? [`Approve always saves ${fit(saving, 240)}.`] : []),
  ];
  return { text: sentences.join(" "), partial: partial || actions.length > MAX_ACTIONS };
}
