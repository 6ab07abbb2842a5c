import { readFileSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import path from "node:path";
import { applyEdits, createScanner, findNodeAtLocation, modify, parse, parseTree, type Node } from "jsonc-parser";
import writeFileAtomic from "write-file-atomic";
import { unlessMissing } from "../base/errors";
import { whileLocked } from "../store/replace-locked";
import { writeFailure } from "../store/write-failures";
import { spliced, withoutItem } from "./edit-text";
import { parseSettings } from "./settings-file";
import { readText } from "./text-file";

/** Adds to `assent.allow` in a settings file, and keeps the rest of it as it is. `lock` is a path in the store. */
export function addAllowRules(file: string, rules: readonly string[], lock: string): Promise<void> {
  return rewriteFile(file, lock, (text) => withRules(text, file, "allow", rules));
}

/** Changes a file that users write. A missing one is empty, and a byte order mark stays. */
export async function rewriteFile(file: string, lock: string, change: (text: string) => string): Promise<void> {
  const rewrite = async (): Promise<void> => {
    // Throws on another encoding, which writing the file back would damage.
    readText(file);
    const whole = unlessMissing(() => readFileSync(file, "utf8")) ?? "";
    const mark = whole.startsWith("\uFEFF") ? "\uFEFF" : "";
    const changed = mark + change(whole.slice(mark.length));
    if (changed === whole) return;
    await mkdir(path.dirname(file), { recursive: true });
    await writeFileAtomic(file, changed);
  };
  const blame = (name: string) => (error: unknown) => {
    throw writeFailure(name, error);
  };
  await whileLocked(lock, () => rewrite().catch(blame(file))).catch(blame(lock));
}

export function withRules(given: string, file: string, list: string, rules: readonly string[]): string {
  let text = given || "{\n}\n";
  const key = [...(file.endsWith(".code-workspace") ? ["settings"] : []), `assent.${list}`];
  const held = [parseSettings(text, file).values[list] ?? []].flat();
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = {
    insertSpaces: !indent.includes("\t"),
    tabSize: indent.length,
    eol: text.includes("\r\n") ? "\r\n" : "\n",
  };
  const isList = Array.isArray(
    key.reduce((value: unknown, name) => (value as Record<string, unknown> | undefined)?.[name], parse(text)),
  );
  const added = [...new Set(rules)].filter((rule) => !held.includes(rule));
  // `modify` goes over the whole text for each item, so it places only the first.
  const [first, rest] = [added.slice(0, 1), added.slice(1)];
  if (!isList) text = applyEdits(text, modify(text, key, [...held, ...first], { formattingOptions }));
  else if (first.length > 0) text = applyEdits(text, modify(text, [...key, -1], first[0], { formattingOptions }));
  if (rest.length > 0) text = withItemsAfter(text, findNodeAtLocation(parseTree(text)!, key)!.children!.at(-1)!, rest);
  // Where the list was spelt another way, there would now be two.
  parseSettings(text, file);
  return text;
}

/** Each new item is set off as the one before it is. */
function withItemsAfter(text: string, { offset, length }: Node, items: readonly string[]): string {
  const lead = text.slice(text.slice(0, offset).trimEnd().length, offset);
  return spliced(
    text,
    offset + length,
    offset + length,
    items.map((item) => `,${lead}${JSON.stringify(item)}`).join(""),
  );
}

/** Replaces or removes one value. `modify` would take the comments around it too. */
export function withSettingsValue(text: string, node: Node, value: string | undefined): string {
  const [start, end] = [node.offset, node.offset + node.length];
  if (value !== undefined || node.parent?.type !== "array")
    return spliced(text, start, end, JSON.stringify(value ?? []));
  const previous = node.parent.children!.at(-2);
  return withoutItem(text, start, end, previous && commaAfter(text, previous), commaAfter(text, node));
}

function commaAfter(text: string, { offset, length }: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset + length);
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}
