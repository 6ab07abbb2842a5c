import type { Checker } from "../check/checker";
import { destinationOf } from "../config/save-grants";
import { byRank } from "../policy/approval-policies";
import type { ToolCall } from "../policy/effects";
import { messageOf } from "../base/errors";
import { parseRule } from "../policy/rule";
import { ruleProblem } from "../policy/rule-problem";
import type { Grant, Verdict } from "../policy/verdict";
import type { ApprovalRequest, Attachment, Offer } from "./approver";
import { modeOf, type GateContext } from "./context";
import type { ContentPart } from "./outcome";
import { displayOf } from "./tool-display";

interface Scope {
  readonly label: string;
  readonly grants: readonly Grant[];
}

export type Subject = Pick<
  ApprovalRequest,
  "kind" | "callIds" | "calls" | "verdict" | "changes" | "attachment" | "contained" | "deadline" | "detour"
>;

const CODE_FILES: Readonly<Record<string, string>> = { javascript: "Code.js", python: "Code.py" };

export function createRequest(id: string, subject: Subject, context: GateContext): ApprovalRequest {
  const { run, agent, policy } = context;
  const checker = policy.checkerIn(modeOf(context));
  const { calls, verdict } = subject;
  const call = calls[0]!;
  const offer = ({ label, grants }: Scope): Offer => ({
    label,
    grants: grants.map((grant) => ({ ...grant, destination: destinationOf(policy.config, grant) })),
  });
  const covers = (grant: Grant): boolean => calls.every((each) => checker.covers([grant], each));
  return {
    ...subject,
    id,
    run,
    agent: agent?.name,
    isOutside: agent && agent.mode === undefined,
    call,
    policy: policyOf(verdict),
    attachment: subject.attachment ?? (subject.contained ? outputOf(subject.contained) : codeOf(call)),
    always: verdict.grants.length > 0 ? offer({ label: "Always", grants: verdict.grants }) : undefined,
    otherOffers: verdict.grants.length > 0 ? otherScopes(call, verdict, checker, covers).map(offer) : [],
    offerFor(rule) {
      const grant = typedGrant(rule.trim(), covers);
      return "problem" in grant ? grant : offer({ label: grant.rule, grants: [grant] });
    },
  };
}

function policyOf({ reasons }: Verdict): ApprovalRequest["policy"] {
  const [winner] = reasons.flatMap(({ approvalPolicy }) => approvalPolicy ?? []).sort(byRank);
  return (
    winner && { name: winner.name, message: winner.approval_message, hidesCode: winner.show_code_preview === false }
  );
}

function outputOf(content: readonly ContentPart[]): Attachment | undefined {
  const output = content.find((part) => part.type === "output");
  return output && { name: "Output.txt", text: output.text, editable: false };
}

function codeOf({ tool, args: { language, code } }: ToolCall): Attachment | undefined {
  const name = displayOf(tool).kind === "code" ? CODE_FILES[String(language)] : undefined;
  return name !== undefined && typeof code === "string" ? { name, text: code, editable: false } : undefined;
}

function otherScopes(
  call: ToolCall,
  { grants }: Verdict,
  checker: Checker,
  covers: (grant: Grant) => boolean,
): Scope[] {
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
    if (grant && grants.some(({ rule }) => rule !== grant.rule) && covers(grant))
      options.push({ label, grants: [grant] });
  }
  return options;
}

function typedGrant(rule: string, covers: (grant: Grant) => boolean): Grant | { problem: string } {
  const problem = ruleProblem(rule);
  if (problem) return { problem };
  const parsed = parseRule(rule);
  const personal = parsed.kind === "exact" || ("glob" in parsed && /^(~|[/\\]|\.\.|[a-z]:)/i.test(parsed.glob));
  const grant: Grant = { rule, scope: personal ? "personal" : "workspace" };
  try {
    return covers(grant) ? grant : { problem: "This rule would not allow the request." };
  } catch (error) {
    return { problem: `This rule could not be tested: ${messageOf(error)}.` };
  }
}
