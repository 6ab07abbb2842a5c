import { stripComments, type Node } from "jsonc-parser";
import { withSettingsValue } from "../../config/edit-settings";
import { spliced } from "../../config/edit-text";

// The `modify` of jsonc-parser would reformat the lines beside a change, and drop comments with what it removes.

/** Adds a last element to an array or, with a `key`, a last property to an object. */
export function withChild(text: string, parent: Node, value: unknown, key?: string): string {
  const name = key === undefined ? "" : `${JSON.stringify(key)}: `;
  const last = parent.children?.at(-1);
  const lastEnd = last ? last.offset + last.length : parent.offset + 1;
  const close = parent.offset + parent.length - 1;
  if (last && !text.slice(parent.offset, last.offset).includes("\n"))
    return spliced(text, lastEnd, lastEnd, `,${name}${JSON.stringify(value)}`);

  const eol = (/\r?\n/.exec(text.slice(lastEnd)) ?? /\r?\n/.exec(text))?.[0] ?? "\n";
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const indentAt = (offset: number): string => /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))![0];
  const newLine = eol + (last ? indentAt(last.offset) : indentAt(parent.offset) + step);
  const lines = newLine + name + JSON.stringify(value, null, step).replaceAll("\n", newLine);
  // After any comments, which belong to what is there.
  const tail = text.slice(lastEnd, close);
  const at = lastEnd + tail.replace(/\r?\n\s*$/, "").length;
  const closing = last || at < close ? "" : eol + indentAt(parent.offset);
  return spliced(spliced(text, at, at, lines + closing), lastEnd, lastEnd, last ? "," : "");
}

/** Removes a value, and each array or object below the root that held nothing else. */
export function withoutValue(text: string, value: Node): string {
  const member = memberOf(value);
  const holder = member.parent!;
  const { offset, length } = memberOf(holder);
  const whole = text.slice(offset, offset + length);
  if (holder.parent && holder.children!.length === 1 && stripComments(whole) === whole)
    return withoutValue(text, holder);
  // A property goes with its comma, as an element does.
  return withSettingsValue(text, { ...member, parent: { ...holder, type: "array" } }, undefined);
}

/** A value with its key, where it has one. */
function memberOf(value: Node): Node {
  return value.parent?.type === "property" ? value.parent : value;
}
