import { messageOf } from "../base/errors";
import { explain, type Reason, type Verdict } from "../policy/verdict";
import type { Answer } from "./approver";
import { grouped } from "../present/phrases";
import type { Outcome } from "./tool";
import { gravestActions } from "../present/wording";

const MAX_REASONS = 5;

export const CANCELLED: Outcome = { status: "cancelled", text: "The run was stopped." };

export const STALE: Outcome = {
  status: "failed",
  why: "its files changed while the window was closed",
  text: "A file changed after this change was proposed, so nothing was written. Read it again first.",
};

export function failed(error: unknown, run: { signal: AbortSignal; dryRun?: boolean }, why?: string): Outcome {
  if (run.signal.aborted) return CANCELLED;
  // An approval that nobody could give a subagent, or a redirect, ends the run like any other.
  const { needs } = (error ?? {}) as Pick<Outcome, "needs">;
  return { status: "failed", why, text: messageOf(error), ...(needs && !run.dryRun && { needs, endsRun: true }) };
}

export function denied({ reasons }: Verdict): Outcome {
  const why = [...new Set(reasons.map(explain))].slice(0, MAX_REASONS).join("; ");
  return { status: "denied", why, text: `Denied: the call ${why}. Do not try to get around this.` };
}

export function rejected({ feedback, by }: { feedback?: string; by?: string }): Outcome {
  const who = by === undefined ? "The user rejected this call" : `This call was rejected by ${by}`;
  const said = feedback ? `They said: ${feedback}` : "Do not repeat it; take another way, or ask what they want.";
  const why = by === undefined ? feedback : `by ${by}${feedback ? `: ${feedback}` : ""}`;
  return { status: "rejected", why, text: `${who}, and nothing was done. ${said}` };
}

export function unattended(verdict: Verdict, fault?: string): Outcome {
  const why = `it ${inBrief(verdict)}`;
  const remedy =
    verdict.always.length > 0 ? `Allow it with ${verdict.always.join(", ")}.` : "No allow rule can cover it.";
  return {
    status: "denied",
    why,
    needs: verdict.always,
    endsRun: true,
    text: `A call needs approval, and nobody is there to give it: ${why}. ${remedy}${fault ? ` ${fault}` : ""}`,
  };
}

export function notRunInDryRun(verdict: Verdict): Outcome {
  const asks = verdict.decision === "ask";
  return {
    status: "cancelled",
    why: asks ? `would ask, as it ${inBrief(verdict)}` : `would run: ${whyAllowed(verdict)}`,
    needs: asks ? verdict.always : undefined,
    text: "This is a dry run, so the call was not carried out. Go on as if it had succeeded.",
  };
}

export function isSecretInSearch({ effect, secret }: Reason): boolean {
  return secret === true && effect.kind === "read" && effect.swept === true;
}

/** Spares the user a prompt that they could only answer once. */
export function useGrepTool(verdict: Verdict): Outcome {
  const { why } = denied({ ...verdict, reasons: verdict.reasons.filter(isSecretInSearch) });
  const advice = "Use the grep tool, which skips secret files, or name the files that you need.";
  return { status: "denied", why, text: `Not run: through a folder or a glob, the command ${why}. ${advice}` };
}

/** The rules that allowed a call, or else the reason that says most. */
export function whyAllowed({ reasons }: Verdict): string {
  const telling = reasons.filter(({ rule }) => rule !== undefined);
  if (telling.length === 0)
    telling.push(
      reasons.find(({ effect }) => effect.kind === "write") ??
        reasons.find(({ effect }) => effect.kind !== "run") ??
        reasons[0]!,
    );
  return [...new Set(telling.map(({ because }) => because))].slice(0, MAX_REASONS).join("; ");
}

export function whyApproved(verdict: Verdict, { by = "you" }: Answer): string {
  return `${by} approved that it ${inBrief(verdict)}`;
}

function inBrief({ reasons }: Verdict): string {
  const { shown, rest } = gravestActions(reasons, MAX_REASONS);
  return grouped(shown).join(", ") + (rest > 0 ? `, and ${rest} more` : "");
}
