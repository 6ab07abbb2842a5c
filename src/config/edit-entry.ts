import { isDeepStrictEqual } from "node:util";
import { consentKey } from "./consent";
import { withSettingsValue } from "./edit-settings";
import { withYamlValue } from "./edit-yaml";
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
