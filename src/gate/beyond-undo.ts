import { relative } from "node:path";
import { someOf } from "../base/text";
import { isBelow } from "../base/files";
import type { Uncovered } from "../workspace/journal";
import type { Reason, Verdict } from "../policy/verdict";

const MAX_NAMED = 5;

/** Sees to it that a run's person hears, before a command runs, of what undo could not take back. */
export class BeyondUndo {
  private readonly told = new Set<string>();
  private readonly accepted = new Set<string>();

  constructor(
    private readonly root: string,
    private readonly notify: (text: string) => void,
  ) {}

  /**
   * What a command names is asked about each time. What unknown code merely might change is asked about once in a run,
   * and only where someone can answer. The rest is told.
   */
  sort(found: readonly Uncovered[], asks: "never" | "named" | "all"): Uncovered[] {
    const uncovered = found.map((each) =>
      isBelow(each.path, this.root) ? { ...each, path: relative(this.root, each.path) } : each,
    );
    const isAsked = ({ path, isNamed, isReplaceable }: Uncovered): boolean =>
      isNamed ? asks !== "never" : asks === "all" && !isReplaceable && !this.accepted.has(path);
    const untold = uncovered.filter((each) => !isAsked(each) && (each.isNamed || !this.told.has(each.path)));
    for (const { path } of untold) this.told.add(path);
    if (untold.length > 0) this.notify(`Undo keeps no copy of ${listOf(untold)}.`);
    return uncovered.filter(isAsked);
  }

  accept(uncovered: readonly Uncovered[]): void {
    for (const { path } of uncovered) for (const known of [this.accepted, this.told]) known.add(path);
  }
}

/** No rule answers this reason, since no rule was written with it in mind. */
export function withUncovered(verdict: Verdict, uncovered: readonly Uncovered[], decision: "ask" | "deny"): Verdict {
  if (uncovered.length === 0 || verdict.decision === "deny" || verdict.decision === "contain") return verdict;
  const isNamed = uncovered.some((each) => each.isNamed);
  const action = `${isNamed ? "changes" : "could change"} what undo cannot bring back`;
  const reason: Reason = {
    decision,
    action: `${action}: ${listOf(uncovered)}`,
    because: "no copy can be kept",
    routine: true,
    isBeyondUndo: true,
    needsPerson: isNamed,
    effect: { kind: "opaque", why: action },
  };
  if (verdict.decision !== decision) return { ...verdict, decision, reasons: [reason], always: [], grants: [] };
  return { ...verdict, reasons: [reason, ...verdict.reasons] };
}

function listOf(uncovered: readonly Uncovered[]): string {
  const sorted = uncovered.toSorted((a, b) => Number(b.isNamed) - Number(a.isNamed) || a.path.localeCompare(b.path));
  return someOf(
    sorted.map(({ path, why }) => `${path} (${why})`),
    MAX_NAMED,
  );
}
