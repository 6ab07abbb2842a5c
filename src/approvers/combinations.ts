import { setTimeout } from "node:timers/promises";
import type { Answer, ApprovalRequest, Approver } from "../gate/approver";
import { messageOf } from "../base/errors";
import type { Opinion } from "./reviewer";

/** How long the person here has to overrule the reviewer's denial. */
const OVERRULE_SECONDS = 30;
/** How often in a row a draft is sent back with no sign of a person. */
const MAX_ROUNDS = 3;

type Ask = Approver["ask"];

/** For a front end at which no person can answer. */
export function nobody(warn: (message: string) => void): Approver {
  return { isAbsent: true, ask: () => Promise.resolve({ choice: "reject", unseen: true }), warn };
}

/** The first answer wins. Where the remote side fails, the person here still can answer; else that rejects the call. */
export function firstToAnswer(
  local: Approver,
  remote: Approver & { name: string },
  delaySeconds: number,
  warn: (message: string) => void,
): Ask {
  return (request, settled) => {
    const elsewhere = async (): Promise<Answer> => {
      try {
        // Whoever is elsewhere must get their chance before a countdown or a timeout ends.
        const delay = Math.min(delaySeconds * 1000, ((request.deadline?.at ?? Infinity) - Date.now()) / 2);
        if (!local.isAbsent && delay > 0) await setTimeout(delay, undefined, { signal: settled });
        return await remote.ask(request, settled);
      } catch (error) {
        if (settled.aborted) return new Promise(() => undefined);
        const fault = `${remote.name} could not be asked: ${messageOf(error)}`;
        warn(fault);
        if (!local.isAbsent) return new Promise(() => undefined);
        return { choice: "reject", by: `${remote.name}, which failed`, unseen: true, isFault: true, feedback: fault };
      }
    };
    return local.isAbsent ? elsewhere() : Promise.race([local.ask(request, settled), elsewhere()]);
  };
}

/** The reviewer goes first. What it may not or will not approve goes to the person, if there is one. */
export function reviewedFirst(
  local: Approver,
  review: (request: ApprovalRequest, settled: AbortSignal) => Promise<Opinion>,
): Ask {
  return async (request, settled) => {
    const isForPerson = request.kind !== "call" || request.verdict.reasons.some(({ needsPerson }) => needsPerson);
    if (isForPerson && !local.isAbsent) return local.ask(request, settled);
    const { verdict, reason }: Opinion = isForPerson
      ? { verdict: "escalate", reason: "Only a person may approve this." }
      : await review(request, settled);
    settled.throwIfAborted();
    const by = { by: "the reviewer model", unseen: true };
    if (verdict === "approve") return { choice: "once", ...by };
    const denial: Answer = { choice: "reject", feedback: reason, ...by };
    if (local.isAbsent && request.draft && verdict === "escalate") {
      // Another round cannot cure its doubt.
      local.warn?.(`The reviewer model leaves the draft to a person. ${reason}`);
      return { choice: "reject", ...by };
    }
    if (local.isAbsent) return denial;
    const policy = {
      name: "Reviewer",
      message: `${verdict === "deny" ? "Denied" : "Unsure"}. ${reason.replace(/(?<=[^.!?…])$/, ".")}`.trim(),
      hidesCode: false,
    };
    if (verdict === "escalate") return local.ask({ ...request, policy }, settled);
    const deadline = { at: Date.now() + OVERRULE_SECONDS * 1000, choice: "reject", seconds: OVERRULE_SECONDS } as const;
    const standing = setTimeout(OVERRULE_SECONDS * 1000, undefined, { signal: settled });
    const asked = local.ask({ ...request, policy, deadline }, settled);
    // A held clock stops this timer too: the person is there, and their answer is awaited.
    return Promise.race([asked, standing.then(() => (request.clock?.wasHeld() ? asked : denial))]);
  };
}

export function withoutGrants(ask: Ask): Ask {
  return async (request, settled) => {
    const offerFor = (): { problem: string } => ({ problem: "The secure backend saves no grants." });
    const verdict = { ...request.verdict, always: [], grants: [] };
    const answer = await ask({ ...request, verdict, always: undefined, otherOffers: [], offerFor }, settled);
    return answer.choice === "always" ? { ...answer, choice: "once" } : answer;
  };
}

/**
 * Feedback on a draft leads to another review, so a program that always objects would keep the agent working for ever.
 * Gives each answer back, but for such feedback: the draft is then kept for later.
 */
export function limitingRounds(warn: (message: string) => void): (answer: Answer) => Answer {
  let rounds = 0;
  let last: string | undefined;
  return (answer) => {
    const feedback = answer.choice === "reject" ? answer.feedback : undefined;
    const isAutomatic = answer.unseen || (answer.by !== undefined && feedback === last);
    rounds = !feedback ? 0 : isAutomatic ? rounds + 1 : 1;
    last = feedback;
    if (rounds <= MAX_ROUNDS) return answer;
    warn(`The draft was sent back ${MAX_ROUNDS} times in a row, so it is now kept for later.`);
    return { ...answer, choice: "reject", feedback: undefined };
  };
}
