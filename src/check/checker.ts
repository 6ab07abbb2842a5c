import { homedir } from "node:os";
import type { DraftView } from "../paths/draft-view";
import { fromWindows } from "../paths/platform";
import { Resolver } from "../paths/resolver";
import { ownTemporaries } from "../paths/temporary";
import { ApprovalPolicies, type ApprovalPolicy } from "../policy/approval-policies";
import { decide, fitsSandbox, type Ruling } from "../policy/decide";
import type { Analysis, Policy } from "../policy/analysis";
import { type FileEffect, runsUnknownCode, type ToolCall } from "../policy/effects";
import { messageOf } from "../base/errors";
import { BACK_ENDS, type BackEnd, bestBackEnd, MODE_NAMES, parseMode, SANDBOXES, type Sandbox } from "../policy/modes";
import { nearest } from "../policy/near-names";
import { RISKS, type Risk } from "../policy/risk";
import type { RuleEntry } from "../policy/rule";
import { allowingSets, RuleSet, type BadRule } from "../policy/rule-set";
import { isSecret } from "../policy/sensitive";
import { covers, exactGrant, suggest } from "../policy/suggest";
import type { Grant, Verdict } from "../policy/verdict";
import { commandForCopy, MissesCopy } from "./copied-paths";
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
  readonly policies?: readonly ApprovalPolicy[];
  /** Tools' risks in place of Assent's own, as pairs of a name and a risk. */
  readonly risks?: readonly (readonly [string, Risk])[];
  /** Calls up to this risk are allowed. */
  readonly approveLevel?: Risk;
  /** Even ordinary reads ask. */
  readonly approveAllTools?: boolean;
  /** Calls of critical risk are denied, in every mode. */
  readonly refusesCritical?: boolean;
  /** Script definitions, such as `package.json`, that changed unreviewed. While there is one, `@checks` asks. */
  readonly changedScripts?: readonly string[];
  /** Off unless given. */
  readonly sandbox?: Sandbox;
  /** That of the sandbox and of Draft mode. Unless given, it is the best that the platform can have. */
  readonly backEnd?: BackEnd;
  /** The files that calls are judged on. Without it, the real files stand for those of Draft mode's draft. */
  readonly draft?: DraftView;
  readonly platform?: string;
}

export interface Checker {
  /** Never throws: what cannot be analysed is not allowed. */
  check(call: ToolCall): Verdict;
  /** Whether adding these grants would allow the call. */
  covers(grants: readonly Grant[], call: ToolCall): boolean;
  /** Decides effects that were found earlier, as a log holds them. It looks at no file that they name. */
  decide(analysis: Analysis): Ruling;
  /** The grant for this very command line and no other. */
  exactGrant(call: ToolCall): Grant | undefined;
  /** Whether a search must leave this file's content out: it is secret, or a rule restricts it. By the real files.
   * With `isReal`, the path is known to lead through no link. */
  isHidden(path: string, isReal?: boolean): boolean;
  /** Whether a rule does so, whatever the file's name. */
  isRestricted(path: string): boolean;
  /** The same for checkers that hide the same files. */
  readonly hidingKey: string;
  /** The allow rules that could not be read, and so allow nothing. */
  readonly skipped: readonly BadRule[];
}

/** Throws on an unknown mode or sandbox, and on an ask or deny rule that cannot be read. */
export function createChecker(options: CheckerOptions): Checker {
  const { roots, home = homedir(), store = `${home}/.assent`, platform = process.platform } = options;
  checkRestrictions(options);
  const mode = parseMode(options.mode ?? "default");
  if (!mode) throw new Error(`Unknown mode "${options.mode}". The modes are ${MODE_NAMES.join(", ")}.`);
  const { approveLevel, sandbox = "off", draft } = options;
  if (!SANDBOXES.includes(sandbox))
    throw new Error(`Unknown sandbox "${sandbox}". The choices are ${SANDBOXES.join(", ")}.`);
  const backEnd = draft?.backEnd ?? options.backEnd ?? bestBackEnd(platform);
  if (!BACK_ENDS.includes(backEnd)) throw new Error(`The back ends are ${BACK_ENDS.join(", ")}.`);
  if (approveLevel !== undefined && !RISKS.includes(approveLevel))
    throw new Error(`The levels are ${RISKS.join(", ")}.`);
  const where = { roots, home, store, platform: platform as NodeJS.Platform };
  // Rules, and what is secret or protected, go by the real files: a draft must not be able to change their meaning.
  const places = new Resolver(where);
  const seenInDraft = draft && new Resolver(where, { view: draft, host: places });
  const entries = (list: "allow" | "ask" | "deny"): RuleEntry[] =>
    (options[list] ?? []).map((entry) => (typeof entry === "string" ? { rule: entry } : entry));
  const rules = (list: "ask" | "deny"): RuleSet => {
    const set = new RuleSet(entries(list), "restricting", places);
    const [bad] = set.bad;
    if (bad) throw new Error(`The ${list} rule "${bad.rule}" cannot be read: ${bad.problem}.`);
    return set;
  };
  const allow = allowingSets(entries("allow"), places);
  const policy: Policy = {
    mode: mode === "draft" ? "default" : mode,
    sandbox: backEnd === "none" ? "off" : sandbox,
    backEnd,
    inDraft: false,
    sandboxed: {
      hasJobs: () => draft?.hasJobs() ?? false,
      hasTemporary: (entry) => draft?.hasTemporary(entry) ?? false,
      ownTemporaries: (effects) => (backEnd === "overlay" ? ownTemporaries(effects, draft) : () => false),
    },
    places,
    allow,
    ask: rules("ask"),
    deny: rules("deny"),
    approvalPolicies: new ApprovalPolicies(options.policies ?? []),
    risks: options.risks ?? [],
    approveLevel,
    approveAllTools: options.approveAllTools ?? false,
    refusesCritical: options.refusesCritical ?? false,
    changedScripts: options.changedScripts ?? [],
  };

  const restrictions = [policy.deny, policy.ask].filter(({ restrictsPaths }) => restrictsPaths);
  const isRestricted = (effect: FileEffect): boolean => restrictions.some((rules) => rules.forEffect(effect));
  const setting = { resolver: places, isRestricted: restrictions.length > 0 ? isRestricted : undefined };

  const draftPolicy: Policy = { ...policy, mode, inDraft: true };
  const usualPolicy = (): Policy => ((draft?.holdsAll ?? mode === "draft") ? draftPolicy : policy);
  const policyFor = (call: ToolCall): Policy => (isOnRealFiles(call) ? policy : usualPolicy());
  const analysed = (call: ToolCall): Analysis => {
    places.forget();
    seenInDraft?.forget();
    const found = analyse(call, seenInDraft && !isOnRealFiles(call) ? { ...setting, resolver: seenInDraft } : setting);
    return call.isConfined ? { ...found, isConfined: true } : found;
  };

  const readOf = (path: string, isReal = false): FileEffect => {
    const real = places.platform.windows ? fromWindows(path) : path;
    if (isReal) return { kind: "read", path: { spelled: real, real } };
    places.forgetFiles();
    return { kind: "read", path: places.locate(path, places.roots[0] ?? places.home) };
  };
  const restricts = (read: FileEffect): boolean =>
    policy.deny.forEffect(read) !== undefined ||
    (mode !== "bypass_permissions" && policy.ask.forEffect(read) !== undefined);

  return {
    skipped: allow.flatMap(({ bad }) => bad),
    check(call) {
      try {
        const [analysis, policy] = [analysed(call), policyFor(call)];
        const inCopy =
          policy.inDraft && draft?.copies.length ? commandForCopy(analysis, draft, seenInDraft!, where) : undefined;
        const { decision, risk, reasons, asksLater } = decide(analysis, policy);
        const grants = decision === "ask" ? suggest(analysis, reasons, policy) : [];
        return {
          decision,
          risk,
          reasons,
          line: analysis.line,
          effects: analysis.effects,
          always: grants.map(({ rule }) => rule),
          grants,
          containable:
            sandbox === "off" && !policy.inDraft
              ? undefined
              : (policy.inDraft || policy.sandbox !== "off") && decision !== "deny" && fitsSandbox(analysis, policy),
          asksLater,
          inCopy,
          inDraft: policy.inDraft || undefined,
          isUncontained:
            (policy.inDraft &&
              backEnd === "none" &&
              !fitsSandbox(analysis, policy) &&
              analysis.effects.some(runsUnknownCode)) ||
            undefined,
        };
      } catch (error) {
        return refusal(error);
      }
    },
    decide: (analysis) => decide(analysis, usualPolicy()),
    covers: (grants, call) => covers(grants, analysed(call), policyFor(call)),
    exactGrant: (call) => exactGrant(analysed(call)),
    isHidden(path, isReal) {
      const read = readOf(path, isReal);
      const isOpen = mode === "bypass_permissions" || !isSecret(read.path, places);
      return restricts(read) || (!isOpen && !allow.some((rules) => rules.naming(read)));
    },
    isRestricted: (path) => restricts(readOf(path)),
    get hidingKey() {
      const naming = entries("allow").filter(({ rule }) => /^\s*(read|edit)\b/i.test(rule));
      return JSON.stringify([where, mode === "bypass_permissions", entries("deny"), entries("ask"), naming]);
    },
  };
}

/** Results are written to the real workspace, and a tool that only acts as a built-in one knows no other. */
function isOnRealFiles({ changed, actsAs }: ToolCall): boolean {
  return changed !== undefined || actsAs !== undefined;
}

/** A caller without types gets no other sign that a restriction is void. */
function checkRestrictions(options: CheckerOptions): void {
  const lists = ["ask", "deny", "policies"];
  const stray = Object.keys(options).find(
    (key) => !lists.includes(key) && nearest(key.toLowerCase(), [...lists, "denied", "policy", "permissions"]),
  );
  if (stray) throw new Error(`"${stray}" is not an option. Restrictions go in ${lists.join(", ")}.`);
  const idle = options.policies?.find((policy) => !policy.required_tools?.length && !policy.required_apps?.length);
  if (idle) throw new Error(`The policy "${idle.name}" needs required_tools or required_apps.`);
}

/** Nobody can tell which rules such a call would break, so it is denied in every mode. */
export function refusal(error: unknown): Verdict {
  const isMisspelled = error instanceof MissesCopy;
  const action = isMisspelled ? "would miss the draft" : "cannot be judged";
  const effect = { kind: "opaque", why: action } as const;
  const reasons = [
    { decision: "deny", action, because: messageOf(error), effect, ...(isMisspelled && { isMisspelled }) },
  ] as const;
  return { decision: "deny", risk: "critical", effects: [effect], reasons, always: [], grants: [] };
}
