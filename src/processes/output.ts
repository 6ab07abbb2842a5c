import { stripVTControlCharacters } from "node:util";

const HEAD_LENGTH = 5_000;
const TAIL_LENGTH = 25_000;

// Node's own stripping stops at a space in such a sequence, as a window title has.
const SYSTEM_COMMAND = /\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)/g;
const UNFINISHED_ESCAPE = /\x1b(?:\[[0-?]{0,64}|\][^\x07\x1b\n]{0,512}\x1b?)?$/;

/** A command's output without terminal codes, in bounded memory: its start and its end. */
export class CommandOutput {
  private head = "";
  private tail = "";
  private length = 0;
  private unfinished = "";

  constructor(private readonly onLive: (text: string) => void = () => {}) {}

  add(chunk: string): void {
    const raw = this.unfinished + chunk;
    this.unfinished = UNFINISHED_ESCAPE.exec(raw)?.[0] ?? "";
    const finished = raw.slice(0, raw.length - this.unfinished.length);
    const text = stripVTControlCharacters(finished.replace(SYSTEM_COMMAND, ""));
    if (text === "") return;
    this.length += text.length;
    this.onLive(text);
    const room = HEAD_LENGTH - this.head.length;
    this.head += text.slice(0, room);
    this.tail = (this.tail + text.slice(room)).slice(-TAIL_LENGTH);
  }

  /** What came since the last time. */
  take(): string {
    const text = this.toString();
    [this.head, this.tail, this.length] = ["", "", 0];
    return text;
  }

  toString(): string {
    const cut = this.length - this.head.length - this.tail.length;
    const text =
      cut > 0 ? `${this.head}\n[${cut} characters of output cut here.]\n${this.tail}` : this.head + this.tail;
    // A cut may halve a surrogate pair, which is not valid in a request to a model.
    return text.toWellFormed().trimEnd();
  }
}
