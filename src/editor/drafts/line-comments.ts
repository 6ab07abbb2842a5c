import * as vscode from "vscode";
import { countOfComments, lineMover, quoteOf, type LineRange, type RemarkedFile } from "./comment-text";

/** Its body is a string, which the editor shows as text and not as Markdown. */
export interface LineComment extends vscode.Comment {
  body: string;
  /** What the body goes back to where an edit is cancelled. */
  saved: string;
}

/** The draft's side of a diff, which takes comments. */
export interface Side {
  readonly path: string;
  readonly uri: vscode.Uri;
}

interface Anchor {
  lines: LineRange;
  readonly quote: string;
  comments: readonly LineComment[];
}

interface CommentedFile extends Side {
  /** The text that its anchors' lines are counted in. */
  text: string;
  readonly anchors: Map<vscode.CommentThread, Anchor>;
}

/** The comment threads on one review of a draft. */
export class LineComments implements vscode.Disposable {
  private readonly controller: vscode.CommentController;
  private readonly sides: ReadonlyMap<string, Side>;
  private readonly files = new Map<string, CommentedFile>();
  /** Comments of an earlier review, on files that the draft no longer changes. They are still sent. */
  private unplaced: readonly RemarkedFile[] = [];

  constructor(
    id: string,
    sides: readonly Side[],
    private readonly textOf: (uri: vscode.Uri) => string,
    private readonly changed: () => void,
  ) {
    this.sides = new Map(sides.map((side) => [side.uri.toString(), side]));
    this.controller = vscode.comments.createCommentController(`assent.${id}`, "Assent");
    this.controller.options = { placeHolder: "What should the agent change here?" };
    this.controller.commentingRangeProvider = {
      provideCommentingRanges: ({ uri, lineCount }) =>
        this.sides.has(uri.toString()) ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [],
    };
  }

  /** With their lines as they are now. */
  get all(): RemarkedFile[] {
    for (const file of this.files.values()) this.follow(file);
    return this.asKnown;
  }

  get count(): number {
    return countOfComments(this.asKnown);
  }

  restore(kept: readonly RemarkedFile[]): void {
    const sides = new Map([...this.sides.values()].map((side) => [side.path, side]));
    this.unplaced = kept.filter(({ path }) => !sides.has(path));
    for (const { path, text, remarks } of kept) {
      const side = sides.get(path);
      if (!side) continue;
      const file = this.fileAt(side);
      const move = lineMover(text, file.text);
      for (const { quote, bodies, ...range } of remarks) {
        const lines = move(range);
        const thread = this.controller.createCommentThread(side.uri, rangeOf(lines), []);
        file.anchors.set(thread, { lines, quote, comments: bodies.map(commentOf) });
        this.draw(file, thread);
      }
    }
  }

  add({ thread, text }: vscode.CommentReply): void {
    const side = this.sides.get(thread.uri.toString());
    if (!side || !thread.range || text.trim() === "") return;
    const file = this.fileAt(side);
    const lines = linesOf(thread.range);
    const anchor = file.anchors.get(thread) ?? { lines, quote: quoteOf(file.text, lines), comments: [] };
    anchor.comments = [...anchor.comments, commentOf(text)];
    file.anchors.set(thread, anchor);
    this.draw(file, thread);
    this.changed();
  }

  /** Does nothing with a comment of another review. The editor has put the typed text in the body before `save`. */
  change(comment: LineComment, how: "edit" | "save" | "cancel" | "delete"): void {
    for (const file of this.files.values()) {
      for (const [thread, anchor] of file.anchors) {
        if (!anchor.comments.includes(comment)) continue;
        if (how === "save") comment.saved = comment.body;
        comment.body = comment.saved;
        comment.mode = how === "edit" ? vscode.CommentMode.Editing : vscode.CommentMode.Preview;
        if (how === "delete" || comment.saved.trim() === "")
          anchor.comments = anchor.comments.filter((each) => each !== comment);
        this.draw(file, thread);
        return this.changed();
      }
    }
  }

  dispose(): void {
    this.controller.dispose();
  }

  private get asKnown(): RemarkedFile[] {
    const placed = [...this.files.values()].map(({ path, text, anchors }) => ({
      path,
      text,
      remarks: [...anchors.values()].map(({ lines, quote, comments }) => ({
        ...lines,
        quote,
        bodies: comments.map(({ saved }) => saved),
      })),
    }));
    return [...placed.filter(({ remarks }) => remarks.length > 0), ...this.unplaced];
  }

  private fileAt(side: Side): CommentedFile {
    const file = this.files.get(side.path) ?? { ...side, text: this.textOf(side.uri), anchors: new Map() };
    this.files.set(side.path, file);
    this.follow(file);
    return file;
  }

  /** The reviewer may have edited the file. The editor moves the threads, but does not tell where to. */
  private follow(file: CommentedFile): void {
    const text = this.textOf(file.uri);
    if (text === file.text) return;
    const move = lineMover(file.text, text);
    for (const anchor of file.anchors.values()) anchor.lines = move(anchor.lines);
    file.text = text;
  }

  private draw({ anchors }: CommentedFile, thread: vscode.CommentThread): void {
    const { comments } = anchors.get(thread)!;
    if (comments.length === 0) return void (anchors.delete(thread), thread.dispose());
    thread.comments = comments;
    thread.label = "Not sent yet";
    thread.canReply = false;
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
  }
}

function commentOf(body: string): LineComment {
  return { body, saved: body, mode: vscode.CommentMode.Preview, author: { name: "You" } };
}

function rangeOf({ start, end }: LineRange): vscode.Range {
  // An end at the start of a line would leave that line unmarked.
  return new vscode.Range(start, 0, end, start === end ? 0 : 1);
}

/** The thread sits under its last line, so that counts even where the selection ends at its start. */
function linesOf({ start, end }: vscode.Range): LineRange {
  return { start: start.line, end: end.line };
}
