import { explain, type Reason, type Verdict } from "../policy/verdict";
import type { Outcome } from "./tool";
import { actionsOf } from "./wording";

const MAX_REASONS = 5;

export const CANCELLED: Outcome = { status: "cancelled", text: "The run was stopped." };

export const STALE: Outcome = {
  status: "failed",
  why: "its files changed while the window was closed",
  text: "A file changed after this change was proposed, so nothing was written. Read it again first.",
};

export function denied({ reasons }: Verdict): Outcome {
  const why = [...new Set(reasons.map(explain))].slice(0, MAX_REASONS).join("; ");
  return { status: "denied", why, text: `Denied: the call ${why}. Do not try to get around this.` };
}

export function rejected(feedback: string | undefined): Outcome {
  const said = feedback ? `They said: ${feedback}` : "Do not repeat it; take another way, or ask what they want.";
  return { status: "rejected", why: feedback, text: `The user rejected this call, and nothing was done. ${said}` };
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

export function whyApproved({ reasons }: Verdict): string {
  return `you approved that it ${actionsOf(reasons).slice(0, MAX_REASONS).join(", ")}`;
}
