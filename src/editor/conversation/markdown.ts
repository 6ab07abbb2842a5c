import MarkdownIt, { type RendererRule } from "markdown-it";
import { visible } from "../../base/text";
import { parseLink } from "./links";

const markdown = new MarkdownIt({ html: false, linkify: true }).disable("image");
// Else file names such as main.py would be taken for sites.
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
markdown.validateLink = (href) => parseLink(href) !== undefined;

const { rules } = markdown.renderer;
const escaped = (text: string): string => markdown.utils.escapeHtml(visible(text));

// With an `href`, the editor would follow the link by itself, unasked. The tooltip is always the true target.
rules.link_open = (tokens, index) => {
  const href = escaped(String(tokens[index]!.attrGet("href")));
  return `<a role="link" tabindex="0" data-link="${href}" title="${href}">`;
};

rules.code_inline = (tokens, index) => `<code>${escaped(tokens[index]!.content)}</code>`;

const codeBlock: RendererRule = (tokens, index) => {
  const { info, content } = tokens[index]!;
  const language = `<span>${escaped(info.trim().split(/\s/)[0] ?? "")}</span>`;
  const code = `<pre tabindex="0"><code>${escaped(content.replace(/\n$/, ""))}</code></pre>`;
  return `<div class="code"><div class="bar">${language}<button class="quiet" data-copy>Copy</button></div>${code}</div>`;
};
rules.fence = rules.code_block = codeBlock;

// The content policy allows no `style` attribute.
rules.th_open = rules.td_open = (tokens, index) => {
  const token = tokens[index]!;
  return `<${token.tag} class="${/right|center/.exec(String(token.attrGet("style")))?.[0] ?? "left"}">`;
};

/** HTML that is safe to insert, whatever the text holds. */
export function renderMarkdown(text: string): string {
  return markdown.render(text);
}
