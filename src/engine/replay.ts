import { setImmediate } from "node:timers/promises";
import { orUndefined } from "../base/errors";
import { groupBy } from "../base/records";
import { createChecker, type Checker } from "../check/checker";
import { JUDGES_RESULTS } from "../check/tool-effects";
import { checkerOptions } from "../config/checker-options";
import type { ConfigEntry } from "../config/entries";
import { displayOf } from "../gate/tool-display";
import { damageNote, DecisionLog, type LogEntry } from "../log";
import type { Analysis } from "../policy/analysis";
import type { Mode } from "../policy/modes";
import { parseRule, type RuleList } from "../policy/rule";
import type { Decision } from "../policy/verdict";
import type { LiveConfig } from "../config/live-config";
import { plural } from "../base/text";

/** Calls between two turns of the event loop, which the editor shares with other extensions. */
const SLICE = 2000;

export interface RuleChange {
  readonly add?: { readonly list: RuleList; readonly rule: string; readonly root?: string };
  /** Of the policy's entries. With `add`, this is an edit. */
  readonly remove?: ConfigEntry;
}

export interface Replay {
  readonly total: number;
  /** Calls that the log holds too little of to decide again. */
  readonly skipped: number;
  /** Lines of the log that could not be read. */
  readonly damaged: number;
  /** Newest first. */
  readonly changed: readonly { readonly entry: LogEntry; readonly before: Decision; readonly after: Decision }[];
}

/**
 * Decides each logged call twice, in the mode that it had: by today's rules, and by those rules with the change. It
 * looks at no file that a call named. Throws where the rule, or the configuration, cannot be read.
 */
export async function replay(
  { config, storeFolder }: { readonly config: LiveConfig; readonly storeFolder: string },
  { add, remove }: RuleChange,
): Promise<Replay> {
  if (add) parseRule(add.rule);
  config.refreshOrThrow();
  const checkersOf = (entries: readonly ConfigEntry[]): ((mode: Mode) => Checker) => {
    const made: Partial<Record<Mode, Checker>> = {};
    return (mode) =>
      (made[mode] ??= createChecker({ ...checkerOptions(config, mode, entries), mode, changedScripts: [] }));
  };
  const kept = config.entries.filter(
    ({ setting, value, source }) => setting !== remove?.setting || value !== remove.value || source !== remove.source,
  );
  if (add) {
    const { list, rule, root } = add;
    kept.push({ setting: list, value: rule, parsed: rule, root, source: "the new rule", origin: "user" });
  }
  const [today, tried] = [checkersOf(config.entries), checkersOf(kept)];
  const changed: Replay["changed"][number][] = [];
  let [total, skipped, damaged] = [0, 0, 0];
  for (const entry of new DecisionLog(storeFolder).newestFirst({}, () => damaged++)) {
    if (++total % SLICE === 0) await setImmediate();
    const decisions = decideBy([today, tried], entry);
    if (!decisions) skipped++;
    else if (decisions[0] !== decisions[1]) changed.push({ entry, before: decisions[0]!, after: decisions[1]! });
  }
  return { total, skipped, damaged, changed };
}

function decideBy(checkers: readonly ((mode: Mode) => Checker)[], entry: LogEntry): Decision[] | undefined {
  const { subject, line = subject, effects, partial } = entry;
  // A hook's call and a draft's result are logged in Draft mode too, though they were decided as in Default.
  const mode = entry.mode === "draft" && entry.decision !== "contain" ? "default" : entry.mode;
  const tool = entry.contained ? JUDGES_RESULTS : entry.tool;
  // A call that could not be judged is denied whatever the rules say.
  if (partial || entry.reasons[0]?.action === "cannot be judged") return undefined;
  return orUndefined(() => {
    const folder = effects.find((effect) => effect.kind === "run")?.folder;
    // A tool may act as a command too.
    const isCommand = displayOf(tool).kind === "command" || folder !== undefined;
    const analysis: Analysis = isCommand ? { tool, effects, line, command: subject, folder } : { tool, effects };
    return checkers.map((checkerIn) => checkerIn(mode).decide(analysis).decision);
  });
}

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

/** What became of these calls at the time, such as "5 were approved, 1 was rejected". */
export function resultsOf(entries: readonly Pick<LogEntry, "result">[]): string {
  if (entries.length === 1) return `it was ${entries[0]!.result}`;
  return [...groupBy(entries, ({ result }) => result)]
    .map(([result, { length }]) => `${length.toLocaleString("en-US")} ${length === 1 ? "was" : "were"} ${result}`)
    .join(", ");
}

export function changeOf({ before, after }: Replay["changed"][number]): string {
  const would = { allow: "be allowed", contain: "be contained", ask: "ask", deny: "be denied" }[after];
  return `would ${would} instead of ${{ allow: "being allowed", contain: "being contained", ask: "asking", deny: "being denied" }[before]}`;
}
