import { selectAll, selectOne } from "css-select";
import { compile } from "html-to-text";
import { DomUtils, parseDocument, Parser } from "htmlparser2";

const MAX_DEPTH = 500;
const UNSEEN = "script, style, template, noscript, svg, title";
const AROUND_THE_TEXT = "nav, body > header, body > footer, [role=navigation]";

type Node = ReturnType<typeof parseDocument>["children"][number];
type Element = ReturnType<typeof DomUtils.findAll>[number];

const toText = compile({
  wordwrap: false,
  selectors: [
    { selector: "a", options: { hideLinkHrefIfSameAsText: true } },
    { selector: "img", format: "skip" },
    ...["h1", "h2", "h3", "h4", "h5", "h6"].map((selector) => ({ selector, options: { uppercase: false } })),
    // The library's own tables are padded into a grid, whose size a page could choose.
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
  checkDepth(html);
  const page = parseDocument(html).children;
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
    const parts = DomUtils.removeSubsets(all(selector));
    if (parts.length === 0) throw new Error(`Nothing at ${url.href} matches ${selector}.`);
    return { text: parts.map(textOf).join("\n\n"), links };
  }
  const main = selector ? undefined : all("main, [role=main]")[0];
  return { text: `${title}\n\n${(main && textOf(main)) || textOf(page)}`.trim(), links };
}

/** Parsing takes time by the square of the depth, and would hold up the editor. */
function checkDepth(html: string): void {
  let depth = 0;
  new Parser({
    onopentagname() {
      if (++depth > MAX_DEPTH) throw new Error(`The page nests elements more than ${MAX_DEPTH} deep.`);
    },
    onclosetag: () => void depth--,
  }).end(html);
}
