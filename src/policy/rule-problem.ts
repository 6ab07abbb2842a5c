import { messageOf } from "./errors";
import { parseRule } from "./rule";
import { holdsSecret } from "./secret-text";

/** Why this text cannot be saved as a rule. */
export function ruleProblem(rule: string): string | undefined {
  try {
    parseRule(rule);
  } catch (error) {
    return `Not a rule: ${messageOf(error)}.`;
  }
  return holdsSecret(rule) ? "This rule seems to hold a secret. Put * in its place." : undefined;
}
