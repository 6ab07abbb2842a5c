import { isRuleList } from "../policy/rule";
import { secretsInRule } from "./rule-facts";
import { breadthOf } from "./lint/breadth";
import type { Finding, LintEntry } from "./lint/finding";
import { Shadows } from "./lint/shadows";
import { missingStar, misspelling, misspeltTool } from "./lint/spelling";

export interface RuleProblem<Linted extends LintEntry = LintEntry> extends Finding {
  readonly entry: Linted;
}

/** Stands for one name in a policy's `required_tools`. */
export const POLICY_TOOL = "required_tools";

/** At most one problem for each rule, the gravest. Entries that are neither rules nor a `POLICY_TOOL` are passed over. */
export function lintRules<Linted extends LintEntry>(
  entries: readonly Linted[],
  platform: NodeJS.Platform = process.platform,
): RuleProblem<Linted>[] {
  const rules = entries.filter(({ setting }) => isRuleList(setting));
  const shadows = new Shadows(rules, platform);
  return [...rules, ...entries.filter(({ setting }) => setting === POLICY_TOOL)].flatMap((entry) => {
    const finding =
      entry.setting === POLICY_TOOL
        ? misspeltTool(entry.value)
        : (secretIn(entry) ??
          misspelling(entry, platform) ??
          shadows.over(entry) ??
          breadthOf(entry) ??
          missingStar(entry));
    return finding ? { ...finding, entry } : [];
  });
}

function secretIn({ value }: LintEntry): Finding | undefined {
  const secrets = secretsInRule(value);
  if (secrets.length === 0) return undefined;
  const message = "This rule seems to hold a secret. Take it out, and change the secret if the file was shared.";
  const masked = secrets.reduce((text, secret) => text.replaceAll(secret, "*"), value);
  // Within quotes or an exact line, a star is only a star.
  const isWildcard = /^run\([^'"]*\)$/.test(masked.replace(/=(["'])\*\1/g, "=*"));
  return { kind: "secret", message, replacement: isWildcard ? masked.replace(/=(["'])\*\1/g, "=*") : undefined };
}
