import { randomUUID } from "node:crypto";
import type { ChangeSet } from "../changes/change-set";
import type { Checker } from "../check/checker";
import type { RunPolicy } from "../config/run-policy";
import type { ToolCall } from "../policy/effects";
import { messageOf } from "../policy/errors";
import { parseRule } from "../policy/rule";
import { holdsSecret } from "../policy/secret-text";
import type { Grant, Verdict } from "../policy/verdict";
import type { ApprovalRequest, Offer } from "./approver";

interface Scope {
  readonly label: string;
  readonly grants: readonly Grant[];
}

export function createRequest(
  call: ToolCall,
  verdict: Verdict,
  changes: ChangeSet | undefined,
  { checker, live }: RunPolicy,
): ApprovalRequest {
  const offer = ({ label, grants }: Scope): Offer => ({
    label,
    grants: grants.map((grant) => ({ ...grant, destination: live.destination(grant) })),
  });
  return {
    id: randomUUID(),
    call,
    verdict,
    changes,
    always: verdict.grants.length > 0 ? offer({ label: "Always", grants: verdict.grants }) : undefined,
    otherOffers: otherScopes(call, verdict, checker).map(offer),
    offerFor(rule) {
      const grant = typedGrant(rule.trim(), call, checker);
      return "problem" in grant ? grant : offer({ label: grant.rule, grants: [grant] });
    },
  };
}

function otherScopes(call: ToolCall, { grants }: Verdict, checker: Checker): Scope[] {
  if (grants.length === 0) return [];
  const within = (scope: Grant["scope"]): Grant[] => grants.map((grant) => ({ ...grant, scope }));
  const options = [{ label: "For this run only", grants: within("run") }];
  if (grants.some(({ scope }) => scope === "workspace")) {
    options.push({ label: "Always, but only for me", grants: within("personal") });
  }
  const wider: [string, Grant | undefined][] = [
    ["Only this exact command", checker.exactGrant(call)],
    [`Every ${call.tool} call`, { rule: call.tool, scope: "personal" }],
  ];
  for (const [label, grant] of wider) {
    if (grant && grants.some(({ rule }) => rule !== grant.rule) && checker.covers([grant], call)) {
      options.push({ label, grants: [grant] });
    }
  }
  return options;
}

function typedGrant(rule: string, call: ToolCall, checker: Checker): Grant | { problem: string } {
  try {
    const parsed = parseRule(rule);
    const personal = parsed.kind === "exact" || ("glob" in parsed && /^(~|[/\\]|\.\.|[a-z]:)/i.test(parsed.glob));
    const grant: Grant = { rule, scope: personal ? "personal" : "workspace" };
    if (holdsSecret(rule)) return { problem: "This rule seems to hold a secret. Put * in its place." };
    return checker.covers([grant], call) ? grant : { problem: "This rule would not allow the request." };
  } catch (error) {
    return { problem: `Not a rule: ${messageOf(error)}.` };
  }
}
