import { messageOf } from "../policy/errors";
import { MODE_NAMES, parseMode } from "../policy/modes";
import { parseRule } from "../policy/rule";
import type { SettingsLayer } from "./layers";
import { serverValues } from "./mcp-servers";

const RULE_LISTS = ["allow", "ask", "deny"] as const;
const SINGLE_VALUES = ["defaultMode", "model", "baseUrl", "subagentMode", "subagentModel", "tokenBudget"] as const;
const SETTINGS = [...RULE_LISTS, ...SINGLE_VALUES, "mcpServers"] as const;

export type SettingName = (typeof SETTINGS)[number];

/** One rule or value, and where it was found. */
export interface Entry {
  readonly setting: SettingName;
  readonly value: string;
  readonly source: string;
  readonly origin: SettingsLayer["origin"];
  readonly root?: string;
}

/** A layer's settings as entries. A bad allow rule is only reported; any other fault throws. */
export function entriesOf(layer: SettingsLayer, warn: (message: string) => void): Entry[] {
  const { source, origin, root } = layer;
  const entries: Entry[] = [];
  for (const [name, held] of Object.entries(layer.values)) {
    if (held === undefined || held === null || held === "") continue;
    const at = (index?: number): string => {
      const line = layer.lineOf?.(name, index);
      return line === undefined ? source : `${source}, line ${line}`;
    };
    const setting = SETTINGS.find((known) => known.toLowerCase() === name.toLowerCase());
    if (!setting) {
      const known = SETTINGS.map((each) => `assent.${each}`).join(", ");
      throw new Error(`${at()}: assent.${name} is not a setting, so nothing in it is enforced. Use ${known}.`);
    }
    if (setting === "mcpServers") {
      entries.push(...serverValues(held, origin, at).map((value) => ({ setting, value, source, origin, root })));
      continue;
    }
    const isList = RULE_LISTS.some((list) => list === setting);
    for (const [index, item] of (isList && Array.isArray(held) ? (held as unknown[]) : [held]).entries()) {
      try {
        const value = checked(setting, item, isList);
        if (value !== "") entries.push({ setting, value, source, origin, root });
      } catch (error) {
        const fault = `${at(index)}: ${JSON.stringify(item)} in assent.${setting} cannot be read: ${messageOf(error)}.`;
        if (setting !== "allow") throw new Error(fault, { cause: error });
        warn(`${fault} It is skipped.`);
      }
    }
  }
  return entries;
}

function checked(setting: SettingName, item: unknown, isRule: boolean): string {
  if (setting === "tokenBudget") {
    if (!Number.isSafeInteger(item) || (item as number) < 0) throw new Error("it is not a whole number of tokens");
    return String(item);
  }
  if (typeof item !== "string") throw new Error("it is not text in quotes");
  const value = item.trim();
  if (isRule && value !== "") parseRule(value);
  if (setting !== "defaultMode" && setting !== "subagentMode") return value;
  const mode = parseMode(value);
  if (!mode) throw new Error(`the modes are ${MODE_NAMES.join(", ")}`);
  return mode;
}
