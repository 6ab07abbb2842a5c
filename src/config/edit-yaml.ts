import { spliced, withoutItem } from "./edit-text";
import type { KeyPath } from "./layers";
import { yaml } from "./yaml-file";

/**
 * Replaces or removes one value in the text itself: printing the document again would reflow the rest. Returns nothing
 * where the value is reached through an alias.
 */
export function withYamlValue(text: string, path: KeyPath, value: string | undefined): string | undefined {
  const { parseDocument, isNode, isSeq } = yaml();
  const document = parseDocument(text, { keepSourceTokens: true });
  const node: unknown = document.getIn(path, true);
  const list: unknown = document.getIn(path.slice(0, -1), true);
  if (!isNode(node) || !node.range) return undefined;
  const start = node.range[0];
  const end = start + text.slice(start, node.range[1]).trimEnd().length;
  // JSON is YAML too, and its quotes are right in any place.
  if (value !== undefined || !isSeq(list)) return spliced(text, start, end, JSON.stringify(value ?? []));
  const { srcToken } = list;
  if (srcToken?.type !== "block-seq" && srcToken?.type !== "flow-collection") return undefined;
  const marks = srcToken.items
    .flatMap((item) => item.start)
    .filter(({ type }) => type === "comma" || type === "seq-item-ind")
    .map(({ offset }) => offset);
  const before = marks.findLast((offset) => offset < start);
  const after = marks.find((offset) => offset >= end);
  return list.flow ? withoutItem(text, start, end, before, after) : withoutItem(text, before!, end);
}
