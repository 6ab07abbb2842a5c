import { messageOf } from "../../base/errors";
import { parseRestriction } from "../../policy/restriction";
import { oneLine } from "../../base/text";
import type { RuleList } from "../../policy/rule";
import { isJudgedByEffects, secretsInRule } from "../rule-facts";
import { readClaude } from "./claude";
import { isShared, lost, type Machine, type Reach, type SourceFile, type SourceRule } from "./translation";
import { readVsCode } from "./vscode";

export interface ImportNote {
  /** As its source has it, but cut short where it holds a secret. */
  readonly written: string;
  readonly list: SourceRule["list"];
  /** What it became; nothing where it was not carried. */
  readonly rules: readonly string[];
  readonly reason: string;
}

export interface Conversion {
  readonly rules: Readonly<Record<RuleList, readonly string[]>>;
  /** Those of `rules` that only came along from a file that the team does not share. */
  readonly unshared: Conversion["rules"];
  readonly notCarried: readonly ImportNote[];
  /** Carried, but with another meaning. */
  readonly changed: readonly ImportNote[];
}

/** `others` are that product's files whose restrictions hold beside the chosen one's rules. */
export function convert(chosen: SourceFile, others: readonly SourceFile[], machine: Machine): Conversion {
  const reading = (chosen.product === "claude" ? readClaude : readVsCode)(chosen, others, machine);
  const [own, beside] = [reading.own.map(loadable), reading.beside.map(loadable)];
  const gaps = [...own, ...beside].filter(({ list, fallsShort }) => list !== "allow" && fallsShort);
  const kept = own.map((rule) => {
    const gap = isAllowing(rule) ? gaps.find((each) => mayLimit(each, rule, machine)) : undefined;
    if (!gap) return rule;
    const why = `${oneLine(gap.written, 80)} in ${gap.source} limits it, and cannot be carried in full`;
    return { ...rule, ...lost(why) };
  });
  const allowing = kept.filter(isAllowing);
  const along = beside
    .filter((rule) => rule.list !== "allow" && rule.rules.length > 0)
    .filter((rule) => allowing.some((allow) => mayLimit(rule, allow, machine)))
    .map((rule) => ({ ...rule, reason: `it comes from ${rule.source}, and limits an imported allow rule` }));
  const all = [...kept, ...along];
  const listed = (list: RuleList, among = all): string[] => [
    ...new Set(among.flatMap((rule) => (rule.list === list ? rule.rules : []))),
  ];
  const personal = others.filter((file) => !isShared(file)).map(({ label }) => label);
  const shared = all.filter(({ source }) => !personal.includes(source));
  const unshared = (list: RuleList): string[] => {
    const known = new Set(listed(list, shared));
    return listed(list).filter((rule) => !known.has(rule));
  };
  const notes = all.flatMap(({ written, list, rules, reason }) => (reason ? { written, list, rules, reason } : []));
  return {
    rules: { allow: listed("allow"), ask: listed("ask"), deny: listed("deny") },
    unshared: { allow: [], ask: unshared("ask"), deny: unshared("deny") },
    notCarried: notes.filter(({ rules }) => rules.length === 0),
    changed: notes.filter(({ rules }) => rules.length > 0),
  };
}

function isAllowing({ list, rules }: SourceRule): boolean {
  return list === "allow" && rules.length > 0;
}

function loadable(given: SourceRule): SourceRule {
  const rule = withoutSecret(given);
  try {
    if (rule.list !== "allow") rule.rules.forEach(parseRestriction);
    return rule;
  } catch (error) {
    return { ...rule, ...lost(`Assent cannot spell it: ${messageOf(error)}`, rule.reach) };
  }
}

function withoutSecret(rule: SourceRule): SourceRule {
  if ([rule.written, ...rule.rules].flatMap(secretsInRule).length === 0) return rule;
  const written = `${/^(\w+\(|")([a-z]{1,12} )?/.exec(rule.written)?.[0] ?? ""}…`;
  return { ...rule, ...lost("it holds a secret", rule.reach), written };
}

/** Whether a restriction may stop some call that the allow rule, as it reads here, lets through. */
function mayLimit({ reach }: SourceRule, allow: SourceRule, { platform }: Machine): boolean {
  const { area } = allow.reach;
  if (reach.area === "none" || area === "none") return false;
  if (reach.area === area) {
    const [a, b] = [startOf(reach), startOf(allow.reach)];
    return a.startsWith(b) || b.startsWith(a);
  }
  if (reach.area === "tool" || area === "tool") return false;
  // An exact line is allowed all of its effects.
  if (area === "command") return reach.area !== "web" && allow.rules.some((rule) => rule.startsWith("exact("));
  // A path or host rule also lets through the commands that are judged by their effects.
  if (reach.area === "command") {
    const words = startOf(reach).split(" ");
    const isWebClient = /^(curl|wget|iwr|irm|invoke-(web|rest))/.test(words[0]!);
    if (words[0] === "") return true;
    return area === "web" ? isWebClient : isJudgedByEffects(words.slice(0, words[0] === "git" ? 2 : 1), platform);
  }
  return reach.area === "read" && area === "edit";
}

function startOf({ start = "" }: Reach): string {
  return start.toLowerCase().replace(/^\.\//, "").replace(/["']/g, "");
}
