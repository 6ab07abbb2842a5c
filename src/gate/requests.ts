import { createHash, randomBytes } from "node:crypto";
import type { ReviewerEdits } from "../workspace/change-set";
import { INTERRUPTED, type Answer, type Lapse } from "./approver";
import { startClock, type Deadline } from "./deadlines";
import type { GateContext } from "./context";
import { isEdited } from "./reviewer-edits";
import { gravestFirst } from "./gravity";
import { createRequest, type Subject } from "./request";

interface WaitOptions {
  readonly base?: string;
  readonly detoured?: AbortSignal;
  /** Takes the reviewer's edits where the approver throws. */
  readonly onFault?: (edits: ReviewerEdits) => void;
}

/** Puts a request to the approver, and waits for whatever ends it first. */
export class Requests {
  private readonly counts = new Map<string, number>();

  /** With `isPassing`, its requests never come back after a restart, and need only differ from all others. */
  constructor(
    private readonly context: GateContext,
    private readonly isPassing = false,
  ) {}

  /** There is no answer where the run stopped, a detour was taken, or a change of policy made `isDecided` true. */
  async wait(
    subject: Subject,
    isDecided: () => boolean,
    { base, detoured, onFault }: WaitOptions = {},
  ): Promise<{ answer?: Answer; edits: ReviewerEdits }> {
    const { policy, approver, progress, signal } = this.context;
    const { deadline } = subject;
    signal.throwIfAborted();
    const shown = { ...subject, changes: subject.changes && gravestFirst(subject.changes) };
    const created = createRequest(this.idFor(subject), shown, this.context);
    progress?.waiting(subject.callIds, base);
    const settled = new AbortController();
    const readEdits = (): ReviewerEdits => approver.edits?.(created) ?? new Map();
    try {
      const answer = await new Promise<Answer | undefined>((resolve, reject) => {
        const onChange = (): void => void (isDecided() && resolve(undefined));
        policy.on("change", onChange);
        settled.signal.addEventListener("abort", () => policy.off("change", onChange));
        for (const ending of [signal, detoured])
          ending?.addEventListener("abort", () => resolve(undefined), { signal: settled.signal });
        // Whoever is editing the proposal is there to answer, and may be halfway through a word.
        const isInReview = (): boolean => isEdited(subject.changes, readEdits());
        const clock = startClock(deadline, isInReview, (due) => resolve(answerAt(due)), settled.signal);
        if (!approver.isAbsent)
          approver.ask({ ...created, clock }, settled.signal).then((given) => resolve(wellFormed(given)), reject);
      });
      const edits = readEdits();
      const leftOut = [...edits].flatMap(([file, text]) => (text === null ? file : []));
      settled.abort(answer && leftOut.length > 0 ? { ...answer, leftOut } : (answer ?? lapseOf(signal, detoured)));
      return { answer, edits };
    } catch (error) {
      onFault?.(readEdits());
      throw error;
    } finally {
      settled.abort();
    }
  }

  private idFor({ kind, callIds }: Subject): string {
    if (this.isPassing) return randomBytes(16).toString("hex");
    const key = [this.context.run, this.context.agent?.name, kind, callIds[0]].join(" ");
    const count = this.counts.get(key) ?? 0;
    this.counts.set(key, count + 1);
    return createHash("sha256").update(`${key} ${count}`).digest("hex").slice(0, 32);
  }
}

function lapseOf(run: AbortSignal, detoured: AbortSignal | undefined): Lapse {
  if (run.aborted) return { lapse: run.reason === INTERRUPTED ? "interrupted" : "stopped" };
  return { lapse: detoured?.aborted ? "detoured" : "redecided" };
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
