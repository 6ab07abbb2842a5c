import type { CallResult, Review } from "../workspace/apply-staged";
import type { ReviewerEdits } from "../workspace/change-set";
import { messageOf } from "../base/errors";
import type { Desk, Passage } from "./desk";
import { isEdited } from "./reviewer-edits";
import { CANCELLED, failed } from "./outcomes";
import type { Outcome } from "./tool";

/** Without what is addressed to the model. */
function forPerson(error: unknown): string {
  return messageOf(error)
    .split("\n")[0]!
    .replace(/ Read it again first\.$/, "");
}

export type OutcomeOf = (id: string) => Outcome;

/** The way of every change set to the disk, whether a file tool or a contained command made it. */
export class Writer {
  /** The files that were written, until someone takes them. */
  readonly written: string[] = [];

  constructor(private readonly desk: Desk) {}

  /** Has changes decided, and writes them. Gives nothing after a detour. */
  async write(
    passage: Passage,
    apply: (review: Review) => Promise<Map<string, CallResult>>,
  ): Promise<OutcomeOf | undefined> {
    const { approver, ledger, signal } = this.desk.options;
    let used: ReviewerEdits | undefined;
    try {
      const clearance = await this.desk.clear(passage);
      if ("refusals" in clearance) {
        if (clearance.isDetour) return undefined;
        const refusal = clearance.refusals[0]!;
        if (refusal.needs) this.tellUnwritten(passage, "Nobody could approve the change.");
        else if (refusal.status === "denied")
          this.tellUnwritten(passage, `The change is now denied: it ${refusal.why}.`);
        else if (passage.asked?.answer?.by)
          this.tellUnwritten(passage, `The change was rejected by ${passage.asked.answer.by}.`);
        return (id) => clearance.refusals[passage.ids.indexOf(id)]!;
      }
      ledger.starting(passage.ids);
      const { checker } = this.desk;
      const results = await apply({ drafts: passage.drafts, isHidden: (path) => checker.isHidden(path) });
      used = passage.drafts;
      for (const { path } of passage.changes?.files ?? [])
        if (passage.drafts.get(path) !== null) this.written.push(path);
      return (id) => {
        const { text, rejected } = results.get(id)!;
        return rejected
          ? { status: "rejected", text }
          : { status: "done", why: clearance.whys[passage.ids.indexOf(id)], text };
      };
    } catch (error) {
      this.tellUnwritten(passage, signal.aborted ? CANCELLED.text : forPerson(error));
      return () => failed(error, this.desk.options);
    } finally {
      approver.concluded?.(passage.ids, used);
    }
  }

  /** Whoever approved or edited a change takes it for written. */
  private tellUnwritten({ changes, asked, drafts }: Passage, why: string): void {
    if (isEdited(changes, drafts) || (asked?.answer && asked.answer.choice !== "reject"))
      this.desk.options.approver.warn?.(why);
  }
}
