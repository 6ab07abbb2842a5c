import { selectAll, selectOne } from "css-select";
import { compile } from "html-to-text";
import { DomUtils, parseDocument, Parser } from "htmlparser2";

const MAX_DEPTH = 500;
const MAX_ELEMENTS = 50_000;
const MAX_MATCHES = 2000;
const UNSEEN = "script, style, template, noscript, svg, title";
const AROUND_THE_TEXT = "nav, body > header, body > footer, [role=navigation]";

type Node = ReturnType<typeof parseDocument>["children"][number];
type Element = ReturnType<typeof DomUtils.findAll>[number];

const toText = compile({
  wordwrap: false,
  formatters: {
    item(element, walk, builder) {
      builder.openBlock({ leadingLineBreaks: 1 });
      builder.addInline("- ");
      walk(element.children, builder);
      builder.closeBlock({ trailingLineBreaks: 1 });
    },
  },
  selectors: [
    { selector: "a", options: { hideLinkHrefIfSameAsText: true } },
    { selector: "img", format: "skip" },
    ...["h1", "h2", "h3", "h4", "h5", "h6"].map((selector) => ({ selector, options: { uppercase: false } })),
    // The library's own lists, quotes and tables pad each line, by as much as a page chooses.
    ...["ul", "ol", "blockquote"].map((selector) => ({ selector, format: "block" })),
    { selector: "li", format: "item" },
    { selector: "tr", format: "block", options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
    ...["td", "th"].map((selector) => ({ selector, format: "inlineSurround", options: { suffix: " | " } })),
  ],
});

export interface Readable {
  readonly text: string;
  /** Absolute, and without fragments. */
  readonly links: readonly string[];
}

/** The text of what a selector matches; without one, of the page's main part. */
export function readable(html: string, url: URL, selector?: string): Readable {
  const page = parseDocument(bounded(html));
  const all = (query: string): Element[] => selectAll<Node, Element>(query, page);
  const textOf = (nodes: Node | Node[]): string => toText(DomUtils.getOuterHTML(nodes)).trim();
  const title = DomUtils.textContent(selectOne<Node, Element>("title", page) ?? []).trim();
  const base = URL.parse(all("base[href]")[0]?.attribs.href ?? "", url.href) ?? url;
  for (const { attribs } of all("a[href]")) {
    const target = attribs.href!.startsWith("#") ? null : URL.parse(attribs.href!, base.href);
    if (target) attribs.href = target.href;
    else delete attribs.href;
  }
  const links = [...all("main a[href]"), ...all("a[href]")].map(({ attribs }) => attribs.href!.split("#")[0]!);
  for (const element of all(selector ? UNSEEN : `${UNSEEN}, ${AROUND_THE_TEXT}`)) {
    element.children = [];
    element.name = "span";
  }
  if (selector && selector !== ":root") {
    const matches = all(selector);
    if (matches.length === 0) throw new Error(`Nothing at ${url.href} matches ${selector}.`);
    const parts = DomUtils.removeSubsets(matches.slice(0, MAX_MATCHES)).map(textOf);
    if (matches.length > MAX_MATCHES) parts.push(`[${matches.length - MAX_MATCHES} more matches not shown.]`);
    return { text: parts.join("\n\n"), links };
  }
  const main = selector ? undefined : all("main, [role=main]")[0];
  return { text: `${title}\n\n${(main && textOf(main)) || textOf(page)}`.trim(), links };
}

/** Conversion holds up the editor, for a time that grows with the elements and with the square of their depth. */
function bounded(html: string): string {
  let [depth, elements, kept] = [0, 0, html];
  const parser: Parser = new Parser({
    onopentagname() {
      if (++depth > MAX_DEPTH) throw new Error(`The page nests elements more than ${MAX_DEPTH} deep.`);
      if (++elements <= MAX_ELEMENTS) return;
      kept = `${html.slice(0, parser.startIndex)}<p>[The page is cut after ${MAX_ELEMENTS} elements.]`;
      parser.pause();
    },
    onclosetag: () => void depth--,
  });
  parser.end(html);
  return kept;
}
