import { explain } from "../policy/verdict";
import type { ReviewerEdits } from "../workspace/change-set";
import type { Proposal } from "../workspace/proposal";
import { failureSummary } from "../workspace/staleness";
import type { Admitted } from "./action";
import { modeOf } from "./context";
import { Decision, type DecisionOptions, type GateState } from "./decision";
import { failed, forAll, outcomeOf, textContent, type Basis, type Outcome, type Outcomes } from "./outcome";

/** Has changes decided, and writes them, whether file tools or a contained command made them. Gives nothing after a detour. */
export async function applyEdits(
  gate: GateState,
  calls: readonly Admitted[],
  proposal: Proposal,
  options: DecisionOptions = {},
): Promise<Outcomes | undefined> {
  const { approver, policy, workspace, signal } = gate;
  const changes = proposal.changes.files.length > 0 || !options.contained ? proposal.changes : undefined;
  const decision = new Decision(gate, calls, { ...options, changes, base: proposal.base });
  const tellUnwritten = (why: string | undefined): void => void (why && decision.isExpected && approver.warn?.(why));
  let used: ReviewerEdits | undefined;
  try {
    const clearance = await decision.reach();
    if (clearance === "detour") return undefined;
    if (typeof clearance === "object") {
      tellUnwritten(whyUnwritten(clearance.refusals[0]!.basis));
      return new Map(calls.map(({ id }, at) => [id, clearance.refusals[at]!]));
    }
    const { edits } = decision;
    const checker = policy.checkerIn(modeOf(gate));
    const review = { edits, isHidden: (path: string) => checker.isHidden(path), beforeWriting: () => decision.begin() };
    const results = await workspace!.apply(proposal, review).catch((error: unknown) => {
      decision.abandon(error);
      throw error;
    });
    used = edits;
    // The editor knows nothing of a draft's files.
    for (const { path } of decision.verdict.inDraft ? [] : proposal.changes.files)
      if (edits.get(path) !== null) gate.written.push(path);
    const outcomeFor = (id: string): Outcome => {
      const { text, rejected } = results.get(id)!;
      return rejected ? { status: "rejected", content: textContent(text) } : outcomeOf(text, decision.basisOf(id));
    };
    return new Map(calls.map(({ id }) => [id, outcomeFor(id)]));
  } catch (error) {
    tellUnwritten(signal.aborted ? "The run was stopped." : failureSummary(error));
    return forAll(calls, failed(error, gate));
  } finally {
    approver.concluded?.(decision.ids, used);
  }
}

/** Nothing where the person here rejected it themselves. */
function whyUnwritten(basis: Basis | undefined): string | undefined {
  if (basis?.kind === "unanswered") return "Nobody could approve the change.";
  if (basis?.kind === "denied") return `The change is now denied: it ${explain(basis.reasons[0]!)}.`;
  return basis?.kind === "rejected" && basis.by !== undefined ? `The change was rejected by ${basis.by}.` : undefined;
}
