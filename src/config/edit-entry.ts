import { isDeepStrictEqual } from "node:util";
import { yaml } from "./yaml-file";
import { spliced, withoutItem } from "./edit-text";
import { consentKey } from "./consent";
import { withSettingsValue } from "./edit-settings";
import { type ConfigEntry } from "./entries";
import { entriesIn, parseFile, type ConfigFile } from "./files";
import type { KeyPath } from "./layers";
import type { Surface } from "./options";
import { parseSettings } from "./settings-file";

/**
 * The text of `file` with an entry replaced or, without `value`, removed, wherever it stands now. Throws unless the
 * result loads and differs in just that.
 */
export function withEntry(
  given: string,
  file: string,
  entry: ConfigEntry,
  value: string | undefined,
  surface: Surface | undefined,
): string {
  const place = { ...entry, file };
  const read = (text: string): ConfigEntry[] => entriesIn(place, text, surface);
  const isIt = (other: ConfigEntry): boolean => consentKey(other) === consentKey(entry);
  const byHand = new Error(`Assent cannot change this without changing more of ${entry.source}. Edit it there.`);
  const before = read(given);
  let text = given;
  // From the last, so that the places of the others hold.
  for (const { path = [] } of before.filter(isIt).reverse()) {
    const { values } = parseFile(place, text);
    const held = path.reduce((within: unknown, step) => (within as Record<string, unknown>)[step], values);
    const isTools = typeof held === "string" && held.trim() !== entry.value && entry.setting === "allow";
    const written = isTools ? withTool(held, entry.value, value) : value;
    const changed = withValueAt(place, text, path, written);
    if (changed === undefined) throw byHand;
    text = changed;
  }
  const expected = before.flatMap((each) => (!isIt(each) ? each : value === undefined ? [] : { ...each, value }));
  if (!isDeepStrictEqual(read(text).map(consentKey), expected.map(consentKey))) throw byHand;
  return text;
}

/** `approve` may be one text, with commas. */
function withTool(tools: string, old: string, value: string | undefined): string {
  const names = tools.split(",").map((name) => name.trim());
  return names.flatMap((name) => (name === old ? (value ?? []) : name)).join(", ");
}

/** The text with one rule replaced or, without `value`, removed. Nothing where it is reached through an alias. */
export function withValueAt(place: ConfigFile, text: string, path: KeyPath, value?: string): string | undefined {
  if (parseFile(place, text).style === "yaml") return withYamlValue(text, path, value);
  return withSettingsValue(text, parseSettings(text, place.file).nodeAt(path)!, value);
}

/**
 * Replaces or removes one value in the text itself: printing the document again would reflow the rest. Returns nothing
 * where the value is reached through an alias.
 */
function withYamlValue(text: string, path: KeyPath, value: string | undefined): string | undefined {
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
