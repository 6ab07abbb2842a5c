import { StringDecoder } from "node:string_decoder";
import { Editor, matchesKey, StdinBuffer, visibleWidth, type TUI } from "@earendil-works/pi-tui";
import { interrupt } from "../../approvers/terminal-io";
import { PAUSE_MS, type LineRequest, type LineResult } from "../../approvers/terminal-keyboard";
import { styled } from "../../approvers/terminal-text";

const TICK_MS = 100;
const PASTE = { on: "\x1b[?2004h", off: "\x1b[?2004l", start: "\x1b[200~", end: "\x1b[201~" };
/** Stands for a tab in the editor, which would turn one into spaces. */
const TAB = "␉";
/** Several lines that came at once, from a terminal that does not mark a paste. */
const UNMARKED_PASTE = /^\P{Cc}[\P{Cc}\t]*[\r\n]+[\P{Cc}\t][\P{Cc}\t\r\n]*$/u;

interface BoxHost {
  size(): { readonly rows: number };
  isWorking(): boolean;
  draw(): void;
  erase(): void;
}

const dim = (text: string): string => styled("dim", text, process.stderr);

/** The editor for a chat's messages. It has the keys only while `read` runs, and keeps its text in between. */
export class MessageBox {
  request: LineRequest | undefined;
  private readonly editor: Editor;
  private lastKeyAt = 0;

  constructor(private readonly host: BoxHost) {
    // The library's own screen would redraw the whole conversation. The editor needs no more of it than this.
    const screen = {
      requestRender: () => host.draw(),
      get terminal() {
        return host.size();
      },
    };
    const selectList = { selectedPrefix: dim, selectedText: dim, description: dim, scrollInfo: dim, noMatch: dim };
    this.editor = new Editor(screen as unknown as TUI, { borderColor: dim, selectList });
    this.editor.focused = true;
    process.once("exit", () => void (this.request && this.release()));
  }

  get text(): string {
    return this.editor.getExpandedText().replaceAll(TAB, "\t");
  }

  rows(prompt: string, columns: number): string[] {
    const indent = visibleWidth(prompt);
    const rows = this.editor.render(Math.max(columns - indent, 2));
    return rows.map((row, at) => {
      if (at === 0 || at === rows.length - 1) return dim("─".repeat(indent)) + row;
      // The terminal's own cursor shows in place of the editor's.
      const text = row.replace("\x1b[7m", "").replace("\x1b[0m", "").trimEnd();
      return (at === 1 ? styled("cyan", prompt, process.stderr) : " ".repeat(indent)) + text;
    });
  }

  read(request: LineRequest): Promise<LineResult> {
    const { editor, host } = this;
    const { signal, begun, isAwaited } = request;
    if (begun && begun.text !== this.text) editor.setText(begun.text.replaceAll("\t", TAB));
    return new Promise((resolve) => {
      const keys = new StdinBuffer();
      const finish = (end: LineResult["end"], text = this.text): void => {
        clearInterval(ticking);
        process.stdin.off("data", onData).off("end", close);
        signal?.removeEventListener("abort", close);
        keys.removeAllListeners().destroy();
        this.release();
        this.request = undefined;
        resolve({ end, text, cursor: text.length });
      };
      const close = (): void => finish("closed");
      const tick = (): void => {
        if (isAwaited?.() && this.text === "" && Date.now() - this.lastKeyAt > PAUSE_MS) finish("set aside");
        else host.draw();
      };
      const ticking = setInterval(tick, TICK_MS);
      const decoder = new StringDecoder();
      let isPasting = false;
      const onData = (bytes: Buffer): void => {
        const data = decoder.write(bytes);
        this.lastKeyAt = Date.now();
        isPasting ||= data.includes(PASTE.start);
        if (!isPasting && UNMARKED_PASTE.test(data)) this.paste(data);
        else if (data) keys.process(data);
        host.draw();
      };
      keys.on("paste", (text) => {
        isPasting = false;
        this.paste(text);
      });
      keys.on("data", (key) => {
        if (matchesKey(key, "tab") && isAwaited?.()) finish("set aside");
        else if (matchesKey(key, "ctrl+d") && this.text === "") close();
        else this.press(key);
      });
      editor.onSubmit = (text) => {
        if (text === "") return;
        editor.addToHistory(text);
        finish("entered", text.replaceAll(TAB, "\t"));
      };
      signal?.addEventListener("abort", close);
      this.request = request;
      process.stdin.on("data", onData).once("end", close);
      this.take();
    });
  }

  private press(key: string): void {
    const isWorking = this.host.isWorking();
    if (matchesKey(key, "ctrl+c") && !isWorking && this.text !== "") this.editor.setText("");
    else if (matchesKey(key, "ctrl+c") || (matchesKey(key, "escape") && isWorking)) interrupt();
    else if (matchesKey(key, "ctrl+z") && process.platform !== "win32") {
      this.release();
      process.kill(0, "SIGTSTP");
      this.take();
    } else if (!/[\x80-\x9f]/.test(key)) this.editor.handleInput(key);
  }

  /** The editor drops the other control characters itself. */
  private paste(text: string): void {
    this.editor.handleInput(PASTE.start + text.replaceAll("\t", TAB).replace(/[\x7f-\x9f]/g, "") + PASTE.end);
  }

  private take(): void {
    process.stdin.setRawMode(true).resume();
    process.stderr.write(PASTE.on);
    this.host.draw();
  }

  private release(): void {
    this.host.erase();
    process.stderr.write(PASTE.off);
    if (process.stdin.readable) process.stdin.setRawMode(false).pause();
  }
}
