import { basename } from "node:path";
import type { ReviewerEdits } from "../workspace/change-set";
import { DraftConflict } from "../workspace/draft/merge-plan";
import { followHeads } from "../workspace/draft/moved-heads";
import { failureSummary } from "../workspace/staleness";
import { Decision, withVerdict, type GateState } from "./decision";
import { failed, outcomeOf, textContent, type Outcome } from "./outcome";

import { adoptEdits, applyDraft } from "./apply-draft";
import { APPLY_DRAFT, type ReadyDraft, reportOn } from "./read-draft";

export const DISCARDED = "The user discarded your draft. The workspace has none of its changes.";

/** What came of one review. */
export interface DraftReview {
  readonly outcome: Outcome;
  /** `revise`: the reviewer wants another round. `resolve`: it was brought up to date. `conflict`: ask again. */
  readonly next: "applied" | "waiting" | "discarded" | "revise" | "resolve" | "conflict";
  /** What the agent should know of it. */
  readonly news: readonly string[];
  /** Where its commits went, and what stayed behind unasked, for the person. */
  readonly landed?: readonly string[];
  readonly conflicts?: readonly string[];
}

/** Has a draft reviewed once, and applies it if that is the answer. Without `mayResolve`, a conflict leaves it waiting. */
export async function reviewDraft(
  gate: GateState,
  id: string,
  ready: ReadyDraft,
  mayResolve: boolean,
): Promise<DraftReview> {
  const { draft, proposal } = ready;
  const report = await reportOn(ready, gate.workspace!.roots[0]!);
  const calls = [
    withVerdict(gate, { id, call: { tool: APPLY_DRAFT, args: { id: report.id }, changed: proposal.changed } }),
  ];
  const decision = new Decision(gate, calls, { changes: proposal.changes, draft: report, isAlwaysAsked: true });
  let used: ReviewerEdits | undefined;
  /** Unless it is applied, what the reviewer typed goes into the draft. */
  const keep = async (isRound: boolean): Promise<string[]> => {
    const news = await adoptEdits(gate, ready, decision.edits, isRound);
    used = decision.edits;
    return news;
  };
  try {
    const clearance = await decision.reach().catch(async (error: unknown) => {
      await keep(false).catch(() => undefined);
      throw error;
    });
    if (typeof clearance === "object") {
      const { answer } = decision;
      const refusal = answer?.choice === "reject" && !answer.isFault ? answer : undefined;
      const [next, told] = refusal?.discard
        ? (["discarded", DISCARDED] as const)
        : refusal?.feedback
          ? ([
              "revise",
              `Your draft was reviewed by ${refusal.by ?? "the user"}, and is not applied yet. They said:\n${refusal.feedback}`,
            ] as const)
          : (["waiting", undefined] as const);
      const edited = next === "discarded" ? [] : await keep(next === "revise");
      if (next === "discarded") await gate.workspace!.closeDraft(false);
      const { status, basis } = clearance.refusals[0]!;
      const outcome =
        status === "denied" && basis?.kind === "denied" ? { status, basis, content: [] } : unapplied(next, refusal?.by);
      return { outcome, next, news: [...(told ? [told] : []), ...edited] };
    }
    const isTicked = (file: string): boolean => decision.edits.get(file) !== null;
    // With a conflict, the answer was Bring Up to Date, which is no consent to write.
    if (decision.answer && report.conflicts.some(isTicked) && !(await proposal.conflicts()).some(isTicked)) {
      const text = "The conflict is gone, so the draft is offered again.";
      decision.abandon(new Error(text));
      return {
        outcome: { status: "cancelled", content: textContent(text) },
        next: "conflict",
        news: await keep(false),
      };
    }
    try {
      const lines = await applyDraft(gate, id, ready, decision);
      const text = lines.filter(Boolean).join("\n");
      used = decision.edits;
      const behind = proposal.changes.files.flatMap(({ path, isOptional }) =>
        isOptional && decision.edits.get(path) === null ? path : [],
      );
      const stayed =
        behind.length > 0
          ? [`Git-ignored output was not brought along, and is only in the sandbox: ${behind.join(", ")}`]
          : [];
      const news = [
        `Your draft was applied, and its project files are now those of the workspace.\n${text}`,
        ...stayed,
      ];
      const landed = [...lines.slice(1), ...(decision.answer ? [] : stayed)];
      return { outcome: outcomeOf(text, decision.basisOf(id)), next: "applied", news, landed };
    } catch (error) {
      decision.abandon(error);
      const edited = await keep(false);
      const cause = (error as Error).cause;
      if (!(cause instanceof DraftConflict)) throw error;
      const outcome = {
        status: "failed",
        content: textContent(cause.summary),
        basis: { kind: "draft", next: "conflict" },
      } as const;
      const wasShown = decision.answer === undefined || cause.paths.every((file) => report.conflicts.includes(file));
      if (!wasShown || !mayResolve)
        return { outcome, next: mayResolve ? "conflict" : "waiting", news: edited, conflicts: cause.paths };
      const conflicts = await draft.update();
      edited.unshift(...(await followHeads(draft.stored, draft.mounted, gate.signal)));
      // Nothing in the saved files conflicts, so the cause is text that an editor has not saved.
      if (conflicts.length === 0) {
        gate.approver.warn?.(
          `Save ${cause.paths.map((file) => basename(file)).join(", ")} first: the draft conflicts with unsaved changes.`,
        );
        return {
          outcome,
          next: decision.answer?.by || !decision.answer ? "waiting" : "conflict",
          news: edited,
          conflicts: cause.paths,
        };
      }
      return {
        outcome: unapplied("resolve", decision.answer?.by),
        next: "resolve",
        news: [resolving(conflicts), ...edited],
      };
    }
  } catch (error) {
    if (!gate.signal.aborted) gate.approver.warn?.(`The draft still waits. ${failureSummary(error)}`);
    return { outcome: gate.signal.aborted ? unapplied("waiting") : failed(error, gate), next: "waiting", news: [] };
  } finally {
    gate.approver.concluded?.([id], used);
  }
}

function unapplied(next: "waiting" | "discarded" | "revise" | "resolve", by?: string): Outcome {
  return { status: next === "discarded" ? "rejected" : "cancelled", content: [], basis: { kind: "draft", next, by } };
}

function resolving(conflicts: readonly string[]): string {
  return (
    "The user changed the workspace while you worked, so your draft was brought up to date. Resolve the conflicts in " +
    `these files, keep what both sides meant, and check your work again:\n${conflicts.join("\n")}\n` +
    "Text has markers from <<<<<<< draft to >>>>>>> workspace. A file without markers is as you had it: the user " +
    "deleted it, or changed it in a way that cannot be merged. Say so in your answer: it is left out unless they tick it."
  );
}
