import MarkdownIt, { type RendererRule } from "markdown-it";
import { visible } from "../../../base/text";
import { highlighted } from "./highlight";
import { parseLink } from "../links";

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
  const [name, text] = [info.trim().split(/\s/)[0] ?? "", content.replace(/\n$/, "")];
  const language = `<span>${escaped(name)}</span>`;
  const code = `<pre tabindex="0"><code>${highlighted(visible(text), name) ?? escaped(text)}</code></pre>`;
  return `<div class="code"><div class="bar">${language}<button class="quiet" data-copy>Copy</button></div>${code}</div>`;
};
rules.fence = rules.code_block = codeBlock;

// The content policy allows no `style` attribute.
rules.th_open = rules.td_open = (tokens, index) => {
  const token = tokens[index]!;
  return `<${token.tag} class="${/right|center/.exec(String(token.attrGet("style")))?.[0] ?? "left"}"><div class="cell">`;
};
rules.th_close = rules.td_close = (tokens, index) => `</div></${tokens[index]!.tag}>`;

// In a list item, a leading `[ ]` or `[x]` becomes a box.
markdown.core.ruler.push("task_lists", ({ tokens, Token }) => {
  for (const [index, { content, children }] of tokens.entries()) {
    const item = tokens[index - 2];
    const box = item?.type === "list_item_open" ? /^\[[ x]\] /i.exec(content)?.[0] : undefined;
    if (!box || !children?.[0]?.content.startsWith(box)) continue;
    item!.attrSet("class", "boxed");
    children[0].content = children[0].content.slice(box.length);
    children.unshift(new Token(box === "[ ] " ? "open_box" : "ticked_box", "", 0));
  }
});
rules.open_box = () => '<i class="codicon codicon-circle-large" role="img" aria-label="To do"></i>';
rules.ticked_box = () => '<i class="codicon codicon-pass-filled" role="img" aria-label="Done"></i>';

/** HTML that is safe to insert, whatever the text holds. */
export function renderMarkdown(text: string): string {
  return markdown.render(text);
}
