import * as vscode from "vscode";
import type { Conversation } from "../../engine/conversation";
import type { Row } from "../../engine/rows";
import { labelOf } from "../../config/agents";
import { MODES } from "../../policy/modes";
import { sizeText, visible } from "../../base/text";
import { plain } from "../plain";
import type { Review } from "../review/review";
import type { Runner } from "../runner";
import { HAS_TOUR } from "../tour";
import type { HostMessage, Status } from "./protocol";
import { shownRequest } from "./shown-request";
import { openQuestionOf, shownQueued, shownRow } from "./shown-rows";

const BATCH_MS = 50;
const NO_CALLS: Pick<Status, "undoable" | "undone"> = { undoable: [], undone: [] };

/** Keeps the page up to date: in batches, and only while it is in sight. */
export class Feed implements vscode.Disposable {
  private conversation: Conversation | undefined;
  /** The rows that the page lacks; `undefined` where it needs all. */
  private changed: Set<Row> | undefined;
  private calls = NO_CALLS;
  private isJournalStale = false;
  private isReadingJournal = false;
  private timer: NodeJS.Timeout | undefined;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly view: vscode.WebviewView,
    private readonly runner: Runner,
    private readonly review: Review,
  ) {
    runner.project.config.on("change", this.schedule);
    this.subscriptions = vscode.Disposable.from(
      runner.runs.onDidSwitch(this.restart),
      runner.runs.returned.onDidAdd(this.schedule),
      runner.listing.onDidChange(this.schedule),
      review.onDidChange(this.schedule),
      view.onDidChangeVisibility(this.refresh),
    );
  }

  /** Sends everything anew. */
  readonly restart = (): void => {
    this.follow(this.runner.conversation);
    this.changed = undefined;
    this.calls = NO_CALLS;
    this.isJournalStale = true;
    // At once: the page's buttons act on the run in front.
    this.flush();
  };

  /** Also asks the journal again what can be undone. */
  readonly refresh = (): void => {
    this.isJournalStale = true;
    this.schedule();
  };

  post(message: HostMessage): void {
    void this.view.webview.postMessage(message);
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.follow(undefined);
    this.runner.project.config.off("change", this.schedule);
    this.subscriptions.dispose();
  }

  private follow(conversation: Conversation | undefined): void {
    this.conversation?.off("row", this.onRow).off("state", this.refresh).off("reset", this.restart);
    this.conversation?.journal.off("undone", this.refresh);
    this.conversation = conversation?.on("row", this.onRow).on("state", this.refresh).on("reset", this.restart);
    conversation?.journal.on("undone", this.refresh);
  }

  private readonly onRow = (row: Row): void => {
    this.changed?.add(row);
    if (row.kind === "call" ? row.status !== "running" : row.kind !== "text" && row.kind !== "thinking")
      this.isJournalStale = true;
    this.schedule();
  };

  private readonly schedule = (): void => {
    this.timer ??= setTimeout(() => this.flush(), BATCH_MS);
  };

  private flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const title = this.conversation && this.review.titleOf(this.conversation.id);
    this.view.description = title && plain(title);
    if (!this.view.visible) return;
    const rows = [...(this.changed ?? this.conversation?.rows ?? [])].map(shownRow);
    this.post({ type: "update", reset: !this.changed, rows, status: this.status() });
    this.changed = new Set();
    if (this.isJournalStale && !this.isReadingJournal) void this.readJournal();
  }

  private async readJournal(): Promise<void> {
    const { conversation } = this;
    this.isJournalStale = false;
    if (!conversation) return;
    this.isReadingJournal = true;
    // A journal that cannot be read offers nothing here. The undo commands say why.
    const calls = await conversation.journal.calls().catch(() => NO_CALLS);
    this.isReadingJournal = false;
    if (conversation === this.conversation) this.calls = calls;
    if (this.conversation) this.schedule();
  }

  private status(): Status {
    const { config } = this.runner.project;
    const { mode } = this.runner;
    const agent = this.conversation ? this.conversation.agent : config.get("agent");
    const model = agent ? labelOf(agent) : config.model;
    const run = this.conversation?.id;
    const { requests } = this.review;
    const others = this.runner.runs.all.filter((other) => other.id !== run);
    const { draft, state } = this.runner.listing.find(run) ?? {};
    return {
      state: this.conversation?.state ?? "idle",
      isElsewhere: this.conversation?.isElsewhere ?? false,
      mode: { ...MODES[mode], isBypass: mode === "bypass_permissions" },
      model: model && visible(model),
      isOwnAgent: !agent,
      hasTour: HAS_TOUR,
      effort: config.get("effort"),
      usage: this.conversation?.usage,
      todos: this.conversation?.todos.map(({ text, status }) => ({ text: visible(text), status })) ?? [],
      queued: this.conversation?.queued.map(shownQueued) ?? [],
      hasReturned: this.runner.runs.returned.areDue,
      question: openQuestionOf(this.conversation)?.id,
      // A hooked session or another extension has no conversation, so its requests show in each.
      requests: requests
        .filter(({ request }) => !others.some(({ id }) => id === request.run))
        .map((waiting) => shownRequest(waiting, run, this.review.titleOf(waiting.request.run))),
      othersWaiting: others.flatMap(({ id, title, isAsking }) => {
        const first = requests.find(({ request }) => request.run === id)?.request;
        return first || isAsking ? { run: id, title: visible(title), request: first?.id } : [];
      }),
      elsewhere: this.review.elsewhere(run),
      previewing: this.review.previewing.get(run ?? "") ?? [],
      draft: draft && {
        waits: state === "ready for review",
        size: draft.bytes === undefined ? undefined : sizeText(draft.bytes),
      },
      ...this.calls,
      jobs: this.conversation?.jobs ?? 0,
      servers: this.conversation?.servers ?? [],
    };
  }
}
