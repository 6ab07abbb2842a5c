import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import type { ReviewerEdits } from "../../workspace/change-set";
import type { Answer, ApprovalRequest, Approver } from "../../gate/approver";
import { oneLine } from "../../base/text";
import { setContext } from "../commands";
import type { DraftRequest } from "../drafts/draft-summary";
import { closeTabs, pageCommands } from "../drafts/paged-diff";
import type { WaitingDraft } from "../drafts/waiting-draft";
import { showError, showInfo, showWarning } from "../messages";
import { PendingView } from "./pending-view";
import { RequestFiles, requestIdOf } from "./request-files";
import { activeRequestId, requestIdOfTab, requestTabs } from "./tabs";
import { UnusedEdits } from "./unused-edits";
import type { ReviewHost, Waiting } from "./waiting";
import { isDraft, ReviewCommands } from "./review-commands";

const DOUBLE_CLICK_MS = 500;
/** For so long after a click on Preview, the user is taken to be waiting for it. */
const AWAITED_MS = 5000;

/** The editor's approver: the queue of waiting requests. */
export class Review implements Approver, vscode.Disposable {
  private readonly waiting = new Map<string, Waiting>();
  private readonly remote = new Map<AbortSignal, { backend: string; run: string }>();
  private activeButtons: string | undefined;
  /** The tabs of the last request, which are no work of the user's. */
  private closing: Promise<void> | undefined;
  private closingBehind: Promise<void> | undefined;
  private isDisposed = false;
  private approvedAt = -Infinity;
  private detouredAt = -Infinity;
  /** By run, the calls whose preview was started and has not come back. */
  readonly previewing = new Map<string, readonly string[]>();
  /** A run's title, where requests should name their runs. Set by the runner. */
  titleOf: (run: string) => string | undefined = () => undefined;
  /** Whether a run is open, and not the one in front. Set by the runner. */
  isBehind: (run: string) => boolean = () => false;
  private readonly goneTo = new vscode.EventEmitter<ApprovalRequest>();
  /** The person asked to see this request. */
  readonly onDidGoTo = this.goneTo.event;
  private readonly asking = new vscode.EventEmitter<Waiting>();
  readonly onWillAsk = this.asking.event;
  private readonly restart = new AbortController();
  private readonly files = new RequestFiles(once(this.restart.signal, "abort"));
  /** Set by the conversation view. */
  isTyping = false;
  isInputEmpty = true;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly host: ReviewHost = {
    files: this.files,
    mayBeTyping: () =>
      this.isTyping ||
      vscode.window.terminals.length > 0 ||
      vscode.window.tabGroups.activeTabGroup.activeTab !== undefined,
    interrupt: async (open) => {
      await this.closing;
      // Keys in the conversation may not count as activity of the window.
      const isAtWork = (this.isTyping && !this.isInputEmpty) || (this.host.mayBeTyping() && vscode.window.state.active);
      // Another request's buttons must not be swapped under a click.
      if (isAtWork || this.waiting.has(activeRequestId() ?? "")) return false;
      await open();
      return true;
    },
    isWaiting: (id) => this.waiting.has(id),
    changed: () => this.update(),
    notifyAnew: () => void this.notifyAnew().catch(showError),
    titleOf: (run) => this.titleOf(run),
    isBehind: (run) => this.isBehind(run),
    goTo: (request) => void (this.isBehind(request.run) && this.goneTo.fire(request)),
    tabsClosed: () => this.closingBehind,
    detoured: ({ detour, callIds, run }) => {
      this.detouredAt = performance.now();
      if (detour?.kind === "preview") this.previewing.set(run, [...(this.previewing.get(run) ?? []), ...callIds]);
    },
  };
  private readonly view = new PendingView();
  private readonly unused = new UnusedEdits(this.files, () => this.update());
  private readonly commands = new ReviewCommands(this, this.view, this.unused);

  private readonly listeners = vscode.Disposable.from(
    pageCommands(),
    vscode.window.tabGroups.onDidChangeTabs(() => this.markActiveSet()),
    vscode.window.tabGroups.onDidChangeTabGroups(() => this.markActiveSet()),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      const waiting = contentChanges.length > 0 ? this.waiting.get(requestIdOf(document.uri) ?? "") : undefined;
      // With no change of text, it was saved or became unsaved, which a card says of a conflicting file.
      if (contentChanges.length === 0 && this.drafts.some(({ request }) => request.draft.conflicts.length > 0))
        this.changed.fire();
      waiting?.noteEdit();
      if (waiting?.request.kind === "plan") waiting.hold();
    }),
  );

  /** Says that the requests which a restart cut off are back, or will not come. Until then their tabs are left alone. */
  endRestart(): void {
    if (this.restart.signal.aborted) return;
    this.restart.abort();
    // One with unsaved edits stays, so that they can be copied.
    const leftOver = requestTabs((id) => !this.waiting.has(id)).filter(({ isDirty }) => !isDirty);
    if (leftOver.length > 0) void vscode.window.tabGroups.close(leftOver, true);
    try {
      this.unused.load(this.requests.map(({ revision }) => revision.saved));
    } catch (error) {
      showError(error);
    }
  }

  get requests(): readonly Waiting[] {
    return [...this.waiting.values()];
  }

  get drafts(): readonly WaitingDraft[] {
    return this.requests.filter(isDraft);
  }

  get isWaiting(): boolean {
    return this.waiting.size > 0;
  }

  /** Such as "1 waiting on slack", for a run's requests that nobody here may answer. */
  elsewhere(run: string | undefined): string | undefined {
    const own = [...this.remote.values()].filter((each) => each.run === run);
    return own[0] && `${own.length} waiting on ${own[0].backend}`;
  }

  waitElsewhere(backend: string, settled: AbortSignal, run: string): void {
    if (settled.aborted) return;
    this.remote.set(settled, { backend, run });
    settled.addEventListener("abort", () => {
      this.remote.delete(settled);
      this.changed.fire();
    });
    this.changed.fire();
  }

  async ask(request: ApprovalRequest, settled: AbortSignal): Promise<Answer> {
    // Its buttons would appear under the second half of a double click.
    const tooSoon = Math.max(this.approvedAt, this.detouredAt) + DOUBLE_CLICK_MS - performance.now();
    if (tooSoon > 0) await setTimeout(tooSoon, undefined, { signal: settled });
    const answer = await this.enqueue(request, settled);
    setContext("answered", true);
    if (answer.choice !== "reject") this.approvedAt = performance.now();
    return answer;
  }

  private async enqueue(request: ApprovalRequest, settled: AbortSignal): Promise<Answer> {
    // All that shows a request loads with the first one, not at activation.
    const Waiting = request.draft
      ? (await import("../drafts/waiting-draft")).WaitingDraft
      : (await import("./waiting")).Waiting;
    settled.throwIfAborted();
    return new Promise((resolve) => {
      const waiting = new Waiting(request as DraftRequest, this.host, resolve);
      this.waiting.set(request.id, waiting);
      this.unused.resume(waiting.revision.saved);
      const previews = this.previewing.get(request.run)?.filter((id) => !request.callIds.includes(id));
      if (previews) this.previewing.set(request.run, previews);
      const countdown = request.deadline && setInterval(() => this.tick(), 1000);
      settled.addEventListener("abort", () => {
        clearInterval(countdown);
        // The window is closing, and the next one takes the review up.
        if (this.isDisposed) return;
        this.waiting.delete(request.id);
        this.unused.hold({ request, saved: waiting.revision.saved, edited: waiting.revision.edited });
        this.update();
        if (waiting.hasNotification) this.notifyAnew().catch(showError);
        this.closing = waiting.end(this.waiting.size > 0).catch(showError);
        const { choice, by } = settled.reason as Partial<Answer>;
        if (by) showInfo(`${choice === "reject" ? "Rejected" : "Approved"} by ${by}: ${waiting.labels().label}`);
      });
      this.asking.fire(waiting);
      waiting.show(request.detour?.kind === "back" && performance.now() - this.detouredAt < AWAITED_MS);
      this.update();
      if (!vscode.window.state.focused && this.waiting.size === 1) notifyAway().catch(showError);
    });
  }

  edits({ id }: ApprovalRequest): ReviewerEdits {
    return this.waiting.get(id)?.revision.edits ?? new Map();
  }

  concluded(callIds: readonly string[], used?: ReviewerEdits, run?: string): void {
    if (!this.isDisposed) this.unused.conclude(run, callIds, used);
  }

  /** Says that requests now name their runs, or no longer do. */
  showTitles(areShown: boolean): void {
    this.update();
    if (areShown) this.notifyAnew().catch(showError);
  }

  /** The cards are those of the run in front, so the other runs' diffs leave the screen. Their requests go on waiting. */
  closeDiffsBehind(): void {
    const tabs = this.tabsBehind;
    if (tabs.length === 0) return;
    this.closingBehind = closeTabs(tabs).catch(showError);
  }

  /** Whether the diff of a run that is not in front is in sight, as one with unsaved edits may be. */
  get showsDiffBehind(): boolean {
    return this.tabsBehind.some(({ isActive }) => isActive);
  }

  warn(message: string): void {
    showWarning(message);
  }

  dispose(): void {
    this.isDisposed = true;
    this.goneTo.dispose();
    vscode.Disposable.from(this.commands, this.view, this.files, this.changed, this.asking, this.listeners).dispose();
  }

  private get tabsBehind(): vscode.Tab[] {
    return requestTabs((id) => this.waiting.get(id)?.isDiffBehind ?? false);
  }

  /** No API changes or closes one notification, so all are hidden, and those of the waiting requests are raised again. */
  private async notifyAnew(): Promise<void> {
    const { requests } = this;
    if (requests.length === 0) return;
    await vscode.commands.executeCommand("notifications.hideToasts");
    for (const waiting of requests) waiting.notifyAgain();
  }

  private tick(): void {
    this.view.showCount();
    this.changed.fire();
  }

  private update(): void {
    this.view.update(this.requests, this.unused.all);
    this.markActiveSet();
    this.changed.fire();
  }

  /** A multi-file diff has no URI of ours by which its title bar could know it. */
  private markActiveSet(): void {
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
    const buttons = this.waiting.get(requestIdOfTab(tab) ?? "")?.buttonsIn(tab);
    if (buttons !== this.activeButtons) setContext("setActive", (this.activeButtons = buttons) ?? false);
  }
}

async function notifyAway(): Promise<void> {
  const { notifyDesktop } = await import("./desktop-notification");
  notifyDesktop(`The agent waits for your approval in ${oneLine(vscode.workspace.name ?? "VS Code", 60)}.`);
}
