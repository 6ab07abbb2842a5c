import { clearScreenDown, createInterface, cursorTo, moveCursor, type Interface } from "node:readline";
import { render, type Span } from "./terminal-text";

/** Input has stopped once none came for this long. */
const QUIET_MS = 40;
const CTRL_C = 3;

export interface Question {
  /** Shown above the prompt. */
  readonly lines?: readonly (readonly Span[])[];
  /** Asked for again and again, so that it can count down. */
  readonly prompt: () => string;
  readonly signal?: AbortSignal;
  /** Earlier answers, newest first, for the arrow keys. The answer is added. */
  readonly history?: string[];
}

/** The person's terminal. Prompts go to standard error, so that standard output can be piped. */
export class Terminal {
  private readonly input = process.stdin;
  private readonly output = process.stderr;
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
    const rows = reader && this.canRedraw ? reader.getCursorPos().rows : undefined;
    if (rows !== undefined) {
      moveCursor(output, 0, -rows);
      cursorTo(output, 0);
      clearScreenDown(output);
    }
    output.write(`${render(spans, output)}\n${"\n".repeat(rows ?? 0)}`);
    reader?.prompt(true);
  }

  /** A line that was typed after the question appeared. Undefined at the end of input, on Ctrl-C, or once `signal` aborts. */
  async ask({ lines = [], prompt, signal, history }: Question): Promise<string | undefined> {
    const { input, output } = this;
    if (signal?.aborted || !input.readable) return undefined;
    if (!(await this.discardTyped()) || signal?.aborted || !input.readable) return void this.release();
    this.endLine();
    for (const line of lines) this.say(...line);
    const reader = (this.reader = createInterface({ input, output, history, historySize: history ? 100 : 0 }));
    const draw = (): void => {
      const text = render([prompt()], output);
      if (text === reader.getPrompt()) return;
      reader.setPrompt(text);
      reader.prompt(true);
    };
    reader.setPrompt("");
    draw();
    const ticking = this.canRedraw ? setInterval(draw, 250) : undefined;
    return new Promise((resolve) => {
      const pasted: string[] = [];
      const close = (): void => reader.close();
      signal?.addEventListener("abort", close);
      // The lines of a paste come together, and are one answer.
      reader.on("line", (line) => void (pasted.push(line) === 1 && setImmediate(close)));
      reader.on("SIGINT", () => (close(), interrupt()));
      reader.once("close", () => {
        clearInterval(ticking);
        signal?.removeEventListener("abort", close);
        this.reader = undefined;
        if (pasted.length === 0 || reader.line !== "") output.write("\n");
        resolve(pasted.length > 0 ? [...pasted, ...(reader.line ? [reader.line] : [])].join("\n") : undefined);
      });
    });
  }

  /** Anything but yes is no. Undefined where there was no answer. */
  async confirm(question: string, signal?: AbortSignal): Promise<boolean | undefined> {
    const answer = await this.ask({ prompt: () => `${question} [y/N] `, signal });
    return answer === undefined ? undefined : /^y(es)?$/i.test(answer.trim());
  }

  private get canRedraw(): boolean {
    return process.env.TERM !== "dumb";
  }

  /** Raw mode also brings out a line that was begun and not ended. False where Ctrl-C came meanwhile. */
  private discardTyped(): Promise<boolean> {
    const { input } = this;
    return new Promise((resolve) => {
      let hasHeard = false;
      const end = (isQuiet: boolean): void => {
        clearTimeout(timer);
        input.off("data", onData);
        resolve(isQuiet);
      };
      // A timer can fire before waiting input is read; an immediate comes after.
      const timer = setTimeout(() => {
        hasHeard = false;
        setImmediate(() => void (hasHeard || end(true)));
      }, QUIET_MS);
      const onData = (keys: Buffer): void => {
        hasHeard = true;
        timer.refresh();
        if (!keys.includes(CTRL_C)) return;
        end(false);
        interrupt();
      };
      input.setRawMode(true).on("data", onData).resume();
    });
  }

  private release(): void {
    if (this.input.readable) this.input.setRawMode(false).pause();
  }
}

/** In raw mode Ctrl-C is only a key. Windows would end a process that signals itself, with no clean-up. */
function interrupt(): void {
  if (!process.emit("SIGINT", "SIGINT")) process.exit(130);
}
