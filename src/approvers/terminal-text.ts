import { styleText } from "node:util";
import { visible } from "../base/text";

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

/** Text of any origin, or such text in a style. */
export type Span = string | readonly [Style, string];

const DIFF_STYLES: Readonly<Record<string, Style>> = { "+": "green", "-": "red", "@": "cyan", "\\": "dim" };

/** For a line of a unified diff. Context has none. */
export function diffStyle(line: string): Style | undefined {
  return DIFF_STYLES[line.charAt(0)];
}

/** The only way to a terminal: control characters are spelt out, so that no text can move the cursor or hide a line. */
export function render(spans: readonly Span[], stream: NodeJS.WriteStream): string {
  // Node's own test knows NO_COLOR and TERM.
  const hasColours = stream.isTTY && stream.hasColors();
  return spans
    .map((span) => {
      if (typeof span === "string") return visible(span);
      return hasColours ? styleText(span[0], visible(span[1]), { validateStream: false }) : visible(span[1]);
    })
    .join("");
}
