import type { Verdict } from "../policy/verdict";

/** What happens to a request that nobody answers, and when: milliseconds since 1970. */
export interface Deadline {
  readonly at: number;
  readonly choice: "once" | "reject";
  readonly seconds: number;
}

/** A countdown needs every reason to come from a policy that has one. The earlier deadline holds, and on a tie the timeout. */
export function deadlineFor({ reasons }: Verdict, timeout: number, mayApprove = true): Deadline | undefined {
  const countdown = reasons.reduce(
    (longest, { approvalPolicy }) => Math.max(longest, approvalPolicy?.auto_approve_after ?? Infinity),
    mayApprove ? 0 : Infinity,
  );
  const seconds = Math.min(countdown, timeout || Infinity);
  if (seconds === Infinity) return undefined;
  return { at: Date.now() + seconds * 1000, choice: timeout && timeout <= countdown ? "reject" : "once", seconds };
}
