import type { ApprovalCallback, Reply, Step } from "./api";

/** Starts work with an approver that hands each request to the caller, as a pause. */
export function pausing<Result>(work: (approver: ApprovalCallback) => Promise<Result>): Promise<Step<Result>> {
  const pauses: Step<Result>[] = [];
  let onPause = (): void => undefined;
  const next = async (): Promise<Step<Result>> => {
    while (pauses.length === 0) {
      const end = await Promise.race([ending, new Promise<void>((resolve) => (onPause = resolve))]);
      if (end) return end;
    }
    return pauses.shift()!;
  };
  const approver: ApprovalCallback = (request, settled) =>
    new Promise<Reply>((answer) => {
      let following: Promise<Step<Result>> | undefined;
      const pause: Step<Result> = { paused: true, request, resume: (reply) => (answer(reply), (following ??= next())) };
      pauses.push(pause);
      // One that is over before the caller came to it is never shown.
      settled.addEventListener("abort", () => pauses.includes(pause) && pauses.splice(pauses.indexOf(pause), 1));
      onPause();
    });
  const ending = work(approver).then((result): Step<Result> => ({ paused: false, result }));
  // The work may fail while it is paused. The caller hears of that on resuming.
  ending.catch(() => undefined);
  return next();
}
