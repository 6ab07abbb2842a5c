import type { Choices } from "../store/choices";
import { valueOf, type ConfigEntry } from "./entries";
import { optionNamed } from "./options";

export interface ConsentEntry extends Pick<ConfigEntry, "source" | "value" | "root"> {
  readonly setting: string;
}

/** Whether an entry counts only once accepted: it comes from the workspace, and loosens or names an endpoint. */
export function needsConsent(
  { origin, setting, parsed, key = "" }: ConfigEntry,
  users: readonly ConfigEntry[],
): boolean {
  if (origin === "user") return false;
  const option = optionNamed(setting);
  return option.loosens?.(parsed, option.many ? undefined : valueOf(users, setting), key) ?? true;
}

export function consentKey({ setting, value }: Pick<ConsentEntry, "setting" | "value">): string {
  return `${setting}: ${value}`;
}

export function consentEntryOf(key: string, root: string | undefined): ConsentEntry {
  const [setting = "", ...rest] = key.split(": ");
  return { setting, value: rest.join(": "), source: "your earlier answers", root };
}

export function withAnswers(choices: Choices, accepted: readonly string[], declined: readonly string[]): Choices {
  const merged = (old: readonly string[], added: readonly string[], removed: readonly string[]): string[] => {
    const keys = new Set([...old, ...added]);
    for (const key of removed) keys.delete(key);
    return [...keys];
  };
  return {
    ...choices,
    accepted: merged(choices.accepted, accepted, declined),
    declined: merged(choices.declined, declined, accepted),
  };
}
