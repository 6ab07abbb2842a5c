import { isFile, onlyLooks, type Effect } from "../policy/effects";
import { exceeds } from "../policy/risk";
import type { Reason, Verdict } from "../policy/verdict";

/** One verdict for calls that stand or fall together. */
export function combined(verdicts: readonly Verdict[]): Verdict {
  if (verdicts.length === 1) return verdicts[0]!;
  const decision =
    (["deny", "ask", "contain"] as const).find((each) => verdicts.some((verdict) => verdict.decision === each)) ??
    "allow";
  const deciding = verdicts.filter((verdict) => verdict.decision === decision);
  const offered = deciding.every(({ grants }) => grants.length > 0) ? deciding.flatMap(({ grants }) => grants) : [];
  const grants = [...new Map(offered.map((grant) => [`${grant.root}\n${grant.rule}`, grant])).values()];
  const staysInDraft = verdicts.every(({ inDraft, containable }) => inDraft && containable);
  return {
    ...(staysInDraft && { containable: true, asksLater: deciding.every(({ asksLater }) => asksLater) || undefined }),
    decision,
    risk: verdicts.map(({ risk }) => risk).reduce((highest, risk) => (exceeds(risk, highest) ? risk : highest)),
    effects: verdicts.flatMap(({ effects }) => effects),
    reasons: deciding.flatMap(({ reasons }) => reasons),
    always: grants.map(({ rule }) => rule),
    grants,
    isUncontained: verdicts.some(({ isUncontained }) => isUncontained) || undefined,
    inDraft: verdicts.every(({ inDraft }) => inDraft) || undefined,
  };
}

/** For a request that is about the run itself, and that no rule can answer. */
export function asking(action: string): Verdict {
  const effect = { kind: "opaque", why: action } as const;
  const reason = { decision: "ask", action, because: "only a person decides this", routine: true, effect } as const;
  return { decision: "ask", risk: "low", effects: [effect], reasons: [reason], always: [], grants: [] };
}

/** An objection, such as a guardrail's, can only make a verdict stricter, and no grant answers it. */
export function tightened(
  verdict: Verdict,
  objection: string,
  decision: "ask" | "deny",
  action = "may break a guardrail",
): Verdict {
  if (verdict.decision === "deny") return verdict;
  const effect = { kind: "opaque", why: action } as const;
  const reason = { decision, action, because: objection, needsPerson: true, effect };
  const reasons = [reason, ...(verdict.decision === decision ? verdict.reasons : [])];
  return { ...verdict, decision, reasons, always: [], grants: [] };
}

/** Has a person see a change that rules would let through. No grant or countdown answers in their place. */
export function insisted(verdict: Verdict, decision: "ask" | "deny", mayBeModel = false): Verdict {
  if (verdict.decision === "deny") return verdict;
  const given = verdict.effects.some(isFile) ? verdict.reasons : asking("changed no file").reasons;
  const reasons = given.map((reason) => ({
    ...reason,
    ...(reason.decision === "allow" && { because: "only a person decides this", routine: true, rule: undefined }),
    decision,
    needsPerson: !mayBeModel || reason.needsPerson,
    approvalPolicy: reason.approvalPolicy && { ...reason.approvalPolicy, auto_approve_after: undefined },
  }));
  return { ...verdict, decision, reasons, always: [], grants: [] };
}

/** For a command that starts in the sandbox, and asks once it really uses the host. */
export function deferred(verdict: Verdict): Verdict {
  const because = "it runs in the sandbox";
  const reasons = verdict.reasons.map(
    ({ action, effect }) => ({ decision: "contain", action, because, effect }) as const,
  );
  return { ...verdict, decision: "contain", reasons, always: [], grants: [] };
}

/** A request to a host can carry something away, so it is not a mere read. */
export function onlyReads(effect: Effect): boolean {
  return onlyLooks(effect) && effect.kind !== "fetch";
}

export function sameFiles(one: Verdict, other: Verdict): boolean {
  const files = ({ effects }: Verdict): string => JSON.stringify(effects.filter(isFile).map(({ path }) => path.real));
  return files(one) === files(other);
}

/** What no person saw is approved only on the grounds that it then had: a restriction that came since asks again. */
export function asksNoMore(now: Verdict, approved: Verdict, isUnseen = false): boolean {
  // A log may be created, and a build folder may grow, while a request waits.
  const keyOf = ({ effect, action, because, approvalPolicy }: Reason): string =>
    (isFile(effect) ? `${effect.kind} ${effect.path.real}` : action) +
    (isUnseen ? `\n${because}\n${approvalPolicy?.auto_approve_after}` : "");
  const seen = new Set(approved.reasons.map(keyOf));
  return now.reasons.every((reason) => seen.has(keyOf(reason)));
}
