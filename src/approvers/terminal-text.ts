import { styleText } from "node:util";
import { visible } from "../base/text";

export type Style = "bold" | "dim" | "italic" | "underline" | "strikethrough" | "red" | "green" | "yellow" | "cyan";

/** Text of any origin, or such text in a style. */
export type Span = string | readonly [Style, string];

const DIFF_STYLES: Readonly<Record<string, Style>> = { "+": "green", "-": "red", "@": "cyan", "\\": "dim" };

/** For a line of a unified diff. Context has none. */
export function diffStyle(line: string): Style | undefined {
  return DIFF_STYLES[line.charAt(0)];
}

/** The only way to a terminal: control characters are spelt out, so that no text can move the cursor or hide a line. */
export function render(spans: readonly Span[], stream: NodeJS.WriteStream): string {
  return spans
    .map((span) => (typeof span === "string" ? visible(span) : styled(span[0], visible(span[1]), stream)))
    .join("");
}

/** For text whose control characters are spelt out already. */
export function styled(style: Style, text: string, stream: NodeJS.WriteStream): string {
  // Node's own test knows NO_COLOR and TERM.
  return stream.isTTY && stream.hasColors() ? styleText(style, text, { validateStream: false }) : text;
}
