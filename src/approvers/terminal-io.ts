import { clearScreenDown, createInterface, cursorTo, moveCursor, type Interface } from "node:readline";
import { confirm, Keyboard, PAUSE_MS, WAITS, type LineRequest, type LineResult } from "./terminal-keyboard";
import { render, type Span } from "./terminal-text";

const CTRL_C = 3;
const TICK_MS = 250;

/** The person's terminal. Prompts go to standard error, so that standard output can be piped. */
export class Terminal {
  readonly keyboard = new Keyboard({ read: (request) => this.read(request), drain: (ms) => this.drain(ms) });
  protected readonly input = process.stdin;
  protected readonly output = process.stderr;
  private reader: Interface | undefined;
  private isMidLine = false;

  get isInteractive(): boolean {
    return this.input.isTTY === true && this.output.isTTY === true;
  }

  get size(): { rows: number; columns: number } {
    return { rows: this.output.rows || 24, columns: this.output.columns || 80 };
  }

  /** A piece of the model's answer. */
  stream(text: string): void {
    if (text === "") return;
    process.stdout.write(render([text], process.stdout));
    this.isMidLine = !text.endsWith("\n");
  }

  endLine(): void {
    if (this.isMidLine) this.stream("\n");
  }

  /** Writes a line, above the prompt if one is open. */
  say(...spans: Span[]): void {
    this.endLine();
    const { reader, output } = this;
    const rows = this.erasePrompt();
    output.write(`${render(spans, output)}\n${"\n".repeat(rows ?? 0)}`);
    reader?.prompt(true);
  }

  /** Anything but yes is no. Undefined where there was no answer. */
  confirm(question: string): Promise<boolean | undefined> {
    return this.keyboard.claim((ask) => confirm(ask, question));
  }

  get canRedraw(): boolean {
    return process.env.TERM !== "dumb";
  }

  /** How many rows the cursor went up. Undefined where nothing was erased. */
  private erasePrompt(): number | undefined {
    const { reader, output } = this;
    if (!reader || !this.canRedraw) return undefined;
    const { rows } = reader.getCursorPos();
    moveCursor(output, 0, -rows);
    cursorTo(output, 0);
    clearScreenDown(output);
    return rows;
  }

  protected async read({ lines = [], prompt, signal, begun, isAwaited }: LineRequest): Promise<LineResult> {
    const { input, output } = this;
    if (signal?.aborted || !input.readable) return { text: "", cursor: 0, ...begun, end: "closed" };
    this.endLine();
    for (const line of lines) this.say(...line);
    const reader = (this.reader = createInterface({ input, output, historySize: 0 }));
    const promptText = (): string => render([isAwaited?.() ? WAITS : "", prompt()], output);
    const draw = (): void => {
      const text = promptText();
      if (text === reader.getPrompt()) return;
      reader.setPrompt(text);
      if (this.canRedraw) reader.prompt(true);
      else output.write(`\n${text}${reader.line}`);
    };
    reader.setPrompt(promptText());
    if (begun) Object.assign(reader, { line: begun.text, cursor: begun.cursor });
    reader.prompt(true);
    if (!this.canRedraw) output.write(reader.line);
    return new Promise((resolve) => {
      const pasted: string[] = [];
      let isSetAside = false;
      let idleTicks = 0;
      const close = (): void => reader.close();
      const setAside = (): void => ((isSetAside = true), close());
      const ticking = setInterval(() => {
        // A countdown would fill a terminal that cannot redraw.
        if (this.canRedraw || isAwaited) draw();
        idleTicks = isAwaited?.() && reader.line === "" ? idleTicks + 1 : 0;
        if (idleTicks * TICK_MS > PAUSE_MS) setAside();
      }, TICK_MS);
      const onKeys = (keys: Buffer): void => {
        idleTicks = 0;
        // A tab in a paste comes with other keys.
        if (String(keys) === "\t" && isAwaited?.()) setAside();
      };
      input.prependListener("data", onKeys);
      signal?.addEventListener("abort", close);
      // The lines of a paste come together, and are one answer.
      reader.on("line", (line) => void (pasted.push(line) === 1 && setImmediate(close)));
      reader.on("SIGINT", () => (isAwaited ? setAside() : close(), interrupt()));
      reader.once("close", () => {
        clearInterval(ticking);
        input.off("data", onKeys);
        signal?.removeEventListener("abort", close);
        const { line, cursor } = reader;
        // A message of several lines was pasted, and waits for Enter.
        const isHeld = isAwaited !== undefined && pasted.length > (line ? 0 : 1);
        const text = [...pasted, ...(line || isHeld ? [line] : [])].join("\n");
        const end = pasted.length > 0 && !isHeld ? "entered" : isSetAside || isHeld ? "set aside" : "closed";
        const isErased = end === "set aside" && this.erasePrompt() !== undefined;
        this.reader = undefined;
        if (!isErased && (end !== "entered" || line !== "")) output.write("\n");
        resolve({ end, text, cursor: isHeld ? text.length : cursor });
      });
    });
  }

  /** Raw mode also brings out a line that was begun and not ended. */
  private async drain(quietMs: number): Promise<string | undefined> {
    const { input } = this;
    if (!input.readable) return undefined;
    const heard: Buffer[] = [];
    const isQuiet = await new Promise<boolean>((resolve) => {
      const end = (result: boolean): void => {
        clearTimeout(timer);
        input.off("data", onData);
        resolve(result);
      };
      // A timer can fire before waiting input is read; an immediate comes after.
      const timer = setTimeout(() => {
        const count = heard.length;
        setImmediate(() => void (heard.length > count || end(true)));
      }, quietMs);
      const onData = (keys: Buffer): void => {
        heard.push(keys);
        timer.refresh();
        if (!keys.includes(CTRL_C)) return;
        end(false);
        interrupt();
      };
      input.setRawMode(true).on("data", onData).resume();
    });
    if (input.readable) input.setRawMode(false).pause();
    return isQuiet ? Buffer.concat(heard).toString() : undefined;
  }
}

/** In raw mode Ctrl-C is only a key. Windows would end a process that signals itself, with no clean-up. */
export function interrupt(): void {
  if (!process.emit("SIGINT", "SIGINT")) process.exit(130);
}
