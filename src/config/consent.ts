import type { Mode } from "../policy/modes";
import type { Choices } from "../store/choices";
import type { Entry } from "./entries";

export type ConsentEntry = Pick<Entry, "source" | "setting" | "value" | "root">;

const LOOSENESS: readonly Mode[] = ["plan", "dont_ask", "default", "accept_edits", "bypass_permissions"];

/** Whether an entry counts only once accepted: it comes from the workspace, and loosens or names an endpoint. */
export function needsConsent({ origin, setting, value }: Entry, userMode: Mode): boolean {
  if (origin === "user" || setting === "ask" || setting === "deny") return false;
  return setting !== "defaultMode" || isLooser(value as Mode, userMode);
}

export function isLooser(mode: Mode, than: Mode): boolean {
  return LOOSENESS.indexOf(mode) > LOOSENESS.indexOf(than);
}

export function consentKey({ setting, value }: Pick<Entry, "setting" | "value">): string {
  return `${setting}: ${value}`;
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
