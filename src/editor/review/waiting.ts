import * as vscode from "vscode";
import type { Answer, ApprovalRequest } from "../../gate/approver";
import { messageOf } from "../../policy/errors";
import { showError, showWarning } from "../messages";
import { plain } from "../plain";
import { moreOptions } from "./more-options";
import { RequestEditors } from "./request-editors";
import type { RequestFiles } from "./request-files";
import { summaryOf } from "./summary";

const BUTTONS = { "Approve once": "once", "Approve always": "always", Reject: "reject" } as const;
const MORE = "More…";

/** A request that waits for its answer. Its notification and its tabs only show it: it outlives both. */
export class Waiting {
  readonly editors: RequestEditors;
  private isOver = false;
  private notifications = 0;
  private opening: Promise<unknown> = Promise.resolve();

  constructor(
    readonly request: ApprovalRequest,
    files: RequestFiles,
    private readonly resolve: (answer: Answer) => void,
  ) {
    this.editors = new RequestEditors(request, files);
  }

  /** The first answer wins. */
  answer(answer: Answer): void {
    if (this.isOver)
      return void vscode.window.showInformationMessage("That request is already over. Nothing was done.");
    if (answer.choice === "always" && !answer.grants && !this.request.always) {
      return showWarning("Approve always is not offered for this request. Approve it once, or reject it.");
    }
    this.isOver = true;
    this.resolve(answer);
  }

  /** `wanted` where the user asked to see it. */
  show(wanted: boolean): void {
    const { text, partial } = summaryOf(this.request);
    if (this.request.changes) this.open(() => this.editors.showDiffs(wanted));
    else if (partial || wanted) this.open(() => this.editors.showDetails(wanted));
    this.notify(text).catch(showError);
  }

  showDetails(): void {
    this.open(() => this.editors.showDetails(true));
  }

  async end(othersWait: boolean): Promise<void> {
    this.isOver = true;
    // No API closes one notification. Hidden ones stay under the bell.
    if (this.notifications > 0 && !othersWait) void vscode.commands.executeCommand("notifications.hideToasts");
    await this.opening;
    await this.editors.close();
  }

  private open(show: () => Promise<void>): void {
    if (this.isOver) return;
    const shown = show().catch((error: unknown) =>
      showWarning(`The request could not be opened: ${messageOf(error)} It still waits in the Pending view.`),
    );
    this.opening = Promise.all([this.opening, shown]);
  }

  private async notify(text: string): Promise<void> {
    const answers = Object.entries(BUTTONS).filter(([, choice]) => choice !== "always" || this.request.always);
    this.notifications++;
    const clicked = await vscode.window.showWarningMessage(plain(text), ...answers.map(([label]) => label), MORE);
    this.notifications--;
    const choice = answers.find(([label]) => label === clicked)?.[1];
    if (choice) this.answer({ choice });
    if (clicked !== MORE) return;
    await moreOptions(this);
    if (!this.isOver) await this.notify(text);
  }
}
