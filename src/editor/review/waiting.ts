import * as vscode from "vscode";
import { filePhrase, grouped } from "../../present/actions";
import { consequencesText } from "../../present/consequences";
import { detailsOf, deadlineText } from "../../present/request";
import { outputIn } from "../../present/outcome";
import type { Answer, ApprovalRequest, Detour } from "../../gate/approver";
import type { Deadline } from "../../gate/deadlines";
import { messageOf } from "../../base/errors";
import { oneLine } from "../../base/text";
import type { Fact } from "../drafts/fact";
import { showError, showInfo, showWarning } from "../messages";
import { plain } from "../plain";
import { firstFolder } from "../folders";
import { choicesOf, reviewAll, type Choice } from "./choices";
import { SavedReview } from "./saved-review";
import { moreOptions, rejectWithMessage } from "./more-options";
import { RequestEditors } from "./request-editors";
import { shownName, type RequestFiles } from "./request-files";
import { descriptionOf, MAX_OUTPUT, summaryOf, type Summary } from "./summary";
import { isMultiDiff } from "./tabs";
import { Revision } from "./revision";

/** With more, a notification cuts their labels short. */
const MAX_BUTTONS = 4;
const MAX_TITLE = 40;
const MAX_TAB_TITLE = 24;
const OVER = "That request is already over. Nothing was done.";

export interface ReviewHost {
  readonly files: RequestFiles;
  /** Whether the user may be typing somewhere, so that taking the focus could cost them keys. */
  mayBeTyping(): boolean;
  /** Opens something that takes the focus, unless the user may be typing, or is reviewing another request. Says if it did. */
  interrupt(open: () => Promise<void>): Promise<boolean>;
  isWaiting(request: string): boolean;
  changed(): void;
  /** Replaces the notifications of all waiting requests. */
  notifyAnew(): void;
  titleOf(run: string): string | undefined;
  /** Whether the run is open, and not the one in front. */
  isBehind(run: string): boolean;
  /** Brings the request's run to the front. */
  goTo(request: ApprovalRequest): void;
  /** Resolves once the diffs of the runs that left the front are closed. */
  tabsClosed(): Promise<void> | undefined;
  detoured(request: ApprovalRequest): void;
}

/** What a request's notification holds. */
export interface Notice {
  readonly text: string;
  readonly choices: readonly Choice[];
  /** Labels, by the name of the command that each runs on the request. */
  readonly links: Readonly<Record<string, string>>;
  /** Whether it comes back after a click that decided nothing. */
  readonly returns: boolean;
}

/** A request that waits for its answer. Its notification and its tabs only show it: it outlives both. */
export class Waiting {
  readonly editors: RequestEditors;
  readonly revision: Revision;
  protected isOver = false;
  private notifications = 0;
  private opening: Promise<unknown> = Promise.resolve();

  constructor(
    readonly request: ApprovalRequest,
    protected readonly host: ReviewHost,
    private readonly resolve: (answer: Answer) => void,
  ) {
    const saved = SavedReview.of(request);
    const progress = saved.readOrWarn();
    const title = host.titleOf(request.run);
    const titleEnd = title === undefined ? "" : plain(` · ${oneLine(title, MAX_TAB_TITLE)}`);
    this.editors = new RequestEditors(request, host.files, progress.edited, (id) => host.isWaiting(id), titleEnd);
    this.revision = new Revision(request, this.editors, saved, progress);
  }

  get rejectedFiles(): ReadonlySet<string> {
    return this.revision.rejectedFiles;
  }

  /** A grant would also allow the files that were unticked. */
  get offersAlways(): boolean {
    return this.request.always !== undefined && this.rejectedFiles.size === 0;
  }

  get details(): string {
    return detailsOf(this.request, firstFolder());
  }

  /** Resolves once the tabs that were asked for are open. */
  get opened(): Promise<unknown> {
    return this.opening;
  }

  get countdown(): string | undefined {
    return this.deadline && deadlineText(this.deadline);
  }

  /** Names the request's run by its title. One that has none is named where `others` hold one of another run. */
  labels(others: readonly Waiting[] = []): { label: string; description: string } {
    const { request, rejectedFiles } = this;
    const { label, files, briefReasons, consequences } = descriptionOf(this.revision.request, rejectedFiles);
    const actions = grouped([...files.map((change) => filePhrase(change, shownName)), ...briefReasons]).join(", ");
    const isAmongOthers = others.some((other) => other.request.run !== request.run);
    const run = this.runLabel || (isAmongOthers ? `run …${request.run.slice(-8)}: ` : "");
    const description = `${run}${request.agent === undefined ? "" : `“${request.agent}” `}${[actions, consequencesText(consequences)].filter(Boolean).join(". ")}`;
    return { label: plain(oneLine(label, 120)), description: plain(oneLine(description, 200)) };
  }

  /** The deadline, while it counts down. */
  get deadline(): Deadline | undefined {
    const { deadline, clock } = this.request;
    return deadline && deadline.at > Date.now() && !clock?.wasHeld() ? deadline : undefined;
  }

  get summary(): Summary {
    return summaryOf(this.revision.request, this.rejectedFiles, this.deadline);
  }

  /** What else there is to know, a line each. */
  get facts(): readonly Fact[] {
    return [];
  }

  /** Whether a tab in sight shows what an answer decides. */
  get isInSight(): boolean {
    return this.editors.showsAll;
  }

  /** For the `when` clauses of its buttons: in the Pending view, or in a tab that has no URI of ours to be known by. */
  buttonsIn(tab?: vscode.Tab): string | undefined {
    if (tab && !isMultiDiff(tab)) return undefined;
    return this.offersAlways ? "grantable" : "request";
  }

  /** The person is here, so only they answer. */
  hold(): void {
    this.request.clock?.hold();
    if (this.request.deadline) this.host.changed();
  }

  get choices(): Choice[] {
    return choicesOf(this);
  }

  /** Whether each of these files is unticked. */
  setRejected(files: ReadonlyMap<string, boolean>): void {
    this.hold();
    this.revise(() => this.revision.setRejected(files));
  }

  noteEdit(): void {
    this.revise(() => this.revision.noteEdit());
  }

  approve(): unknown {
    return this.answer({ choice: "once" });
  }

  rejectWithMessage(): Promise<void> {
    return rejectWithMessage(this);
  }

  moreOptions(): Promise<void> {
    return moreOptions(this);
  }

  /** In place of an answer to what the user cannot see. */
  showInstead(): void {
    this.show(true);
    showInfo("Nothing was decided yet. Look at the change, then answer.");
  }

  /** The first answer wins. */
  answer(answer: Answer): void {
    if (this.isOver) return showInfo(OVER);
    if (answer.choice === "always" && !answer.grants && !this.request.always) {
      return showWarning("Approve always is not offered for this request. Approve it once, or reject it.");
    }
    if (answer.choice === "always" && this.rejectedFiles.size > 0) {
      return showWarning(
        "Approve always would also allow the files that you unticked, so the request still waits. Approve the others once, or tick every file.",
      );
    }
    this.isOver = true;
    this.resolve(answer);
  }

  takeDetour(kind: Detour["kind"]): void {
    const { detour } = this.request;
    if (this.isOver) return showInfo(OVER);
    if (detour?.kind !== kind)
      return showWarning("Only a command that needs nothing outside the sandbox can be previewed.");
    this.isOver = true;
    this.host.detoured(this.request);
    detour.take();
  }

  /** `wanted` where the user asked to see it. */
  show(wanted: boolean): void {
    if (wanted) this.goTo();
    // After a restart its tabs may still be there, as the user left them.
    if (wanted || !(this.editors.isOpen || this.isDiffBehind)) this.showEditors(wanted);
    this.notify().catch(showError);
  }

  /** Its diff would stand beside the card of another run. */
  get isDiffBehind(): boolean {
    return this.editors.diffs.length > 0 && this.host.isBehind(this.request.run);
  }

  /** Whether one is still there, on the screen or under the bell. */
  get hasNotification(): boolean {
    return this.notifications > 0;
  }

  notifyAgain(): void {
    if (!this.isOver && this.hasNotification) this.notify().catch(showError);
  }

  /** Keeps count of a notification that should leave the screen when the request ends. */
  async track<T>(notification: Thenable<T>): Promise<T> {
    this.notifications++;
    const clicked = await notification;
    this.notifications--;
    return clicked;
  }

  showAll(): void {
    this.host.goTo(this.request);
    this.open(() => this.editors.showAll());
  }

  showDiff(file: string, wanted: boolean): void {
    if (wanted) this.goTo();
    this.open(() => this.editors.showDiff(file, wanted));
  }

  showAttachment(wanted = true): void {
    this.open(() => this.editors.showAttachment(wanted));
  }

  showDetails(wanted = true): void {
    this.open(() => this.editors.showDetails(wanted));
  }

  async end(othersWait: boolean): Promise<void> {
    this.isOver = true;
    // No API closes one notification. Hidden ones stay under the bell.
    if (this.hasNotification && !othersWait) void vscode.commands.executeCommand("notifications.hideToasts");
    await this.opening;
    await this.editors.close();
  }

  private revise(change: () => void): void {
    const offeredAlways = this.offersAlways;
    change();
    if (!this.isOver) this.revision.save();
    this.host.changed();
    // A notification's buttons cannot change.
    if (this.offersAlways !== offeredAlways && this.hasNotification) this.host.notifyAnew();
  }

  private get runLabel(): string {
    const title = this.host.titleOf(this.request.run);
    return title === undefined ? "" : `“${oneLine(title, MAX_TITLE)}”: `;
  }

  /** The person asked to see it. */
  protected goTo(): void {
    this.hold();
    this.host.goTo(this.request);
  }

  protected showEditors(wanted: boolean): void {
    const { changes, attachment, kind } = this.request;
    const [first, second] = changes?.files ?? [];
    // In a tab behind the changes, where the summary shows only its end.
    if (first && (outputIn(this.request.contained)?.text.length ?? 0) > MAX_OUTPUT) this.showAttachment(wanted);
    if (second && (wanted || !this.host.mayBeTyping())) this.showAll();
    else if (first) this.showDiff(first.path, wanted);
    else if (attachment && (wanted || !this.request.policy?.hidesCode)) this.showAttachment(wanted);
    else if (kind === "call" && (wanted || this.summary.partial)) this.showDetails(wanted);
  }

  protected open(show: () => Promise<void>): void {
    if (this.isOver) return;
    this.opening = this.opening
      .then(() => this.host.tabsClosed())
      .then(show)
      .catch((error: unknown) =>
        showWarning(`The request could not be opened: ${messageOf(error)} It still waits in the Pending view.`),
      );
  }

  protected get notice(): Notice {
    const { text, namesAll } = this.summary;
    // It answers only for files that it names.
    const offered = namesAll ? this.choices : [reviewAll(this)];
    const links: Notice["links"] = {
      ...(this.isDiffBehind && namesAll && { showPending: "Show diff" }),
      ...(offered.length > MAX_BUTTONS && { moreOptions: "More…" }),
    };
    return { text, choices: offered.slice(0, MAX_BUTTONS), links, returns: namesAll };
  }

  private async notify(): Promise<void> {
    const { text, choices, links, returns } = this.notice;
    const target = encodeURIComponent(JSON.stringify([this.request.id]));
    const more = Object.entries(links).map(([name, label]) => ` [${label}](command:assent.${name}?${target})`);
    const labels = choices.map(({ label }) => label);
    const message = plain(this.runLabel + text) + more.join(" ·");
    const clicked = await this.track(vscode.window.showWarningMessage(message, ...labels));
    if (clicked === undefined) return;
    await choices.find(({ label }) => label === clicked)?.run();
    if (!this.isOver && returns) await this.notify();
  }
}
