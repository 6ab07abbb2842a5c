import { TerminalApprover } from "../approvers/terminal";
import type { Answer, ApprovalRequest } from "../gate/approver";

/** The terminal's prompt, whose countdown runs only while it is in sight and no key was pressed. */
export class Prompt extends TerminalApprover {
  private unanswered = 0;
  private turn: Promise<unknown> = Promise.resolve();

  override ask(request: ApprovalRequest, settled: AbortSignal): Promise<Answer> {
    const isQueued = this.unanswered++ > 0;
    if (isQueued) request.clock?.hold();
    const answer = this.turn.then(() => this.show(request, settled, isQueued)).finally(() => this.unanswered--);
    this.turn = answer.catch(() => undefined);
    return answer;
  }

  private async show(request: ApprovalRequest, settled: AbortSignal, wasQueued: boolean): Promise<Answer> {
    const shown = { ...request, deadline: wasQueued ? request.clock?.restart() : request.deadline };
    const hold = (): void => {
      request.clock?.hold();
      shown.deadline = undefined;
    };
    process.stdin.on("keypress", hold);
    try {
      return await super.ask(shown, settled);
    } finally {
      process.stdin.off("keypress", hold);
    }
  }
}
