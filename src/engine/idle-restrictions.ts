import { itemsOf } from "../config/entries";
import type { LiveConfig } from "../config/live-config";
import type { Tool } from "../gate/tool";
import { toolsMeant } from "../policy/near-names";
import { isBareWord } from "../policy/restriction";
import { parseRule, toolName } from "../policy/rule";
import { fitsWildcards } from "../policy/words";

/** A bare word is a tool's name, which is easy to take for a program's or a folder's. */
export function idleRestrictions({ entries }: LiveConfig, tools: readonly Tool[]): string[] {
  const namesTool = (pattern: string): boolean =>
    [pattern, ...toolsMeant(pattern)].some((each) =>
      tools.some(({ name }) => fitsWildcards(each, name.toLowerCase(), "*")),
    );
  const ofPolicies = itemsOf(entries, "policies").flatMap(({ parsed: { name, required_tools = [] }, source }) => {
    const idle = required_tools.filter((tool) => !namesTool(toolName(tool)));
    const policy = `The policy “${name}” in ${source}`;
    return idle.map((tool) => `${policy} lists "${tool}", which names no tool of this run, so it stops nothing.`);
  });
  const ofRules = entries.flatMap(({ setting, value, source }) => {
    const rule = setting === "ask" || setting === "deny" ? parseRule(value) : undefined;
    if (rule?.kind !== "tool" || namesTool(rule.name)) return [];
    const effect = isBareWord(rule.name) ? "only a program of that name" : "nothing";
    const hint = `For a program write run(${value} *), and for a path read(${value}).`;
    return `The ${setting} rule "${value}" in ${source} names no tool of this run, so it stops ${effect}. ${hint}`;
  });
  return [...ofRules, ...ofPolicies];
}
