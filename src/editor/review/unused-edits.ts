import { existsSync } from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import type { ReviewerEdits } from "../../workspace/change-set";
import type { ApprovalRequest } from "../../gate/approver";
import { messageOf } from "../../base/errors";
import { oneLine, plural } from "../../base/text";
import { offer, showWarning } from "../messages";
import { plain } from "../plain";
import { isOfThisWorkspace, SavedReview, type Progress } from "./saved-review";
import { READ_ONLY_SCHEME, shownName, type RequestFiles } from "./request-files";

/** The person's version of a proposed file or of a plan, which did not take effect. */
export class UnusedEdit {
  constructor(
    readonly saved: SavedReview,
    /** A file's path, or the name of an attachment. */
    readonly name: string,
    readonly text: string,
    readonly time: number,
  ) {}
}

interface Ended {
  readonly request: Pick<ApprovalRequest, "run" | "callIds">;
  readonly saved: SavedReview;
  readonly edited: Progress["edited"];
}

/** Holds every edit of a request that is over until it is known to be used, or the person discards it. */
export class UnusedEdits {
  private edits: readonly UnusedEdit[] = [];
  /** Their calls may still write them. */
  private ended: readonly Ended[] = [];

  constructor(
    private readonly files: RequestFiles,
    private readonly changed: () => void,
  ) {}

  /** Newest first. */
  get all(): readonly UnusedEdit[] {
    return this.edits;
  }

  /** Finds the edits of earlier windows, but for those whose request is back. */
  load(waiting: readonly SavedReview[]): void {
    const untold: UnusedEdit[] = [];
    const known = [...waiting, ...[...this.ended, ...this.edits].map(({ saved }) => saved)];
    for (const saved of SavedReview.all().reverse()) {
      if (known.some(({ file }) => file === saved.file)) continue;
      try {
        const review = saved.read();
        if (!isOfThisWorkspace(review)) continue;
        const edits = this.list(saved, review.edited, saved.time);
        if (review.isOffered || edits.length === 0) continue;
        untold.push(...edits);
        saved.write({ ...review, isOffered: true });
      } catch (error) {
        showWarning(`The edits in ${saved.file} cannot be read: ${oneLine(messageOf(error), 200)}`);
      }
    }
    this.tell(untold);
  }

  /** Their request is back, and shows them. */
  resume({ file }: SavedReview): void {
    this.edits = this.edits.filter(({ saved }) => saved.file !== file);
  }

  hold(ended: Ended): void {
    if (Object.keys(ended.edited).length > 0) this.ended = [...this.ended, ended];
    this.store(ended.saved, ended.edited, false);
  }

  conclude(run: string | undefined, callIds: readonly string[], used: ReviewerEdits | undefined): void {
    const own = this.ended.filter(
      ({ request }) => request.run === run && request.callIds.some((id) => callIds.includes(id)),
    );
    this.ended = this.ended.filter((each) => !own.includes(each));
    const unused = own.flatMap(({ saved, edited }) => {
      const left = Object.fromEntries(Object.entries(edited).filter(([name, text]) => used?.get(name) !== text));
      this.store(saved, left, true);
      return this.list(saved, left, Date.now());
    });
    this.tell(unused);
  }

  /** Beside today's file, whose side takes them over with the arrows in the gutter. */
  async open({ name, text, time }: UnusedEdit): Promise<void> {
    // A notebook is edited as its cells' text, which does not compare with its JSON.
    const isComparable = path.isAbsolute(name) && !/\.ipynb$/i.test(name) && existsSync(name);
    if (!isComparable) {
      const language = /\.md$/i.test(name) ? "markdown" : undefined;
      const document = await vscode.workspace.openTextDocument({ content: text, language });
      return void (await vscode.window.showTextDocument(document, { preview: false }));
    }
    const file = vscode.Uri.file(name);
    const mine = this.files.add(file.with({ scheme: READ_ONLY_SCHEME, fragment: String(time) }), text);
    const title = `${oneLine(path.basename(name), 80)} (your version ↔ the file)`;
    await vscode.commands.executeCommand("vscode.diff", mine, file, title, { preview: false, override: true });
  }

  /** Asks first: this is the only copy, and the next row moves under a double click. */
  async discard(edit: UnusedEdit): Promise<void> {
    const question = `Discard your version of ${shownName(edit.name)}?`;
    if (!(await vscode.window.showWarningMessage(plain(question), { modal: true }, "Discard"))) return;
    this.edits = this.edits.filter((each) => each !== edit);
    const others = this.edits.filter(({ saved }) => saved === edit.saved);
    this.store(edit.saved, Object.fromEntries(others.map(({ name, text }) => [name, text])), true);
    this.changed();
  }

  private list(saved: SavedReview, edited: Progress["edited"], time: number): UnusedEdit[] {
    const edits = Object.entries(edited).map(([name, text]) => new UnusedEdit(saved, name, text, time));
    this.edits = [...edits, ...this.edits];
    return edits;
  }

  private store(saved: SavedReview, edited: Progress["edited"], isOffered: boolean): void {
    try {
      saved.write({ edited, rejected: [], isOffered });
    } catch (error) {
      if (Object.keys(edited).length > 0) showWarning(`Your edits will not survive a reload: ${messageOf(error)}`);
    }
  }

  private tell(edits: readonly UnusedEdit[]): void {
    this.changed();
    const [first, second] = edits;
    if (!first) return;
    const what = second ? plural(edits.length, "file") : shownName(first.name);
    offer(`Your edits to ${what} were not used. The Pending view keeps them.`, "Open my version", async () => {
      for (const edit of edits) await this.open(edit);
    });
  }
}
