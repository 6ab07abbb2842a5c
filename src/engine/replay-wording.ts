import { damageNote } from "../log/damage";
import { plural } from "../base/text";
import type { Replay } from "./replay";

/** Such as "Of 120 logged calls, 3 would be allowed instead of asking." */
export function replaySummary({ total, skipped, damaged, changed }: Replay): string {
  if (total === 0) return damaged > 0 ? damageNote(damaged) : "No call is logged yet.";
  const counts = new Map<string, number>();
  for (const change of changed) counts.set(changeOf(change), (counts.get(changeOf(change)) ?? 0) + 1);
  const parts = [...counts].map(([change, count]) => `${count.toLocaleString("en-US")} ${change}`);
  const rest = skipped > 0 ? ` ${plural(skipped, "call")} could not be replayed.` : "";
  const damage = damaged > 0 ? `${damageNote(damaged)} ` : "";
  return `${damage}Of ${plural(total, "logged call")}, ${parts.join(", ") || "none would change"}.${rest}`;
}

export function changeOf({ before, after }: Replay["changed"][number]): string {
  const would = { allow: "be allowed", contain: "be contained", ask: "ask", deny: "be denied" }[after];
  return `would ${would} instead of ${{ allow: "being allowed", contain: "being contained", ask: "asking", deny: "being denied" }[before]}`;
}
