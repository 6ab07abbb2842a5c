import path from "node:path";
import { isAtOrBelow } from "../base/files";
import type { Checker } from "../check/checker";
import { destinationOf } from "../config/save-grants";
import { byRank } from "../policy/approval-policies";
import type { ToolCall } from "../policy/effects";
import { messageOf } from "../base/errors";
import { parseRule } from "../policy/rule";
import { ruleProblem } from "../policy/rule-problem";
import { loginGrant } from "../policy/suggest";
import type { Grant, Verdict } from "../policy/verdict";
import { realFolder, workspacesFolder } from "../store/locations";
import type { ApprovalRequest, Attachment, Offer } from "./approver";
import { modeOf, type GateContext } from "./context";
import { destinationsOf } from "./drafts";
import type { ContentPart } from "./outcome";
import { displayOf } from "./tool-display";

export type Subject = Pick<
  ApprovalRequest,
  | "kind"
  | "callIds"
  | "calls"
  | "verdict"
  | "changes"
  | "failedEdits"
  | "attachment"
  | "contained"
  | "draft"
  | "deadline"
  | "detour"
>;

const CODE_FILES: Readonly<Record<string, string>> = { javascript: "Code.js", python: "Code.py" };

export function createRequest(id: string, subject: Subject, context: GateContext): ApprovalRequest {
  const { run, agent, policy } = context;
  const checker = policy.checkerIn(modeOf(context));
  const { calls, verdict } = subject;
  const call = calls[0]!;
  const offer = (label: string, grants: readonly Grant[], isPersonalCopy?: boolean): Offer => ({
    label,
    ...(isPersonalCopy && { isPersonalCopy }),
    grants: grants.map((grant) => ({ ...grant, destination: destinationOf(policy.config, grant) })),
  });
  return {
    ...subject,
    id,
    run,
    agent: agent?.name,
    isOutside: agent && agent.mode === undefined,
    call,
    destinations: subject.draft ? undefined : destinationsOf(context, verdict),
    hasUndo: context.workspace !== undefined && !removesJournal(verdict, policy.config.location.store),
    policy: policyOf(verdict),
    attachment: subject.attachment ?? (subject.contained ? outputOf(subject.contained) : codeOf(call)),
    always: verdict.grants.length > 0 ? offer("Always", verdict.grants) : undefined,
    otherOffers: verdict.grants.length > 0 ? otherScopes(calls, verdict, checker).map((each) => offer(...each)) : [],
    offerFor(rule) {
      const grant = typedGrant(rule.trim(), calls, checker);
      return "problem" in grant ? grant : offer(grant.rule, [grant]);
    },
  };
}

function removesJournal({ effects }: Verdict, store: string): boolean {
  const journals = workspacesFolder(realFolder(store));
  return effects.some((effect) => {
    if (effect.kind !== "delete") return false;
    const file = path.resolve(effect.path.real);
    return isAtOrBelow(file, journals) || isAtOrBelow(journals, file);
  });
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

type OtherScope = [label: string, grants: Grant[], isPersonalCopy?: boolean];

function otherScopes(calls: readonly ToolCall[], { grants, reasons }: Verdict, checker: Checker): OtherScope[] {
  const call = calls[0]!;
  const within = (scope: Grant["scope"]): Grant[] => grants.map((grant) => ({ ...grant, scope }));
  const options: OtherScope[] = [["For this run only", within("run")]];
  if (grants.some(({ scope }) => scope === "workspace"))
    options.push(["Always, but only for me", within("personal"), true]);
  const logins = reasons.flatMap(({ effect }) => loginGrant(effect) ?? []);
  const others = within("run").filter(({ rule }) => !rule.startsWith("exact("));
  const onHost = [...new Map([...logins, ...others].map((grant) => [grant.rule, grant])).values()];
  if (logins.length > 0 && calls.every((each) => checker.covers(onHost, each)))
    options.push(["Any command on this host, for this run", onHost]);
  const wider: [string, Grant | undefined][] = [
    ["Only this exact command", checker.exactGrant(call)],
    [`Every ${call.tool} call`, { rule: call.tool, scope: "personal" }],
  ];
  for (const [label, grant] of wider) {
    if (grant && grants.some(({ rule }) => rule !== grant.rule) && covers(grant, calls, checker))
      options.push([label, [grant]]);
  }
  return options;
}

function covers(grant: Grant, calls: readonly ToolCall[], checker: Checker): boolean {
  return calls.every((call) => checker.covers([grant], call));
}

function typedGrant(rule: string, calls: readonly ToolCall[], checker: Checker): Grant | { problem: string } {
  const problem = ruleProblem(rule);
  if (problem) return { problem };
  const parsed = parseRule(rule);
  const personal = parsed.kind === "exact" || ("glob" in parsed && /^(~|[/\\]|\.\.|[a-z]:)/i.test(parsed.glob));
  const grant: Grant = { rule, scope: personal ? "personal" : "workspace" };
  try {
    return covers(grant, calls, checker) ? grant : { problem: "This rule would not allow the request." };
  } catch (error) {
    return { problem: `This rule could not be tested: ${messageOf(error)}.` };
  }
}
