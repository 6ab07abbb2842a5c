import { orUndefined } from "../base/errors";
import { groupBy } from "../base/records";
import { oneLine } from "../base/text";
import type { Offer } from "../gate/approver";
import { meaningOf } from "../policy/rule-meaning";

/** Completes "Approve always allows …". A rule that a mask has broken stands for itself. */
export function allowanceOf({ grants }: Pick<Offer, "grants">): string {
  const meanings = grants.map(({ rule }) => orUndefined(() => meaningOf(rule)) ?? rule);
  return [...new Set(meanings)].join("; ");
}

/** Such as "edit(src/**) to .vscode/settings.json". */
export function savingOf({ grants }: Offer, shorten = (rule: string): string => rule): string {
  return [...groupBy(grants, ({ destination }) => destination)]
    .map(([place, own]) => `${own.map(({ rule }) => shorten(rule)).join(", ")} to ${place}`)
    .join("; ");
}

export function ruleInBrief(rule: string): string {
  return rule.startsWith("exact(") ? "this exact line" : oneLine(rule, 300);
}

/** What the answer allows from then on, and where that is kept. `saving` names the rules too. */
export function alwaysText(offer: Offer, saving?: string, allowance = allowanceOf(offer)): string {
  const places = [...new Set(offer.grants.map(({ destination }) => destination))].join(" and ");
  return `Approve always allows ${allowance}, and saves ${saving ?? `that in ${places}`}.`;
}
