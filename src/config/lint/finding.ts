import { parseRule, type Rule } from "../../policy/rule";
import { orUndefined } from "../../base/errors";

export interface LintEntry {
  /** `allow`, `ask` or `deny`. */
  readonly setting: string;
  /** The rule as it is written, which may be unreadable. */
  readonly value: string;
  readonly source?: string;
  readonly root?: string;
  /** Where it holds on one surface only. */
  readonly path?: readonly (string | number)[];
}

export interface Finding {
  /** An `unreadable` rule does not load; a `misspelt` one does, and misses what was meant. */
  readonly kind: "secret" | "unreadable" | "misspelt" | "shadowed" | "broad";
  readonly message: string;
  /** The rule that was probably meant. */
  readonly replacement?: string;
}

export function readable(text: string): Rule | undefined {
  return orUndefined(() => parseRule(text));
}
