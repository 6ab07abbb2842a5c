import { randomUUID } from "node:crypto";
import type { ReviewerEdits } from "../../workspace/change-set";
import { describeEdit, editOf, withUnwrittenEdits } from "../../workspace/proposal";
import { checkUnchanged } from "../../workspace/staleness";
import type { Answer } from "../../gate/approver";
import type { Operation, Permit } from "../../gate/action";
import type { GateContext } from "../../gate/context";
import { Gate } from "../../gate/gate";
import { rejected, type Outcome } from "../../gate/outcome";
import { combined } from "../../gate/verdicts";
import { reportOf } from "../../present/outcome";
import { onlyLooks } from "../../policy/effects";
import { messageOf } from "../../base/errors";
import type { Reason } from "../../policy/verdict";
import { Arguments, type HostAction, type Proposed } from "./action";
import { claudeAction } from "./claude";
import { codexAction } from "./codex";
import { copilotAction } from "./copilot";
import { geminiAction } from "./gemini";
import { GUESTS } from "./guests";
import { denial, type HookCall, type Reply } from "./wire";

const ACTIONS = { claude: claudeAction, gemini: geminiAction, codex: codexAction, copilot: copilotAction };
const HANDED_OVER = "Left to the agent's own prompt, whose answer Assent does not learn";

export function actionOf(call: HookCall, home: string, platform = process.platform): HostAction {
  return ACTIONS[call.host](new Arguments(call, { home, platform }));
}

/** Takes a host's call through the gate. What this throws is the reason for a denial. */
export async function answerHook(context: GateContext, call: HookCall): Promise<Reply> {
  let answer: Answer | undefined;
  const gate = new Gate<GateContext>({
    ...context,
    record(decided) {
      answer = decided.answer;
      const isHandedOver = decided.result === "unanswered" && !context.signal.aborted && mayHostAsk(context, call);
      const note = `${HANDED_OVER}${call.host === "claude" ? "" : ", or denied if it has none"}.`;
      context.record?.(isHandedOver ? { ...decided, note } : decided);
    },
  });
  const { config } = context.policy;
  config.refresh();
  if (config.error) return denial(`The settings do not load, so every call is denied. ${config.error}`);
  const action = actionOf(call, config.location.home);
  const { isHostsOwn } = action;
  const calls = action.calls.map((each) => ({ ...each, variables: call.variables }));
  if (isHostsOwn && !combined(calls.map((each) => gate.verdictOn(each))).reasons.some(isRestriction))
    return { decision: "pass", reason: "it is the host's own bookkeeping" };
  if (call.isPlanning && action.propose && !isHostsOwn) return denial("Plan mode is on, so no file is changed.");

  let permit: Permit | undefined;
  let edited: Reply["edited"];
  const prepare = (): Operation => {
    const proposed = action.propose?.();
    return {
      changes: proposed && { files: proposed.map(({ change }) => change) },
      verify: (edits) => void (edited = proposed?.map((each) => reviewed(each, edits, context)).find(Boolean)),
      apply: (given) => ((permit = given).useEdits(), Promise.resolve("")),
    };
  };
  const outcome = await gate.passAsOne(randomUUID(), calls, prepare);
  if (!permit) return refusal(outcome, context, call);
  const { effects } = permit.verdict;
  const isPersons = answer !== undefined && !answer.unseen;
  const isForHost =
    isHostsOwn ||
    (call.isPlanning && !effects.every(onlyLooks)) ||
    (!isPersons && action.isAsAnalysed?.(effects) === false);
  return { decision: isForHost && !edited ? "pass" : "allow", reason: reportOf(outcome).why ?? "", edited };
}

function isRestriction({ decision, rule, approvalPolicy }: Reason): boolean {
  return decision !== "allow" && (rule ?? approvalPolicy) !== undefined;
}

/** The secure backend knows its approvers by name, and the host's prompt does not. Told to ask, Codex goes ahead. */
function mayHostAsk({ policy }: GateContext, { host, guest }: HookCall): boolean {
  return policy.config.get("backend") !== "secure" && host !== "codex" && (!guest || GUESTS[guest].canAsk);
}

function refusal(outcome: Outcome, context: GateContext, call: HookCall): Reply {
  const { needs, why, text } = reportOf(outcome);
  return needs && mayHostAsk(context, call)
    ? { decision: "ask", reason: `This needs approval, as ${why}.` }
    : denial(text);
}

/** Throws unless the host will write what the reviewer saw. */
function reviewed(proposed: Proposed, edits: ReviewerEdits, { policy, approver }: GateContext): Reply["edited"] {
  const { change, original, inputFor } = proposed;
  if (edits.get(change.path) === null) throw new Error(reportOf(rejected({})).text);
  const edit = editOf(change, { edits, isHidden: (path) => policy.checkerIn(policy.mode).isHidden(path) });
  try {
    checkUnchanged(original);
    return edit && { input: inputFor(edit.text), note: describeEdit(edit) };
  } catch (error) {
    if (edit) approver.warn?.(messageOf(error));
    throw withUnwrittenEdits(error, edit ? [edit] : []);
  }
}
