import * as vscode from "vscode";
import { messageOf } from "../../base/errors";
import { plural } from "../../base/text";
import type { Answer } from "../../gate/approver";
import { dirtyDocument } from "../documents";
import { confirm, offer, showInfo, showWarning } from "../messages";
import type { Choice } from "../review/choices";
import { SavedReview, NO_PROGRESS } from "../review/saved-review";
import { chooseFiles } from "../review/more-options";
import { shownName } from "../review/request-files";
import type { Summary } from "../review/summary";
import { requestTabs } from "../review/tabs";
import { Waiting, type Notice, type ReviewHost } from "../review/waiting";
import { feedbackOf, type RemarkedFile } from "./comment-text";
import { DraftDiffs, type Scope } from "./draft-diffs";
import {
  draftDescription,
  draftFacts,
  draftSummary,
  someOf,
  type DraftRequest,
  type DraftState,
} from "./draft-summary";
import type { Fact } from "./fact";
import { LineComments } from "./line-comments";

const APPROVALS = { apply: "Apply", update: "Bring Up to Date" } as const;
type Approval = keyof typeof APPROVALS;

/** The review of a draft: a request with a report, two diffs, line comments and answers of its own. */
export class WaitingDraft extends Waiting {
  readonly comments: LineComments;
  private readonly diffs: DraftDiffs;
  private readonly savedComments: SavedReview;
  /** The answer sent the comments, or the person agreed to drop them. */
  private areCommentsUsed = false;

  constructor(
    override readonly request: DraftRequest,
    host: ReviewHost,
    resolve: (answer: Answer) => void,
  ) {
    super(request, host, resolve);
    this.diffs = new DraftDiffs(request, this.editors);
    this.savedComments = SavedReview.commentsOn(request.draft.id);
    const textOf = (uri: vscode.Uri): string => this.editors.textOf(uri);
    this.comments = new LineComments(request.id, this.diffs.sides, textOf, () => {
      this.hold();
      this.saveComments(this.comments.all);
      host.changed();
    });
    this.comments.restore(this.savedComments.readOrWarn().comments ?? []);
  }

  get approval(): Approval {
    return this.request.draft.conflicts.every((file) => this.rejectedFiles.has(file)) ? "apply" : "update";
  }

  override get facts(): Fact[] {
    return draftFacts(this.draftState);
  }

  override get summary(): Summary {
    return draftSummary(this.draftState);
  }

  override get choices(): Choice[] {
    const { approval } = this;
    return [
      { label: APPROVALS[approval], run: () => this.approve(approval) },
      this.comments.count > 0
        ? { label: "Send Comments", run: () => this.sendComments() }
        : { label: "Request Changes", run: () => this.rejectWithMessage() },
      { label: "Keep for Later", run: () => this.answer({ choice: "reject" }) },
      { label: "More…", run: () => this.moreOptions() },
    ];
  }

  override get isInSight(): boolean {
    const { all } = this.diffs.files;
    return (
      all.length === 0 || requestTabs((id) => id === this.request.id).some((tab) => tab.isActive && this.isWhole(tab))
    );
  }

  /** Whether there is a diff of what changed since the last look. */
  get hasRecent(): boolean {
    return this.diffs.opening === "recent";
  }

  /** Words for the `when` clauses of its buttons: in the Pending view, or in the title bar of one of its tabs. */
  override buttonsIn(tab?: vscode.Tab): string {
    const scope = tab && this.hasRecent && this.diffs.scopeOf(tab);
    const words = [
      "draft",
      !tab || this.isWhole(tab) ? this.approval : "part",
      this.comments.count > 0 ? "comments" : "sentence",
      scope,
    ];
    return words.filter(Boolean).join(" ");
  }

  /** `meant` is what the clicked button said. A notification keeps its buttons while files are ticked. */
  override async approve(meant: Approval = this.approval): Promise<void> {
    this.hold();
    const { count } = this.comments;
    if (meant === "apply" && this.approval === "apply" && count > 0) {
      const [send, drop] = ["Send Comments", "Apply Without Them"];
      const question = `You have ${plural(count, "comment")} that the agent has not seen.`;
      const detail = "Send them for another round, or apply the draft as it is and drop them.";
      const clicked = await vscode.window.showWarningMessage(question, { modal: true, detail }, send, drop);
      if (clicked === send) return this.sendComments();
      if (clicked !== drop) return;
    }
    if (meant === "update" && !(await this.saveConflicting())) return;
    if (meant !== this.approval)
      return showInfo(`Nothing was decided. With these files ticked, the answer is ${APPROVALS[this.approval]}.`);
    const bring = (this.request.changes?.files ?? [])
      .filter(
        ({ path, isOptional }) =>
          (isOptional || this.request.draft.leftOut.includes(path)) && !this.rejectedFiles.has(path),
      )
      .map(({ path }) => path);
    if (meant === "apply") this.answerUsingComments({ choice: "once", bring });
    else this.answer({ choice: "once", bring });
  }

  async sendComments(): Promise<void> {
    if (this.comments.count === 0) return this.rejectWithMessage();
    this.requestChanges("");
  }

  override async rejectWithMessage(): Promise<void> {
    this.hold();
    const { count } = this.comments;
    const sentence = await vscode.window.showInputBox({
      title: "Request Changes",
      prompt: `Tell the agent what to change${count > 0 ? `, beside your ${plural(count, "comment")}` : ""}`,
      ignoreFocusOut: true,
      validateInput: (typed) => (typed.trim() || count > 0 ? undefined : "Write what the agent should change."),
    });
    if (sentence !== undefined) this.requestChanges(sentence.trim());
  }

  override async moreOptions(): Promise<void> {
    this.hold();
    const options: { label: string; act: () => unknown }[] = [
      { label: "Show All Changes", act: () => this.showAll() },
      ...(this.hasRecent ? [{ label: "Show Changes Since the Last Look", act: () => this.showRecent() }] : []),
      { label: "Show the Whole Report", act: () => this.showDetails() },
      { label: "Choose the Files to Apply…", act: () => chooseFiles(this) },
      { label: "Request Changes…", act: () => this.rejectWithMessage() },
      { label: "Discard Draft…", act: () => this.discard() },
    ];
    const picked = await vscode.window.showQuickPick(options, { title: this.labels().label });
    await picked?.act();
  }

  override showAll(): void {
    this.showScope("all");
  }

  showRecent(): void {
    this.showScope(this.diffs.opening);
  }

  override async end(othersWait: boolean): Promise<void> {
    const { all, count } = this.comments;
    this.comments.dispose();
    this.diffs.dispose();
    const ending = super.end(othersWait);
    if (this.areCommentsUsed) this.saveComments([]);
    else if (count > 0) tellUnsent(all, count);
    await ending;
  }

  protected override showEditors(wanted: boolean): void {
    const [first] = this.diffs.files[this.diffs.opening];
    if (!first) return this.showDetails(wanted);
    if (wanted) return this.showRecent();
    this.open(async () => {
      if (await this.host.interrupt(() => this.diffs.show(this.diffs.opening))) return;
      const span = this.hasRecent ? " since your last look" : "";
      await this.editors.showOne(this.diffs.files[this.diffs.opening], 0, false, span);
    });
  }

  protected override get notice(): Notice {
    const { text, namesAll } = this.summary;
    const [first, second, third] = this.choices as [Choice, Choice, Choice];
    // It applies only files that it names, or that are in sight.
    const guarded = (): unknown =>
      namesAll || first.label !== APPROVALS.apply || this.isInSight ? first.run() : this.showInstead();
    const links = { reviewAll: this.hasRecent ? "Show all changes" : "Show diff", moreOptions: "More…" };
    return { text, choices: [{ ...first, run: guarded }, second, third], links, returns: true };
  }

  private get draftState(): DraftState {
    const { request, rejectedFiles: leftOut, deadline } = this;
    return { request, leftOut, deadline, comments: this.comments.count, unsaved: this.unsaved };
  }

  /** The ticked conflicts that an editor has not saved. */
  private get unsaved(): string[] {
    return this.request.draft.conflicts.filter((file) => !this.rejectedFiles.has(file) && dirtyDocument(file));
  }

  /** A draft is brought up to date from the saved files. Says whether all that conflict are saved now. */
  private async saveConflicting(): Promise<boolean> {
    const { unsaved } = this;
    if (unsaved.length === 0) return true;
    const question = `Save ${someOf(unsaved.map(shownName))} first?`;
    const detail = "Your unsaved changes conflict with the draft, and the agent sees only what is saved.";
    if (!(await confirm(question, detail, "Save and Continue"))) return false;
    for (const file of unsaved) await dirtyDocument(file)?.save();
    return this.unsaved.length === 0;
  }

  /** Whether the tab shows the draft as a whole, and not one file of several. */
  private isWhole(tab: vscode.Tab): boolean {
    const { all } = this.diffs.files;
    const isOnlyFile = all.length === 1 && tab.input instanceof vscode.TabInputTextDiff;
    return all.length === 0 || isOnlyFile || this.diffs.scopeOf(tab) !== undefined;
  }

  private showScope(scope: Scope): void {
    this.goTo();
    if (this.diffs.files[scope].length === 0) this.showDetails();
    else this.open(() => this.diffs.show(scope));
  }

  private requestChanges(sentence: string): void {
    const comments = this.comments.count > 0 ? feedbackOf(this.comments.all, shownName) : "";
    this.answerUsingComments({ choice: "reject", feedback: [sentence, comments].filter(Boolean).join("\n\n") });
  }

  private async discard(): Promise<void> {
    const { contents } = draftDescription({ request: this.request, leftOut: new Set() });
    const detail = `Its work is deleted, and cannot be brought back: ${contents}. Your own files stay as they are.`;
    if (await confirm("Discard this draft?", detail, "Discard Draft"))
      this.answerUsingComments({ choice: "reject", discard: true });
  }

  private answerUsingComments(answer: Answer): void {
    this.areCommentsUsed ||= !this.isOver;
    this.answer(answer);
  }

  private saveComments(comments: RemarkedFile[]): void {
    try {
      this.savedComments.write({ ...NO_PROGRESS, comments });
    } catch (error) {
      showWarning(`Your comments will not survive a reload: ${messageOf(error)}`);
    }
  }
}

function tellUnsent(comments: readonly RemarkedFile[], count: number): void {
  const content = feedbackOf(comments, shownName);
  offer(`${plural(count, "comment")} not sent: kept for this draft's next review.`, "Show", async () =>
    vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ content })),
  );
}
