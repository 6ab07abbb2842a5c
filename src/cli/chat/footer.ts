import { CURSOR_MARKER, truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";

/** The rows below the conversation, which are drawn again and again. All above them is the terminal's own scrollback. */
export class Footer {
  private drawn = "";
  /** The widths of the rows down to the cursor. A window that was narrowed has wrapped them. */
  private widths: number[] = [];

  constructor(private readonly output: NodeJS.WriteStream) {}

  /** One row holds the cursor's marker. */
  draw(rows: readonly string[], columns: number): void {
    const at = rows.findIndex((row) => row.includes(CURSOR_MARKER));
    const column = visibleWidth(rows[at]!.split(CURSOR_MARKER)[0]!);
    const cut = rows.map((row) => truncateToWidth(row.replace(CURSOR_MARKER, ""), columns, "…"));
    const below = rows.length - 1 - at;
    const text = `${cut.join("\n")}${below > 0 ? `\x1b[${below}A` : ""}\x1b[${column + 1}G`;
    if (text === this.drawn) return;
    this.output.write(this.erasure() + text);
    [this.drawn, this.widths] = [text, [...cut.slice(0, at).map(visibleWidth), column + 1]];
  }

  erase(): void {
    if (this.drawn) this.output.write(this.erasure());
    [this.drawn, this.widths] = ["", []];
  }

  private erasure(): string {
    const columns = this.output.columns || Infinity;
    const up = this.widths.reduce((rows, width) => rows + Math.max(1, Math.ceil(width / columns)), -1);
    // Erased from the second column on: at the screen's corner, tmux would first copy it all to the scrollback.
    return `${up > 0 ? `\x1b[${up}A` : ""}\x1b[2G\x1b[J\r\x1b[K`;
  }
}
