import { runInNewContext } from "node:vm";
import { Markdown, setCapabilities, type MarkdownTheme } from "@earendil-works/pi-tui";
import { styled, type Style } from "../../approvers/terminal-text";
import { visible } from "../../base/text";

const MAX_PARSE_MS = 1000;
const FENCE = /^\s*(`{3,}|~{3,})(.*)/;

const paint =
  (style: Style) =>
  (text: string): string =>
    styled(style, text, process.stdout);

const THEME: MarkdownTheme = {
  heading: paint("cyan"),
  link: paint("cyan"),
  linkUrl: paint("dim"),
  code: paint("cyan"),
  codeBlock: (text) => text,
  codeBlockBorder: paint("dim"),
  codeBlockIndent: "",
  quote: paint("dim"),
  quoteBorder: paint("dim"),
  hr: paint("dim"),
  listBullet: paint("dim"),
  bold: paint("bold"),
  italic: paint("italic"),
  strikethrough: paint("strikethrough"),
  underline: paint("underline"),
};

// A terminal's hyperlink would hide where a model's link leads.
setCapabilities({ images: null, trueColor: false, hyperlinks: false });

/** Rows for the screen. Control characters are spelt out before the block is parsed. */
export function markdownRows(block: string, columns: number, timeout = MAX_PARSE_MS): string[] {
  const text = visible(block);
  const lines = text.split("\n");
  // The terminal wraps code, so that a long line is still one when it is copied.
  const hasCode = lines.some((line) => FENCE.test(line));
  const width = hasCode ? lines.reduce((widest, line) => Math.max(widest, line.length * 3), columns) : columns;
  const render = (): string[] => new Markdown(text, 0, 0, THEME).render(width).map((row) => row.trimEnd());
  try {
    // On some text the parser takes minutes, or overflows the stack.
    return runInNewContext("render()", { render }, { timeout }) as string[];
  } catch {
    return lines;
  }
}

/** Splits a reply into blocks. While it streams, later text can change only the last. */
export function blocksOf(text: string): string[] {
  const starts = [0];
  let [at, fence, followsBlank] = [0, "", false];
  for (const line of text.split("\n")) {
    if (!fence && followsBlank && /^\S/.test(line)) starts.push(at);
    const [, marks, rest = ""] = FENCE.exec(line) ?? [];
    if (marks && !fence && !rest.includes("`")) fence = marks;
    else if (fence && marks?.startsWith(fence) && rest.trim() === "") fence = "";
    followsBlank = line.trim() === "";
    at += line.length + 1;
  }
  return starts.map((start, index) => text.slice(start, starts[index + 1]));
}
