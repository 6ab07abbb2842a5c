import { Terminal } from "../../approvers/terminal-io";
import { WAITS, type LineRequest, type LineResult } from "../../approvers/terminal-keyboard";
import { render, type Span } from "../../approvers/terminal-text";
import { oneLine } from "../../base/text";
import { Footer } from "./footer";
import { blocksOf, markdownRows } from "./markdown";
import { MessageBox } from "./message-box";

const MAX_QUEUED = 3;
const MAX_PREVIEW_MS = 50;

export interface ChatStatus {
  readonly isWorking: boolean;
  /** Messages that the agent has not read yet. */
  readonly queued: readonly string[];
  /** For below the box, given the text in it. */
  readonly hint: (typed: string) => string;
}

/** A chat's terminal: replies as Markdown, above a box for the next message. Questions still use the plain prompt. */
export class ChatScreen extends Terminal {
  status = (): ChatStatus => ({ isWorking: false, queued: [], hint: () => "" });
  private readonly footer = new Footer(this.output);
  private readonly box: MessageBox;
  /** The reply's last block, which may still grow. */
  private unfinished = "";
  private preview: readonly string[] | undefined;

  constructor() {
    super();
    this.box = new MessageBox({
      size: () => this.size,
      isWorking: () => this.status().isWorking,
      draw: () => this.draw(),
      erase: () => this.footer.erase(),
    });
  }

  override stream(text: string): void {
    if (!process.stdout.isTTY) {
      this.footer.erase();
      return super.stream(text);
    }
    const blocks = blocksOf(this.unfinished + text);
    [this.unfinished, this.preview] = [blocks.pop()!, undefined];
    for (const block of blocks) this.writeBlock(block, "\n\n");
  }

  override endLine(): void {
    const { unfinished } = this;
    [this.unfinished, this.preview] = ["", undefined];
    this.footer.erase();
    this.writeBlock(unfinished, "\n");
    super.endLine();
  }

  protected override read(request: LineRequest): Promise<LineResult> {
    const isMessage = request.isAwaited && !request.signal?.aborted && this.input.readable;
    return isMessage ? this.box.read(request) : super.read(request);
  }

  private writeBlock(text: string, end: string): void {
    if (text.trim() === "") return;
    this.footer.erase();
    process.stdout.write(markdownRows(text.trimEnd(), this.size.columns).join("\n") + end);
  }

  private draw(): void {
    const { request, text } = this.box;
    if (!request) return;
    const { rows, columns } = this.size;
    const { queued, hint } = this.status();
    const row = (...spans: Span[]): string => render(spans, this.output).replaceAll("\t", " ");
    const below = [
      "",
      ...queued.slice(-MAX_QUEUED).map((message) => row(["dim", `Queued: ${oneLine(message, columns)}`])),
      ...this.box.rows(request.prompt(), columns),
      request.isAwaited?.() ? row(["yellow", WAITS]) : row(["dim", hint(text)]),
    ];
    this.preview ??= this.unfinished.trim() ? markdownRows(this.unfinished, columns, MAX_PREVIEW_MS) : [];
    // Rows that scroll off the screen could not be erased.
    const room = Math.max(rows - below.length - 1, 0);
    this.footer.draw([...this.preview.slice(Math.max(this.preview.length - room, 0)), ...below], columns);
  }
}
