import { createHash } from "node:crypto";
import type { ReviewerEdits } from "../workspace/change-set";
import type { Answer } from "./approver";
import { startClock, type Deadline } from "./deadlines";
import type { Desk } from "./desk";
import { isEdited } from "./reviewer-edits";
import { gravestFirst } from "./file-actions";
import { createRequest, type Subject } from "./request";

interface WaitOptions {
  readonly base?: string;
  readonly detoured?: AbortSignal;
  /** Takes the reviewer's edits where the approver throws. */
  readonly onFault?: (drafts: ReviewerEdits) => void;
}

/** Puts a request to the approver, and waits for whatever ends it first. */
export class WaitingRoom {
  private readonly counts = new Map<string, number>();

  constructor(private readonly desk: Desk) {}

  /** There is no answer where the run stopped, a detour was taken, or a change of policy made `isDecided` true. */
  async wait(
    subject: Subject,
    isDecided: () => boolean,
    { base, detoured, onFault }: WaitOptions = {},
  ): Promise<{ answer?: Answer; drafts: ReviewerEdits }> {
    const { policy, approver, ledger, signal, agent } = this.desk.options;
    const { config: live } = policy;
    const { deadline } = subject;
    signal.throwIfAborted();
    const shown = { ...subject, changes: subject.changes && gravestFirst(subject.changes) };
    const created = createRequest(this.idFor(subject), agent, shown, this.desk.checker, live);
    ledger.waiting(subject.callIds, base);
    const settled = new AbortController();
    const readDrafts = (): ReviewerEdits => approver.drafts?.(created) ?? new Map();
    try {
      const answer = await new Promise<Answer | undefined>((resolve, reject) => {
        const onChange = (): void => void (isDecided() && resolve(undefined));
        live.on("change", onChange);
        settled.signal.addEventListener("abort", () => live.off("change", onChange));
        for (const ending of [signal, detoured])
          ending?.addEventListener("abort", () => resolve(undefined), { signal: settled.signal });
        // Whoever is editing the proposal is there to answer, and may be halfway through a word.
        const isInReview = (): boolean => isEdited(subject.changes, readDrafts());
        const clock = startClock(deadline, isInReview, (due) => resolve(answerAt(due)), settled.signal);
        if (!approver.isAbsent)
          approver.ask({ ...created, clock }, settled.signal).then((given) => resolve(wellFormed(given)), reject);
      });
      const drafts = readDrafts();
      settled.abort(answer);
      return { answer, drafts };
    } catch (error) {
      onFault?.(readDrafts());
      throw error;
    } finally {
      settled.abort();
    }
  }

  private idFor({ kind, callIds }: Subject): string {
    const key = [this.desk.options.run, this.desk.options.agent?.name, kind, callIds[0]].join(" ");
    const count = this.counts.get(key) ?? 0;
    this.counts.set(key, count + 1);
    return createHash("sha256").update(`${key} ${count}`).digest("hex").slice(0, 32);
  }
}

function answerAt({ choice, seconds }: Deadline): Answer {
  return choice === "once"
    ? { choice, by: `a policy's countdown of ${seconds} s`, unseen: true }
    : { choice, by: `the timeout of ${seconds} s`, unseen: true };
}

function wellFormed(answer: Answer | undefined): Answer {
  return answer && ["once", "always", "reject"].includes(answer.choice)
    ? answer
    : { choice: "reject", by: "an answer that could not be read", unseen: true };
}
