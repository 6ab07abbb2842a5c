import path from "node:path";
import type { ChangeSet } from "../workspace/change-set";
import { oneLine } from "../base/text";
import type { Reason } from "../policy/verdict";
import type { ApprovalRequest, Offer } from "../gate/approver";
import type { Deadline } from "../gate/deadlines";

/** What needs consent, such as "edits .env (a secret file)". */
export function actionsOf(reasons: readonly Reason[], changes?: ChangeSet): string[] {
  const moved = new Set(changes?.files.map(({ movedFrom }) => movedFrom));
  const worded = reasons.map(({ action, because, routine, effect }) => {
    const isMove = effect.kind === "delete" && moved.has(path.normalize(effect.path.spelled));
    const what = isMove ? action.replace("deletes", "moves") : action;
    return routine ? what : `${what} (${because})`;
  });
  return [...new Set(worded)];
}

/** Whether it deletes a file, or writes over one. */
export function losesContent({ effect, action }: Reason): boolean {
  return effect.kind === "delete" || (effect.kind === "write" && !action.startsWith("creates"));
}

/** At most `max` of `actionsOf`, and how many are left out. Deleting and writing over a file are the last to go. */
export function gravestActions(
  reasons: readonly Reason[],
  max: number,
  changes?: ChangeSet,
): { shown: string[]; rest: number } {
  const all = actionsOf(reasons, changes);
  if (all.length <= max) return { shown: all, rest: 0 };
  const rank = (reason: Reason): number =>
    reason.effect.kind === "delete" ? 0 : losesContent(reason) ? 1 : reason.routine ? 3 : 2;
  const ranked = reasons.toSorted((a, b) => rank(a) - rank(b));
  return { shown: actionsOf(ranked, changes).slice(0, max), rest: all.length - max };
}

/** Such as "The subagent “find callers”" or "Claude Code". */
export function askerOf({ agent, isOutside }: Pick<ApprovalRequest, "agent" | "isOutside">): string {
  if (agent === undefined) return "The agent";
  return isOutside ? oneLine(agent, 40) : `The subagent “${oneLine(agent, 40)}”`;
}

export const DETOURS = { preview: "Preview", back: "Discard preview" } as const;

/** Where a request is about what a contained call did: what that printed. */
export function outputOf({ contained }: ApprovalRequest): string | undefined {
  return contained?.find((part) => part.type === "output")?.text;
}

/** Such as "edit(src/**) to .vscode/settings.json". */
export function savingOf({ grants }: Offer, shorten = (rule: string): string => rule): string {
  const destinations = [...new Set(grants.map(({ destination }) => destination))];
  const rulesFor = (place: string): string[] =>
    grants.filter(({ destination }) => destination === place).map(({ rule }) => shorten(rule));
  return destinations.map((place) => `${rulesFor(place).join(", ")} to ${place}`).join("; ");
}

/** Such as "It is approved by itself in 12 s". */
export function countdownOf({ at, choice }: Deadline): string {
  const left = Math.max(0, Math.ceil((at - Date.now()) / 1000));
  return `It is ${choice === "once" ? "approved" : "rejected"} by itself in ${left} s`;
}

/** For text that is not redrawn, such as "It is approved by itself at 14:05:30". */
export function dueTimeOf({ at, choice }: Deadline): string {
  return `It is ${choice === "once" ? "approved" : "rejected"} by itself at ${new Date(at).toLocaleTimeString()}`;
}

/** All that there is to know of a request, but for its changes. */
export function detailsOf(request: ApprovalRequest): string {
  const { call, verdict, always, changes, agent, policy } = request;
  const output = outputOf(request);
  const { command, ...others } = call.args;
  const isCommand = typeof command === "string";
  const args = isCommand ? others : call.args;
  return [
    `${call.tool}, ${verdict.risk} risk${agent === undefined ? "" : `. ${askerOf(request)} asks.`}`,
    ...(policy?.message ? [policy.message] : []),
    ...(isCommand ? [command] : []),
    ...(output === undefined ? [] : [`It ran in the sandbox, and printed:\n${output}`]),
    ...(changes || Object.keys(args).length === 0 ? [] : [JSON.stringify(args, null, 2)]),
    ["It asks because it", ...actionsOf(verdict.reasons)].join("\n  - "),
    always ? `Approve always saves ${savingOf(always)}.` : "Approve always is not offered for this call.",
  ].join("\n\n");
}
