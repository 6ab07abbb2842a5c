import { allows } from "./decide";
import type { Analysis, Policy } from "./analysis";
import { isFile, type Effect, type FileEffect, type RunEffect } from "./effects";
import { below, join, parentOf, rootOf, shortPath, type Places } from "./places";
import { RuleSet } from "./rule-set";
import { withoutOwnFolder } from "./run-match";
import { isCheck } from "./scripts";
import { holdsSecret, isSecretName } from "./secret-text";
import { isSecret, touchesSecret } from "./sensitive";
import type { Grant, Reason } from "./verdict";
import { quoteWord, WILDCARD } from "./words";

const SYSTEM_FOLDER = /^(\/private)?\/(dev|etc|proc|sys|usr|s?bin|var)$/;

/** What Approve always would save for the effects that ask; nothing where no safe grant would cover the call. */
export function suggest(call: Analysis, reasons: readonly Reason[], policy: Policy): Grant[] {
  const grants = new Map<string, Grant>();
  let needsLine = false;
  for (const { effect } of reasons) {
    if (isFile(effect) && effect.swept && touchesSecret(effect, policy.places)) return [];
    // With no sandbox, `@checks` does not cover a draft's unreviewed code.
    const needsOwnRule = policy.inDraft && policy.backEnd === "none" && isCheck(effect);
    const own = grantFor(needsOwnRule ? ({ ...effect, family: undefined } as RunEffect) : effect, call, policy.places);
    const isSafe = own !== undefined && !holdsSecret(own.rule);
    // Each look at the line costs its length.
    if (!isSafe && needsLine) continue;
    needsLine ||= !isSafe;
    const grant = isSafe ? own : exactGrant(call);
    if (!grant) return [];
    grants.set(`${grant.root}\n${grant.rule}`, grant);
  }
  const suggested = [...grants.values()];
  return covers(suggested, call, policy) ? suggested : [];
}

export function covers(grants: readonly Grant[], call: Analysis, policy: Policy): boolean {
  const added = new RuleSet(grants, "allowing", policy.places);
  return added.bad.length === 0 && allows(call, { ...policy, allow: [added, ...policy.allow] });
}

export function exactGrant({ line }: Analysis): Grant | undefined {
  return line === undefined || holdsSecret(line) ? undefined : { rule: `exact(${line.trim()})`, scope: "personal" };
}

/** For any command on the machine that `ssh` logs in to, until the run ends. */
export function loginGrant(effect: Effect): Grant | undefined {
  if (effect.kind !== "run" || effect.loginLength === undefined) return undefined;
  const grant = runGrant({ ...effect, grantLength: effect.loginLength, closed: false });
  return grant && !holdsSecret(grant.rule) ? { ...grant, scope: "run" } : undefined;
}

function grantFor(effect: Effect, call: Analysis, places: Places): Grant | undefined {
  switch (effect.kind) {
    case "read":
    case "write":
      return pathGrant(effect, places);
    case "delete":
      return call.line === undefined ? pathGrant(effect, places) : undefined;
    case "fetch":
    case "send":
      return { rule: effect.family ?? `${effect.kind}(${effect.host})`, scope: "workspace" };
    case "run":
      return effect.understood ? undefined : runGrant(withoutOwnFolder(effect));
    case "tool":
      return effect.name.includes("*") ? undefined : { rule: effect.name, scope: "workspace" };
    case "opaque":
      return undefined;
  }
}

function runGrant(run: RunEffect): Grant | undefined {
  const { words, family, grantLength, grantPatterns, destructive, closed, outside } = run;
  if (family && !(closed && grantLength !== undefined)) return { rule: family, scope: "workspace" };
  if (grantLength === undefined || destructive?.length) return undefined;
  const named = words.slice(0, grantLength).map((word) => {
    const pattern = grantPatterns?.find(([given]) => given === word)?.[1];
    if (pattern !== undefined) return pattern.split(WILDCARD).map(quoteWord).join("*");
    const variable = /^(\w+)=/.exec(word)?.[1];
    if (variable === undefined) return quoteWord(word);
    return isSecretName(variable) || holdsSecret(word) ? `${variable}=*` : quoteWord(word);
  });
  if (named.some((word) => /[^ -~\xa0-\uffff]/.test(word))) return undefined;
  const scope = outside && run.pinned?.length ? "personal" : "workspace";
  return { rule: `run(${named.join(" ")}${closed ? "" : " *"})`, scope };
}

/** The file's folder, but the file alone where that folder is the workspace, the home folder or above them. */
function pathGrant(effect: FileEffect, places: Places): Grant | undefined {
  // A rule that named it would open its content too.
  if ((effect.namesOnly && isSecret(effect.path, places)) || effect.label) return undefined;
  const { real } = effect.path;
  const folder = effect.folder ? real : parentOf(real);
  const tooWide = [places.home, ...places.roots].some((place) => below(folder, place.real) !== undefined);
  const alone = tooWide || SYSTEM_FOLDER.test(folder) || effect.kind === "delete" || touchesSecret(effect, places);
  if (alone && effect.tree && effect.folder) return undefined;
  const target = shortPath(alone ? real : folder, places);
  if (/[*?{}\\]|^!|^\s|\s$/.test(target)) return undefined;
  const root = rootOf(real, places);
  const glob = root && target.startsWith("~") ? `./${target}` : target;
  const rule = `${effect.kind === "write" ? "edit" : effect.kind}(${alone ? glob : join(glob, "**")})`;
  if (!root) return { rule, scope: "personal" };
  return places.roots.length > 1 ? { rule, scope: "workspace", root: root.spelled } : { rule, scope: "workspace" };
}
