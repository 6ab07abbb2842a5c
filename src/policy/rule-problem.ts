import { messageOf } from "../base/errors";
import { parseRestriction } from "./restriction";
import { parseRule } from "./rule";
import { holdsSecret } from "./secret-text";

/** Why this text cannot be saved as a rule. */
export function ruleProblem(rule: string, list = "allow"): string | undefined {
  try {
    (list === "allow" ? parseRule : parseRestriction)(rule);
  } catch (error) {
    return `Not a rule: ${messageOf(error)}.`;
  }
  return holdsSecret(rule) ? "This rule seems to hold a secret. Put * in its place." : undefined;
}
