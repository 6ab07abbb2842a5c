import { groupBy } from "../../base/records";
import type { Rule } from "../../policy/rule";
import { bareRule } from "../../policy/run-match";
import { fitsWildcards, WILDCARD } from "../../policy/words";
import type { LintEntry } from "./finding";

export interface Known {
  readonly entry: LintEntry;
  readonly rule: Rule;
  readonly index: number;
}

/** From here on a glob's text says nothing of what it matches. */
const GLOB_SYNTAX = /^.*\|.*|[{[(\\"!+@].*/s;

/**
 * Spares comparing each rule with all others. A rule can hide only those that hold all of its literal words, so it is
 * filed under the rarest of them.
 */
export class Candidates {
  private readonly filed: Map<string, Known[]>;
  /** The tool names that may hide a rule of another kind. */
  private readonly wideTools: readonly Known[];

  constructor(all: readonly Known[]) {
    const needs = new Map(all.map((known) => [known, keysOf(known.rule, literalWords(known))]));
    const uses = groupBy([...needs.values()].flat(), (key) => key);
    const rarer = (a: string, b: string): string => (uses.get(b)!.length <= uses.get(a)!.length ? b : a);
    this.filed = groupBy(all, (known) => needs.get(known)!.reduce(rarer));
    this.wideTools = all.filter(({ rule }) => rule.kind === "tool" && fitsWildcards(rule.name, "execute_command", "*"));
  }

  /** The first written of the rules that `hides` holds for. One of the same sort comes before a tool's name. */
  first({ rule }: Known, hides: (other: Known) => boolean): Known | undefined {
    const found = keysOf(rule, wordsIn(textOf(rule))).flatMap((key) => this.filed.get(key)?.find(hides) ?? []);
    return found.sort((a, b) => a.index - b.index)[0] ?? this.wideTools.find(hides);
  }
}

function keysOf(rule: Rule, words: readonly string[]): string[] {
  const group = groupOf(rule);
  return [...new Set(["", ...words])].map((word) => `${group}\n${word}`);
}

/** Only rules of one group can hide each other, but for tool names. */
function groupOf(rule: Rule): string {
  if (rule.kind === "run") return `run ${bareRule(rule.words)[0]}`;
  if (rule.kind === "exact") return `exact ${rule.line}`;
  return "glob" in rule ? "path" : "host" in rule ? "host" : rule.kind;
}

function literalWords({ rule, entry }: Known): string[] {
  let text = textOf(rule);
  if ("glob" in rule) text = text.replace(GLOB_SYNTAX, "*");
  else if (rule.kind === "run" && entry.setting !== "allow") {
    // A restriction matches other spellings of its program and options.
    const [, ...args] = bareRule(rule.words);
    text = args.filter((word) => !word.startsWith("-")).join(" ");
  }
  return wordsIn(text).filter((word) => !/[*?]/.test(word));
}

function textOf(rule: Rule): string {
  if (rule.kind === "run") return rule.words.join(" ");
  return "glob" in rule ? rule.glob : "host" in rule ? rule.host : "name" in rule ? rule.name : "";
}

function wordsIn(text: string): string[] {
  return text.replaceAll(WILDCARD, "*").split(/[^\p{L}\p{N}*?]+/u);
}
