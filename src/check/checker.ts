import { homedir } from "node:os";
import { Resolver } from "../paths/resolver";
import { decide, type Analysis, type Policy } from "../policy/decide";
import type { FileEffect, ToolCall } from "../policy/effects";
import { messageOf } from "../policy/errors";
import { MODE_NAMES, parseMode } from "../policy/modes";
import type { RuleEntry } from "../policy/rule";
import { RuleSet, type BadRule } from "../policy/rule-set";
import { isSecret } from "../policy/sensitive";
import { covers, exactGrant, suggest } from "../policy/suggest";
import type { Grant, Verdict } from "../policy/verdict";
import { analyse } from "./tool-effects";

export interface CheckerOptions {
  /** The workspace folders, as absolute paths. Relative paths in calls start at the first. */
  readonly roots: readonly string[];
  readonly home?: string;
  /** Where Assent stores its data; `.assent` in the home folder unless given. */
  readonly store?: string;
  readonly mode?: string;
  readonly allow?: readonly (string | RuleEntry)[];
  readonly ask?: readonly (string | RuleEntry)[];
  readonly deny?: readonly (string | RuleEntry)[];
  readonly sandbox?: "off";
  readonly platform?: NodeJS.Platform;
}

export interface Checker {
  /** Never throws: what cannot be analysed is not allowed. */
  check(call: ToolCall): Verdict;
  /** Whether adding these grants would allow the call. */
  covers(grants: readonly Grant[], call: ToolCall): boolean;
  /** The grant for this very command line and no other. */
  exactGrant(call: ToolCall): Grant | undefined;
  /** Whether a search must leave this file's content out: it is secret, or a rule restricts it. */
  isHidden(path: string): boolean;
  /** The allow rules that could not be read, and so allow nothing. */
  readonly skipped: readonly BadRule[];
}

/** Throws on an unknown mode, and on an ask or deny rule that cannot be read. */
export function createChecker(options: CheckerOptions): Checker {
  const { roots, home = homedir(), store = `${home}/.assent`, platform = process.platform } = options;
  const mode = parseMode(options.mode ?? "default");
  if (!mode) throw new Error(`Unknown mode "${options.mode}". The modes are ${MODE_NAMES.join(", ")}.`);
  const places = new Resolver({ roots, home, store, platform });
  const rules = (list: "allow" | "ask" | "deny"): RuleSet => {
    const entries = (options[list] ?? []).map((entry) => (typeof entry === "string" ? { rule: entry } : entry));
    const set = new RuleSet(entries, list === "allow" ? "allowing" : "restricting", places);
    const [bad] = set.bad;
    if (bad && list !== "allow") throw new Error(`The ${list} rule "${bad.rule}" cannot be read: ${bad.problem}.`);
    return set;
  };
  const allow = rules("allow");
  const policy: Policy = { mode, places, allow: [allow], ask: rules("ask"), deny: rules("deny") };

  const analysed = (call: ToolCall): Analysis | Error => {
    try {
      return analyse(call, places);
    } catch (error) {
      return new Error(messageOf(error));
    }
  };

  return {
    skipped: allow.bad,
    check(call) {
      const analysis = analysed(call);
      if (analysis instanceof Error) return refusal(analysis);
      const ruling = decide(analysis, policy);
      const grants = ruling.decision === "ask" ? suggest(analysis, ruling.reasons, policy) : [];
      return { ...ruling, effects: analysis.effects, always: grants.map(({ rule }) => rule), grants };
    },
    covers(grants, call) {
      const analysis = analysed(call);
      return !(analysis instanceof Error) && covers(grants, analysis, policy);
    },
    exactGrant(call) {
      const analysis = analysed(call);
      return analysis instanceof Error ? undefined : exactGrant(analysis);
    },
    isHidden(path) {
      const read: FileEffect = { kind: "read", path: places.locate(path, places.roots[0] ?? places.home) };
      if (policy.deny.forEffect(read)) return true;
      if (mode === "bypass_permissions") return false;
      return policy.ask.forEffect(read) !== undefined || (isSecret(read.path, places) && !allow.naming(read));
    },
  };
}

/** Nobody can tell which rules such a call would break, so it is denied in every mode. */
export function refusal(error: unknown): Verdict {
  const action = "cannot be judged";
  const effect = { kind: "opaque", why: action } as const;
  const reasons = [{ decision: "deny", action, because: messageOf(error), effect }] as const;
  return { decision: "deny", risk: "critical", effects: [effect], reasons, always: [], grants: [] };
}
