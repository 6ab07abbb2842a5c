import * as vscode from "vscode";
import type { ApprovalRequest } from "../../gate/approver";
import { filesOfSet } from "../../gate/gravity";
import { registerCommands } from "../commands";
import type { LineComment, LineComments } from "../drafts/line-comments";
import type { WaitingDraft } from "../drafts/waiting-draft";
import { showInfo } from "../messages";
import { plain } from "../plain";
import type { PendingView } from "./pending-view";
import { requestIdOf, shownName } from "./request-files";
import { activeRequestId } from "./tabs";
import { UnusedEdit, type UnusedEdits } from "./unused-edits";
import type { Waiting } from "./waiting";

interface Queue {
  readonly requests: readonly Waiting[];
}

/** The commands that answer or show a waiting request. Each first finds out which request is meant. */
export class ReviewCommands implements vscode.Disposable {
  private readonly registration = registerCommands({
    approveOnce: this.onAnswer((waiting) => waiting.approve()),
    approveAlways: this.onAnswer((waiting) => waiting.answer({ choice: "always" })),
    approveAcceptingEdits: this.onRequest(
      (waiting) => waiting.answer({ choice: "once", mode: "accept_edits" }),
      isPlan,
    ),
    approveIntoDraft: this.onRequest((waiting) => waiting.answer({ choice: "once", mode: "draft" }), isPlan),
    reject: this.onAnswer((waiting) => waiting.answer({ choice: "reject" }), rejectable),
    rejectWithMessage: this.onAnswer((waiting) => waiting.rejectWithMessage(), rejectable),
    preview: this.onRequest((waiting) => waiting.takeDetour("preview")),
    moreOptions: this.onAnswer((waiting) => waiting.moreOptions(), rejectable),
    showPending: this.onRequest((waiting) => waiting.show(true)),
    showProposedFile: (target) => {
      const { request, file } = target as { request: string; file: string };
      this.queue.requests.find((waiting) => waiting.request.id === request)?.showDiff(file, true);
    },
    reviewAll: this.onRequest(async (waiting) => (await import("./choices")).reviewAll(waiting).run()),
    chooseFiles: this.onRequest(async (waiting) => (await import("./more-options")).chooseFiles(waiting)),
    applyDraft: this.onAnswer((waiting) => (waiting as WaitingDraft).approve("apply"), undefined, isDraft),
    updateDraft: this.onDraft((waiting) => waiting.approve("update")),
    sendComments: this.onDraft((waiting) => waiting.sendComments()),
    requestChanges: this.onDraft((waiting) => waiting.rejectWithMessage()),
    keepDraft: this.onDraft((waiting) => waiting.answer({ choice: "reject" })),
    showAllChanges: this.onDraft((waiting) => waiting.showAll()),
    showRecentChanges: this.onDraft((waiting) => waiting.showRecent()),
    addComment: (reply) =>
      this.queue.requests.filter(isDraft).forEach(({ comments }) => comments.add(reply as vscode.CommentReply)),
    editComment: this.onComment("edit"),
    saveComment: this.onComment("save"),
    cancelCommentEdit: this.onComment("cancel"),
    deleteComment: this.onComment("delete"),
    openUnusedEdit: this.onUnusedEdit((edit) => this.unused.open(edit)),
    discardUnusedEdit: this.onUnusedEdit((edit) => this.unused.discard(edit)),
  });

  constructor(
    private readonly queue: Queue,
    private readonly view: PendingView,
    private readonly unused: UnusedEdits,
  ) {}

  dispose(): void {
    this.registration.dispose();
  }

  /** A key or the palette names no file. Unless the files that it would decide are in sight, it only shows them. */
  private onAnswer(
    act: (waiting: Waiting) => unknown,
    decided = ({ changes }: ApprovalRequest): readonly unknown[] => changes?.files ?? [],
    fits?: (waiting: Waiting) => boolean,
  ): (target: unknown) => Promise<void> {
    return this.onRequest((waiting, target) => {
      // A link comes from a notification that names them.
      const isNamed = typeof target === "string" || (target === waiting && this.view.lists(waiting));
      const isSeen = isNamed || decided(waiting.request).length === 0 || waiting.isInSight;
      return isSeen ? act(waiting) : waiting.showInstead();
    }, fits);
  }

  private onDraft(act: (waiting: WaitingDraft) => unknown): (target: unknown) => Promise<void> {
    return this.onRequest((waiting) => isDraft(waiting) && act(waiting), isDraft);
  }

  private onComment(how: Parameters<LineComments["change"]>[1]): (comment: unknown) => void {
    return (comment) =>
      this.queue.requests.filter(isDraft).forEach(({ comments }) => comments.change(comment as LineComment, how));
  }

  private onUnusedEdit(act: (edit: UnusedEdit) => Promise<void>): (target: unknown) => Promise<void> {
    return async (target) => {
      const items = this.unused.all.map((edit) => ({
        label: plain(shownName(edit.name)),
        description: new Date(edit.time).toLocaleString(),
        edit,
      }));
      const edit =
        target instanceof UnusedEdit
          ? target
          : (await vscode.window.showQuickPick(items, { placeHolder: "Which of your edits?" }))?.edit;
      if (edit) await act(edit);
    };
  }

  private onRequest(
    act: (waiting: Waiting, target: unknown) => unknown,
    fits: (waiting: Waiting) => boolean = () => true,
  ): (target: unknown) => Promise<void> {
    return async (target) => {
      if (target === null) return showInfo("The list had just changed. Nothing was decided.");
      const inFront = activeRequestId();
      // The tab in front may be that of a request of another kind.
      const isOther = this.queue.requests.some((waiting) => waiting.request.id === inFront && !fits(waiting));
      const id = idOf(target) ?? (isOther ? undefined : inFront);
      // An answer that names its request never goes to another one.
      const candidates = this.queue.requests.filter(
        (waiting) => (id === undefined || waiting.request.id === id) && fits(waiting),
      );
      if (candidates.length === 0) return showInfo(id ? "That request is already over." : "No request is waiting.");
      const chosen = candidates.length === 1 ? candidates[0] : await pick(candidates);
      if (chosen) await act(chosen, target);
    };
  }
}

function isPlan({ request }: Waiting): boolean {
  return request.kind === "plan";
}

export function isDraft(waiting: Waiting): waiting is WaitingDraft {
  return waiting.request.draft !== undefined;
}

/** The files that a rejection loses. A draft is kept. */
function rejectable(request: ApprovalRequest): readonly unknown[] {
  return request.draft ? [] : filesOfSet(request);
}

/** The Pending view passes its item, a title bar its URI, and a link an id. */
function idOf(target: unknown): string | undefined {
  if (target instanceof vscode.Uri) return requestIdOf(target);
  return typeof target === "string" ? target : (target as Partial<Waiting> | undefined)?.request?.id;
}

async function pick(candidates: readonly Waiting[]): Promise<Waiting | undefined> {
  const items = candidates.map((waiting) => ({ ...waiting.labels(candidates), waiting }));
  return (await vscode.window.showQuickPick(items, { placeHolder: "Which request?" }))?.waiting;
}
