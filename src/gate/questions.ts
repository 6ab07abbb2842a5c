import type { ReviewerEdits } from "../workspace/change-set";
import type { Answer } from "./approver";
import { deadlineFor, type Deadline } from "./deadlines";
import { nobodyAnswers, type GateContext } from "./context";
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
      const { answer, edits } = await this.requests.wait(subject, () => policy.mode !== "plan");
      this.context.signal.throwIfAborted();
      if (answer?.choice === "once" && !answer.unseen) policy.setMode(answer.acceptEdits ? "accept_edits" : "default");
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
    const subject = {
      kind: "question",
      callIds: [id],
      calls: [{ tool: "continue", args: {} }],
      verdict: asking(action),
      deadline: this.timeout,
    } as const;
    const { answer } = nobodyAsks() ? {} : await this.requests.wait(subject, nobodyAsks);
    return answer ?? { choice: "reject" };
  }

  private get timeout(): Deadline | undefined {
    return deadlineFor(asking(""), this.context.policy.config.get("timeout") ?? 0);
  }
}
