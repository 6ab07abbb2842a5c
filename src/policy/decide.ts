import { isPrivateHost } from "./addresses";
import type { Analysis, Policy } from "./analysis";
import { hostUseOf } from "./brokered";
import { isContainable, needsSandbox } from "./containment";
import { describe } from "./describe";
import { draftHolds, isHostProgram, isLocalGit, runsGit, staysInDraft, writesGitSettings } from "./drafts";
import { riskOf, riskWithin } from "./effect-risk";
import {
  isFile,
  onlyLooks,
  runsUnknownCode,
  type Effect,
  type FileEffect,
  type FilePath,
  type RunEffect,
} from "./effects";
import { below, rootOf, shortPath, type Places } from "./places";
import { isSkill, isSoftware } from "./reference-material";
import { exceeds } from "./risk";
import type { RuleEntry } from "./rule";
import type { RuleSet } from "./rule-set";
import { isCheck, scriptsWritten } from "./scripts";
import { isProtected, touchesSecret } from "./sensitive";
import type { Decision, Reason, Verdict } from "./verdict";

const WORKSPACE_READ = "a workspace read";
const DRAFT_READ = "it only reads";
/** Reasons to allow a call that are not worth showing. */
export const PLAIN_READS: readonly unknown[] = [WORKSPACE_READ, DRAFT_READ];

export type Ruling = Pick<Verdict, "decision" | "risk" | "reasons" | "asksLater">;

interface Finding extends Pick<Reason, "decision" | "because" | "routine" | "secret" | "approvalPolicy"> {
  readonly entry?: RuleEntry;
  /** What the sandbox will ask the host for. Nothing else makes the effect ask. */
  readonly hostUse?: Effect;
}

/** The strictest result over all effects decides the call. */
export function decide(call: Analysis, policy: Policy): Ruling {
  const findings = finalFindings(call, policy);
  const has = (decision: Decision): boolean => findings.some((finding) => finding.decision === decision);
  const decision = has("deny") ? "deny" : has("ask") ? "ask" : has("contain") ? "contain" : "allow";
  const reasons: Reason[] = [];
  for (const [
    index,
    { entry, because, routine, secret, approvalPolicy, hostUse, decision: own },
  ] of findings.entries()) {
    if (own !== decision) continue;
    const effect = hostUse ?? call.effects[index]!;
    reasons.push({
      decision,
      ...describe(effect, policy.places),
      because,
      routine,
      secret,
      effect,
      rule: entry?.rule,
      source: entry?.source ?? approvalPolicy?.source,
      approvalPolicy,
      needsPerson: decision === "ask" && (approvalPolicy !== undefined || isSensitive(effect, policy.places)),
    });
  }
  const asksLater = decision === "ask" && findings.every((each) => each.decision !== "ask" || each.hostUse);
  return { decision, risk: riskOf(call, policy), reasons, asksLater: asksLater || undefined };
}

function finalFindings(call: Analysis, policy: Policy): Finding[] {
  const plain = findingsFor(call, policy);
  if (!mayContain(call, plain, policy)) return plain;
  return call.effects.map((effect) => brokered(effect, call, policy) ?? contained(effect, policy));
}

/** What a command in the sandbox wants of the host is decided as in Default mode, and once more when it happens. */
function brokered(effect: Effect, call: Analysis, policy: Policy): Finding | undefined {
  const hostUse = hostUseOf(effect);
  if (!hostUse) return undefined;
  const finding = decideUnrestricted(hostUse, call, policy);
  // A rule for the command as it is written would let it run outside, so it holds here too.
  const asWritten = hostUse !== effect && effect.kind === "run" && finding.decision === "ask";
  const own = asWritten && !isCheck(effect) ? decideUnrestricted(effect, call, policy) : finding;
  return own.decision === "allow" ? { ...own, decision: "contain" } : { ...finding, hostUse };
}

export function allows(call: Analysis, policy: Policy): boolean {
  return finalFindings(call, policy).every(({ decision }) => decision === "allow" || decision === "contain");
}

/** Whether the call would do its work in the run's sandbox. */
export function fitsSandbox(call: Analysis, policy: Policy): boolean {
  return policy.inDraft ? staysInDraft(call, policy) : isContainable(call, policy);
}

/** The sandbox stands in for a prompt that nothing but the lack of a grant causes, and for a mode's refusal of such a call. */
function mayContain(call: Analysis, findings: readonly Finding[], policy: Policy): boolean {
  const { sandbox, mode, places, approveAllTools } = policy;
  if (sandbox !== "contain" || mode === "draft" || call.uncontained || approveAllTools) return false;
  if (findings.every(({ decision }) => decision === "allow")) return false;
  const needsIt = (effect: Effect): boolean =>
    policy.inDraft ? runsUnknownCode(effect) && !hostUseOf(effect) : needsSandbox(effect, policy);
  if (!call.effects.some(needsIt)) return false;
  // These modes deny before, or in place of, what would have asked.
  const asked = mode === "plan" || mode === "dont_ask" ? findingsFor(call, { ...policy, mode: "default" }) : findings;
  const isRestricted = ({ decision, entry, approvalPolicy }: Finding): boolean =>
    decision === "deny" || (decision === "ask" && (entry ?? approvalPolicy) !== undefined);
  return (
    !asked.some(isRestricted) &&
    !call.effects.some((effect) => isFile(effect) && isSensitive(effect, places)) &&
    fitsSandbox(call, policy)
  );
}

function contained(effect: Effect, policy: Policy): Finding {
  if (runsUnknownCode(effect))
    return {
      decision: "contain",
      because: "unknown code runs in the sandbox, and what it changes is decided afterwards",
    };
  return { decision: needsSandbox(effect, policy) ? "contain" : "allow", because: "it stays in the sandbox" };
}

/** Decides an effect that no rule restricts. A draft answers for what stays in it, and trusts nothing that comes out. */
function unrestrictedIn(call: Analysis, policy: Policy): (effect: Effect) => Finding {
  const byDraft = policy.inDraft ? (staysInDraft(call, policy) ? staying : leaving)(call, policy) : undefined;
  return (effect) => byDraft?.(effect) ?? decideUnrestricted(effect, call, policy);
}

/** What a draft says of an effect. Nothing leaves it to the mode. */
type DraftFinding = (effect: Effect) => Finding | undefined;

/** A draft can outlast Draft mode, and then nothing runs unasked for being in it. */
function worksUnasked({ mode, approveAllTools }: Policy): boolean {
  return mode === "draft" && !approveAllTools;
}

function staying(call: Analysis, policy: Policy): DraftFinding | undefined {
  if (!worksUnasked(policy)) return undefined;
  return (effect) =>
    writesGitSettings(effect, policy) ? undefined : (brokered(effect, call, policy) ?? inDraft(effect, policy));
}

/** For a call that runs on the host, but on the draft's files. */
function leaving(call: Analysis, policy: Policy): DraftFinding | undefined {
  // A tool of another program works on the real files.
  if (call.effects.some(({ kind }) => kind === "tool")) return undefined;
  const holds = draftHolds(call, policy);
  const [isUnasked, hasSandbox] = [worksUnasked(policy), policy.backEnd !== "none"];

  function forFile(effect: FileEffect): Finding | undefined {
    if (!isUnasked) return undefined;
    // Such a job would run unasked, while later calls put links on its paths unasked too.
    if (!hasSandbox && call.background && !call.effects.some(runsUnknownCode))
      return { decision: "ask", because: "with no sandbox, a background job's paths can change after they are judged" };
    const isOrdinary = !touchesSecret(effect, policy.places) && !writesGitSettings(effect, policy);
    return isOrdinary && holds(effect.path.real) ? { decision: "allow", because: "a file of the draft" } : undefined;
  }

  function forLocalGit(effect: RunEffect): Finding | undefined {
    if (!hasSandbox)
      return isUnasked && !effect.understood
        ? onlyByRule(effect, "it may change files that the rest of the line uses")
        : undefined;
    if (!call.effects.some(isHostProgram))
      return onlyByRule(effect, "the draft's git settings and hooks would run outside the sandbox");
    return isUnasked ? { decision: "allow", because: "the draft's own repository" } : undefined;
  }

  /** It takes a rule that names the program or the line. A family was granted for code that the person knows. */
  function onlyByRule(effect: RunEffect, because: string): Finding {
    const finding = decideUnrestricted({ ...effect, family: undefined, understood: false }, call, policy);
    return finding.decision === "ask" ? { decision: "ask", because } : finding;
  }

  return (effect) => {
    if (effect.kind !== "run") return isFile(effect) ? forFile(effect) : undefined;
    const where = hasSandbox ? "outside the sandbox" : "with no sandbox";
    if (isCheck(effect)) return onlyByRule(effect, `the draft's unreviewed code would run ${where}`);
    const isLocal = runsGit(effect) && holds(effect.folder.real) && (effect.understood || isLocalGit(effect));
    return isLocal ? forLocalGit(effect) : undefined;
  };
}

function inDraft(effect: Effect, { backEnd }: Policy): Finding {
  if (backEnd === "none" && !onlyLooks(effect)) return { decision: "allow", because: "it stays in the draft" };
  return onlyLooks(effect) && effect.kind !== "fetch"
    ? { decision: "allow", because: DRAFT_READ }
    : { decision: "contain", because: isFile(effect) ? "it stays in the draft" : "it runs in the draft's sandbox" };
}

function findingsFor(call: Analysis, policy: Policy): Finding[] {
  const forCall = (rules: RuleSet): RuleEntry | undefined =>
    rules.forTool(call.tool) ??
    rules.forTool(builtInOf(call)) ??
    rules.forLine(call.line) ??
    rules.forLine(call.command);
  const [denied, asked] = [forCall(policy.deny), forCall(policy.ask)];
  const unrestricted = unrestrictedIn(call, policy);
  return call.effects.map((effect): Finding => {
    const denying = denied ?? policy.deny.forEffect(effect);
    if (denying) return byRule("deny", denying, denied ? "" : redirectAdvice(effect, policy.deny));
    if (policy.refusesCritical && riskWithin(effect, call, policy) === "critical") {
      return { decision: "deny", because: "a presentation refuses critical calls" };
    }
    if (policy.mode === "plan" && !onlyLooks(effect)) return { decision: "deny", because: "plan mode only reads" };
    if (policy.mode === "bypass_permissions") return { decision: "allow", because: "bypass mode" };
    const asking = asked ?? policy.ask.forEffect(effect);
    const alone = asking ? byRule("ask", asking) : unrestricted(effect);
    const finding = withPolicy(alone, effect, call, policy);
    if (finding.decision !== "ask" || policy.mode !== "dont_ask") return finding;
    return { ...finding, decision: "deny", because: `${finding.because}, and Don't Ask mode refuses` };
  });
}

/** The call's tool, or the built-in one that it acts as. */
function builtInOf({ tool, effects }: Analysis): string {
  const last = effects.at(-1);
  return (last?.kind === "tool" && last.actsAs) || tool;
}

/** An approval policy asks whatever is allowed. Its countdown is not for ask rules, secrets, protected paths or private hosts. */
function withPolicy(finding: Finding, effect: Effect, call: Analysis, { approvalPolicies, places }: Policy): Finding {
  const found = isReviewedByItself(effect) ? undefined : approvalPolicies.matching(call.tool, effect, builtInOf(call));
  if (!found) return finding;
  const waiting = { ...found, auto_approve_after: undefined };
  if (finding.decision === "ask" && finding.entry) return { ...finding, approvalPolicy: waiting };
  const because = `policy “${found.name}”${found.source ? ` in ${found.source}` : ""}`;
  if (!isSensitive(effect, places)) return { decision: "ask", because, approvalPolicy: found };
  const why = finding.decision === "ask" ? `${finding.because}, and ` : "";
  return { decision: "ask", because: why + because, approvalPolicy: waiting };
}

function isToPrivateHost(effect: Effect): boolean {
  return (effect.kind === "fetch" || effect.kind === "send") && isPrivateHost(effect.host);
}

function isSensitive(effect: Effect, places: Places): boolean {
  return isFile(effect)
    ? touchesSecret(effect, places) || (effect.kind !== "read" && isProtected(effect.path, places))
    : isToPrivateHost(effect);
}

function isReviewedByItself(effect: Effect): boolean {
  return effect.kind === "tool" && effect.asksItself === true;
}

function decideUnrestricted(effect: Effect, call: Analysis, policy: Policy): Finding {
  const { allow, mode, places, changedScripts, approveLevel, approveAllTools } = policy;
  if (effect.kind === "run" && effect.understood) {
    const isGated = approveAllTools && call.effects.every((each) => each.kind === "run" && each.understood);
    if (!isGated) return { decision: "allow", because: "Assent knows all that it does" };
  }
  if (effect.kind === "tool" && effect.harmless && (!approveAllTools || effect.asksItself)) {
    return { decision: "allow", because: effect.asksItself ? "you decide" : "a harmless tool" };
  }
  const file = isFile(effect) ? effect : undefined;
  const secret = file !== undefined && touchesSecret(file, places);
  if (file && file.kind !== "read" && (secret || isProtected(file.path, places))) {
    return { decision: "ask", because: secret ? "a secret file" : "a protected path" };
  }
  const inside = file !== undefined && rootOf(file.path.real, places) !== undefined;
  // An exact line was approved for the files that it then meant, not for where a link leads today.
  const escapes = file !== undefined && !inside && rootOf(file.path.spelled, places) !== undefined;
  const place = file?.path ?? (effect.kind === "run" ? effect.folder : call.folder);
  const isPrivate = isToPrivateHost(effect);
  let stale: string | undefined;
  for (const rules of allow) {
    if (rules.root && place && isInAnother(rules.root, place, places)) continue;
    const exact = escapes ? undefined : rules.forLine(call.line);
    const entry = secret
      ? (rules.naming(file) ?? (file.swept ? undefined : exact))
      : (rules.forEffect(effect) ?? exact ?? (isPrivate ? undefined : rules.forTool(call.tool)));
    if (!entry) continue;
    const [changed] =
      entry.rule.startsWith("@") && isCheck(effect) ? [...changedScripts, ...scriptsWritten(call.effects)] : [];
    if (changed === undefined) return byRule("allow", entry);
    if (exact) return byRule("allow", exact);
    stale = changed;
  }
  if (stale !== undefined)
    return { decision: "ask", because: `the agent changed ${shortPath(stale, places)} unreviewed` };
  if (secret) return { decision: "ask", because: file.label ? "it may be a secret" : "a secret file", secret };
  if (isPrivate) return { decision: "ask", because: "a private address" };
  if (approveLevel && !exceeds(riskWithin(effect, call, policy), approveLevel)) {
    return { decision: "allow", because: `approve_level is ${approveLevel}` };
  }
  if (approveAllTools && onlyLooks(effect) && effect.kind !== "fetch")
    return { decision: "ask", because: "approve_all_tools is on" };
  if (file?.kind === "read" && inside) return { decision: "allow", because: WORKSPACE_READ };
  if (file?.kind === "read" && isSoftware(file.path.real, places))
    return { decision: "allow", because: "installed software" };
  if (file?.kind === "read" && isSkill(file.path.real, places)) return { decision: "allow", because: "your skills" };
  if (file?.kind === "write" && inside && mode === "accept_edits") {
    return { decision: "allow", because: "accept-edits mode" };
  }
  if (file && !inside) return { decision: "ask", because: "outside the workspace" };
  return { decision: "ask", because: "no rule allows it", routine: true };
}

function isInAnother(root: FilePath, { real }: FilePath, places: Places): boolean {
  return below(root.real, real, places.ignoresCase) === undefined && rootOf(real, places) !== undefined;
}

/** For a request that is denied only for where it may be sent on to. */
function redirectAdvice(effect: Effect, deny: RuleSet): string {
  const isOnward = "host" in effect && !deny.forEffect({ ...effect, followsRedirects: false });
  return isOnward ? "; a redirect may lead there, so follow none, or use web_fetch" : "";
}

function byRule(decision: Decision, entry: RuleEntry, advice = ""): Finding {
  const source = entry.source ? ` in ${entry.source}` : "";
  return { decision, entry, because: `${decision} rule ${entry.rule}${source}${advice}` };
}
