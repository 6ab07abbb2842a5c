import type { LivePolicy } from "../config/live-policy";
import type { Tool } from "../gate/tool";
import { parseRule } from "../policy/rule";
import { fitsWildcards } from "../policy/words";

/** A bare word is a tool's name, which is easy to take for a program's or a folder's. */
export function idleRestrictions({ entries }: LivePolicy, tools: readonly Tool[]): string[] {
  return entries.flatMap(({ setting, value, source }) => {
    const rule = setting === "ask" || setting === "deny" ? parseRule(value) : undefined;
    if (rule?.kind !== "tool" || tools.some(({ name }) => fitsWildcards(rule.name, name.toLowerCase(), "*"))) return [];
    const hint = `For a program write run(${value} *), and for a path read(${value}).`;
    return `The ${setting} rule "${value}" in ${source} names no tool of this run, so it stops nothing. ${hint}`;
  });
}
