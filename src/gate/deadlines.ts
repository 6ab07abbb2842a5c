import type { Verdict } from "../policy/verdict";

/** What happens to a request that nobody answers, and when: milliseconds since 1970. */
export interface Deadline {
  readonly at: number;
  readonly choice: "once" | "reject";
  readonly seconds: number;
}

/** The gate's clock for one request. */
export interface Clock {
  /** Someone is there to answer, or cannot see the request yet: no deadline settles it. */
  hold(): void;
  /** Whether it was ever held, or its proposal is edited. */
  wasHeld(): boolean;
  /** Gives the gate's own deadline, if there is one, its whole time anew. */
  restart(): Deadline | undefined;
}

/** Calls `onTime` at the deadline, unless it is held, `isInReview` or `settled`. */
export function startClock(
  deadline: Deadline | undefined,
  isInReview: () => boolean,
  onTime: (deadline: Deadline) => void,
  settled: AbortSignal,
): Clock {
  let timer: NodeJS.Timeout | undefined;
  let wasHeld = false;
  const aimAt = (next: Deadline | undefined): Deadline | undefined => {
    clearTimeout(timer);
    if (next && !settled.aborted) timer = setTimeout(() => isInReview() || onTime(next), next.at - Date.now());
    return next;
  };
  settled.addEventListener("abort", () => clearTimeout(timer));
  aimAt(deadline);
  return {
    hold() {
      wasHeld = true;
      clearTimeout(timer);
    },
    wasHeld: () => wasHeld || isInReview(),
    restart: () => aimAt(deadline && { ...deadline, at: Date.now() + deadline.seconds * 1000 }),
  };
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
