import { isDeepStrictEqual } from "node:util";
import picomatch from "picomatch";
import type { RunEffect } from "../../policy/effects";
import { RULE_LISTS, type Rule, type RuleList } from "../../policy/rule";
import { allowsRun, bareRule, restrictsRun } from "../../policy/run-match";
import { isSecretPath } from "../../policy/sensitive";
import { oneLine } from "../../base/text";
import { fitsWildcards, WILDCARD } from "../../policy/words";
import { isJudgedByEffects, mayForce, secretsInRule } from "../rule-facts";
import { Candidates, type Known } from "./candidates";
import { readable, type Finding, type LintEntry } from "./finding";

/** Which restrictions also cover a kind of rule, beside its own. */
const COVERED_BY: Partial<Record<Rule["kind"], readonly string[]>> = {
  edit: ["read"],
  delete: ["edit", "read"],
  send: ["fetch"],
};

/** Finds rules that change no decision. Where it cannot be sure, it finds nothing. */
export class Shadows {
  private readonly known = new Map<LintEntry, Known>();
  private readonly candidates: Candidates;

  constructor(
    entries: readonly LintEntry[],
    private readonly platform: NodeJS.Platform,
  ) {
    for (const [index, entry] of entries.entries()) {
      const rule = readable(entry.value);
      if (rule) this.known.set(entry, { entry, rule, index });
    }
    this.candidates = new Candidates([...this.known.values()]);
  }

  over(entry: LintEntry): Finding | undefined {
    const own = this.known.get(entry);
    if (!own) return undefined;
    const { rule } = own;
    const shadowed = (message: string): Finding => ({ kind: "shadowed", message });
    if (entry.setting === "allow" && rule.kind === "run" && isJudgedByEffects(rule.words, this.platform)) {
      const advice = "Allow those with read(…), edit(…), delete(…) or fetch(…).";
      return shadowed(`This rule does nothing: ${rule.words[0]} is judged by its effects alone. ${advice}`);
    }
    const other = this.candidates.first(own, (each) => this.hides(each, own));
    if (!other) return undefined;
    const { setting, value, source } = other.entry;
    const where = source === undefined || source === entry.source ? "" : ` in ${source}`;
    const named = `the ${setting} rule ${secretsInRule(value).length > 0 ? "with a secret" : oneLine(value, 200)}${where}`;
    if (setting !== entry.setting) return shadowed(`This rule never applies: ${named} wins.`);
    return shadowed(isDeepStrictEqual(other.rule, rule) ? `This repeats ${named}.` : `This adds nothing to ${named}.`);
  }

  private hides(other: Known, own: Known): boolean {
    const [wide, narrow] = [other.entry, own.entry];
    if (wide === narrow || (wide.root !== undefined && wide.root !== narrow.root)) return false;
    if (surfaceOf(wide) !== undefined && surfaceOf(wide) !== surfaceOf(narrow)) return false;
    const lead = RULE_LISTS.indexOf(wide.setting as RuleList) - RULE_LISTS.indexOf(narrow.setting as RuleList);
    if (lead > 0 && (narrow.setting === "allow" || wide.source === narrow.source))
      return restricts(other.rule, own.rule);
    // What a shared file repeats of one user's own is of use to the others.
    if (lead !== 0 || wide.source !== narrow.source) return false;
    if (isDeepStrictEqual(other.rule, own.rule))
      return other.index < own.index || surfaceOf(wide) !== surfaceOf(narrow);
    return narrow.setting === "allow" && this.allows(other.rule, own.rule) && !this.allows(own.rule, other.rule);
  }

  private allows(wide: Rule, narrow: Rule): boolean {
    if (wide.kind === "run" && narrow.kind === "run") {
      // No star covers a destructive word, so a rule that spells one out does add something.
      const destructive = mayForce(narrow.words, this.platform);
      if (narrow.words.at(-1) === WILDCARD && wide.words.at(-1) !== WILDCARD) return false;
      const run = { words: narrow.words, destructive } as Partial<RunEffect> as RunEffect;
      return fitsWithoutTheStar(narrow.words, (words) => allowsRun(wide.words, { ...run, words }));
    }
    if (wide.kind !== narrow.kind) return false;
    // A secret file needs the rule that names it, and so does a private address.
    if (narrow.kind === "read" && (!narrow.glob.endsWith("/**") || isSecretPath(`/${narrow.glob.replaceAll("*", "")}`)))
      return false;
    if ("host" in wide && (wide.host === "*" || /\.(local|internal|localhost)$/.test(wide.host))) return false;
    return includes(wide, narrow, false);
  }
}

function restricts(wide: Rule, narrow: Rule): boolean {
  if (wide.kind === "tool" && narrow.kind !== "tool") {
    const isCommand = narrow.kind === "run" || narrow.kind === "exact" || narrow.kind === "family";
    return wide.name === "*" || (isCommand && fitsWildcards(wide.name, "execute_command", "*"));
  }
  if (wide.kind === "run" && narrow.kind === "run") {
    if (narrow.words.at(-1) === WILDCARD && wide.words.at(-1) !== WILDCARD) return false;
    return fitsWithoutTheStar(bareRule(narrow.words), (bareWords) =>
      restrictsRun(bareRule(wide.words), { bareWords } as RunEffect),
    );
  }
  if (wide.kind !== narrow.kind && !COVERED_BY[narrow.kind]?.includes(wide.kind)) return false;
  return includes(wide, narrow, true);
}

/** A final star may be no word at all. Any other star is a word that only a star matches. */
function fitsWithoutTheStar(words: readonly string[], fits: (words: readonly string[]) => boolean): boolean {
  return fits(words) && (words.at(-1) !== WILDCARD || words.length === 1 || fits(words.slice(0, -1)));
}

function includes(wide: Rule, narrow: Rule, generously: boolean): boolean {
  if ("host" in wide && "host" in narrow)
    return fitsWildcards(wide.host, narrow.host, "*") || (generously && narrow.host.endsWith(`.${wide.host}`));
  if (wide.kind === "tool" && narrow.kind === "tool") return fitsWildcards(wide.name, narrow.name, "*");
  if (!("glob" in wide && "glob" in narrow)) return isDeepStrictEqual(wide, narrow);
  const tidy = (glob: string): string => glob.replace(/^\.\//, "").replace(/\/$/, "/**");
  const [outer, inner] = [tidy(wide.glob), tidy(narrow.glob)];
  if (outer === inner) return true;
  if (inner.includes("..")) return false;
  if (outer === "**") return generously || !/^([/~]|\w:)/.test(inner);
  if (inner.startsWith(outer.endsWith("/**") ? outer.slice(0, -2) : generously ? `${outer}/` : "\0")) return true;
  if (/[*?{]/.test(inner) || /[()[\]!+@\\]/.test(outer) || /^([/~]|\w:)/.test(inner)) return false;
  return picomatch.isMatch(inner, generously && !wide.glob.includes("/") ? `**/${outer}` : outer, { dot: true });
}

function surfaceOf({ path = [] }: LintEntry): string | undefined {
  return String(path[0]).toLowerCase() === "surfaces" ? String(path[1]).toLowerCase() : undefined;
}
