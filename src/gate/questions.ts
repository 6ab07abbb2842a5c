import type { ReviewerEdits } from "../workspace/change-set";
import type { Answer } from "./approver";
import { deadlineFor } from "./deadlines";
import { nobodyAnswers, type GateContext } from "./context";
import type { Subject } from "./request";
import type { Requests } from "./requests";
import { isFromElsewhere } from "./reviewer-edits";
import { asking } from "./verdicts";

const PLAN = "Plan.md";

/** Requests that are about the run itself, and not about a call. */
export class Questions {
  constructor(
    private readonly context: GateContext,
    private readonly requests: Requests,
  ) {}

  /** Has the person approve a plan, which ends plan mode for this run. There is no answer where they left that mode themselves. */
  async reviewPlan(id: string, text: string): Promise<{ answer?: Answer; plan: string }> {
    const { policy } = this.context;
    if (nobodyAnswers(this.context)) return { answer: { choice: "reject", unseen: true }, plan: text };
    const attachment = { name: PLAN, text, editable: true };
    const subject = { ...this.subject("plan", id, "present_plan", "has a plan"), attachment };
    let used: ReviewerEdits | undefined;
    try {
      const { answer, edits } = await this.requests.wait(subject, () => policy.mode !== "plan");
      this.context.signal.throwIfAborted();
      if (answer?.choice === "once" && !answer.unseen) policy.setMode(answer.mode ?? "default");
      if (isFromElsewhere(answer)) return { answer, plan: text };
      if (answer?.choice === "once") used = edits;
      return { answer, plan: edits.get(PLAN) ?? text };
    } finally {
      this.context.approver.concluded?.([id], used);
    }
  }

  /** Asks whether the run may go on. `action` completes "The agent …". */
  async askToContinue(id: string, action: string): Promise<Answer> {
    const nobodyAsks = (): boolean => nobodyAnswers(this.context) || this.context.policy.mode === "dont_ask";
    const subject = this.subject("question", id, "continue", action);
    const { answer } = nobodyAsks() ? {} : await this.requests.wait(subject, nobodyAsks);
    return answer ?? { choice: "reject" };
  }

  private subject(kind: Subject["kind"], id: string, tool: string, action: string): Subject {
    const verdict = asking(action);
    const deadline = deadlineFor(verdict, this.context.policy.config.get("timeout") ?? 0);
    return { kind, callIds: [id], calls: [{ tool, args: {} }], verdict, deadline };
  }
}
