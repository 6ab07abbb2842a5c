import type { ReviewerEdits } from "../workspace/change-set";
import type { Answer } from "./approver";
import { deadlineFor, type Deadline } from "./deadlines";
import type { Desk } from "./desk";
import { isFromElsewhere } from "./reviewer-edits";
import { asking } from "./verdicts";

const PLAN = "Plan.md";

/** Requests that are about the run itself, and not about a call. */
export class Questions {
  constructor(private readonly desk: Desk) {}

  /** Has the person approve a plan, which ends plan mode. There is no answer where they left that mode themselves. */
  async reviewPlan(id: string, text: string): Promise<{ answer?: Answer; plan: string }> {
    const { config: live } = this.desk.options.policy;
    if (this.desk.nobodyAnswers) return { answer: { choice: "reject", unseen: true }, plan: text };
    const call = { tool: "present_plan", args: {} };
    const attachment = { name: PLAN, text, editable: true };
    const subject = {
      kind: "plan",
      callIds: [id],
      calls: [call],
      verdict: asking("has a plan"),
      attachment,
      deadline: this.timeout,
    } as const;
    let used: ReviewerEdits | undefined;
    try {
      const { answer, drafts } = await this.desk.room.wait(subject, () => live.mode !== "plan");
      this.desk.options.signal.throwIfAborted();
      if (answer?.choice === "once" && !answer.unseen) live.setMode(answer.acceptEdits ? "accept_edits" : "default");
      if (isFromElsewhere(answer)) return { answer, plan: text };
      if (answer?.choice === "once") used = drafts;
      return { answer, plan: drafts.get(PLAN) ?? text };
    } finally {
      this.desk.options.approver.concluded?.([id], used);
    }
  }

  /** Asks whether the run may go on. `action` completes "The agent …". */
  async askToContinue(id: string, action: string): Promise<Answer> {
    const nobodyAsks = (): boolean => this.desk.nobodyAnswers || this.desk.options.policy.config.mode === "dont_ask";
    const subject = {
      kind: "question",
      callIds: [id],
      calls: [{ tool: "continue", args: {} }],
      verdict: asking(action),
      deadline: this.timeout,
    } as const;
    const { answer } = nobodyAsks() ? {} : await this.desk.room.wait(subject, nobodyAsks);
    return answer ?? { choice: "reject" };
  }

  private get timeout(): Deadline | undefined {
    return deadlineFor(asking(""), this.desk.options.policy.config.get("timeout") ?? 0);
  }
}
