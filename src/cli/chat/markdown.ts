import { Markdown, setCapabilities, type MarkdownTheme } from "@earendil-works/pi-tui";
import { styled, type Style } from "../../approvers/terminal-text";
import { visible } from "../../base/text";

/** A longer block is shown as it is, since the parser takes quadratic time on some text. */
const MAX_BLOCK = 20_000;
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

/** Rows for the screen. Control characters are spelt out before the text is parsed. */
export function markdownRows(source: string, columns: number): string[] {
  const text = visible(source);
  try {
    if (text.length <= MAX_BLOCK) return new Markdown(text, 0, 0, THEME).render(columns).map((row) => row.trimEnd());
  } catch {
    // Nested too deeply for the parser.
  }
  return text.split("\n");
}

/** Splits a reply that still streams into the blocks that later text cannot change, and the rest. */
export function splitFinished(text: string): [finished: string, rest: string] {
  let [at, end, fence, followsBlank] = [0, 0, "", false];
  for (const line of text.split("\n")) {
    if (!fence && followsBlank && /^\S/.test(line)) end = at;
    const [, marks, rest = ""] = FENCE.exec(line) ?? [];
    if (marks && !fence && !rest.includes("`")) fence = marks;
    else if (fence && marks?.startsWith(fence) && rest.trim() === "") fence = "";
    followsBlank = line.trim() === "";
    at += line.length + 1;
  }
  return [text.slice(0, end), text.slice(end)];
}
