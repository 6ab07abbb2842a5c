import type { Reason } from "../policy/verdict";
import type { ApprovalRequest, Offer } from "./approver";

/** The arguments that say what a call is about, best first. */
const SUBJECTS = ["command", "pattern", "path", "url"];

/** The command, path or address of a call; else all its arguments. Untrusted text, of any length. */
export function subjectOf(input: unknown): string {
  const args = (input ?? {}) as Record<string, unknown>;
  if (typeof args.src === "string" && typeof args.dst === "string") return `${args.src} → ${args.dst}`;
  return SUBJECTS.map((name) => args[name]).find((value) => typeof value === "string") ?? JSON.stringify(args);
}

/** What needs consent, such as "edits .env (a secret file)". */
export function actionsOf(reasons: readonly Reason[]): string[] {
  return [...new Set(reasons.map(({ action, because, routine }) => (routine ? action : `${action} (${because})`)))];
}

/** Such as "edit(src/**) to .vscode/settings.json". */
export function savingOf({ grants }: Offer, shorten = (rule: string): string => rule): string {
  const destinations = [...new Set(grants.map(({ destination }) => destination))];
  const rulesFor = (place: string): string[] =>
    grants.filter(({ destination }) => destination === place).map(({ rule }) => shorten(rule));
  return destinations.map((place) => `${rulesFor(place).join(", ")} to ${place}`).join("; ");
}

/** All that there is to know of a request, but for its changes. */
export function detailsOf({ call, verdict, always, changes }: ApprovalRequest): string {
  const { command, ...others } = call.args;
  const isCommand = typeof command === "string";
  const args = isCommand ? others : call.args;
  return [
    `${call.tool}, ${verdict.risk} risk`,
    ...(isCommand ? [command] : []),
    ...(changes || Object.keys(args).length === 0 ? [] : [JSON.stringify(args, null, 2)]),
    ["It asks because it", ...actionsOf(verdict.reasons)].join("\n  - "),
    always ? `Approve always saves ${savingOf(always)}.` : "Approve always is not offered for this call.",
  ].join("\n\n");
}
