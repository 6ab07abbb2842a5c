import { randomUUID } from "node:crypto";
import type { ReviewerEdits } from "../../workspace/change-set";
import { editedText } from "../../workspace/reviewed-write";
import { describeUnwrittenEdits, describeWrittenEdits, HIDDEN_EDITS } from "../../workspace/reviewer-edits";
import type { Answer } from "../../gate/approver";
import { Desk, type DeskOptions } from "../../gate/desk";
import { rejected } from "../../gate/outcomes";
import { vouchFor, type Vouched } from "../../gate/outside";
import type { Outcome } from "../../gate/tool";
import { combined } from "../../gate/verdicts";
import { onlyLooks } from "../../policy/effects";
import { messageOf } from "../../base/errors";
import type { Reason } from "../../policy/verdict";
import { checkUnchanged } from "../proposals";
import { Arguments, type HostAction, type Proposed } from "./action";
import { claudeAction } from "./claude";
import { geminiAction } from "./gemini";
import { GUESTS } from "./guests";
import { denial, type HookCall, type Reply } from "./wire";

const ACTIONS = { claude: claudeAction, gemini: geminiAction };
const HANDED_OVER = {
  claude: "Left to the agent's own prompt, whose answer Assent does not learn.",
  gemini: "Left to the agent's own prompt, whose answer Assent does not learn, or denied if it has none.",
};

export function actionOf(call: HookCall, home: string, platform = process.platform): HostAction {
  return ACTIONS[call.host](new Arguments(call, { home, platform }));
}

/** Takes a host's call through the gate. What this throws is the reason for a denial. */
export async function vouchForHook(options: DeskOptions, call: HookCall): Promise<Reply> {
  let answer: Answer | undefined;
  const desk = new Desk({
    ...options,
    record(decided) {
      answer = decided.answer;
      const isHandedOver = decided.result === "unanswered" && !options.signal.aborted && mayHostAsk(options, call);
      options.record?.(isHandedOver ? { ...decided, note: HANDED_OVER[call.host] } : decided);
    },
  });
  const { config: live } = options.policy;
  live.refresh();
  if (live.error) return denial(`The settings do not load, so every call is denied. ${live.error}`);
  const action = actionOf(call, live.location.home);
  const { calls, isHostsOwn } = action;
  const first = isHostsOwn || action.propose ? combined(desk.check(calls)) : undefined;
  if (isHostsOwn && !first!.reasons.some(isRestriction))
    return { decision: "pass", reason: "it is the host's own bookkeeping" };
  if (call.isPlanning && action.propose && !isHostsOwn) return denial("Plan mode is on, so no file is changed.");
  // A denied file is not opened: even an edit that fails tells of its content.
  const proposed = first?.decision === "deny" ? undefined : action.propose?.();
  const changes = proposed && { files: [proposed.change] };
  const id = randomUUID();
  let result: Vouched | Outcome;
  let edited: Reply["edited"];
  let used: ReviewerEdits | undefined;
  try {
    result = await vouchFor(desk, { id, calls, changes });
    if ("status" in result) return refusal(result, desk, call);
    if (action.propose && !proposed) return denial("The rules changed meanwhile. Try again.");
    edited = proposed && reviewed(proposed, result, desk);
    used = result.drafts;
  } finally {
    options.approver.concluded?.([id], used);
  }
  const { effects } = result.verdict;
  const isPersons = answer !== undefined && !answer.unseen;
  const isForHost =
    isHostsOwn ||
    (call.isPlanning && !effects.every(onlyLooks)) ||
    (!isPersons && action.isAsAnalysed?.(effects) === false);
  return { decision: isForHost && !edited ? "pass" : "allow", reason: result.why, edited };
}

function isRestriction({ decision, rule, approvalPolicy }: Reason): boolean {
  return decision !== "allow" && (rule ?? approvalPolicy) !== undefined;
}

/** The secure backend knows its approvers by name, and the host's prompt does not. */
function mayHostAsk({ policy }: DeskOptions, { guest }: HookCall): boolean {
  return policy.config.get("backend") !== "secure" && (!guest || GUESTS[guest].canAsk);
}

function refusal({ needs, why, text }: Outcome, desk: Desk, call: HookCall): Reply {
  return needs && mayHostAsk(desk.options, call)
    ? { decision: "ask", reason: `This needs approval, as ${why}.` }
    : denial(text);
}

/** Throws unless the host will write what the reviewer saw. */
function reviewed({ change, inputFor }: Proposed, { drafts }: Vouched, desk: Desk): Reply["edited"] {
  if (drafts.get(change.path) === null) throw new Error(rejected({}).text);
  const text = editedText(change, drafts);
  const isHidden = text !== undefined && desk.checker.isHidden(change.path);
  try {
    checkUnchanged({ files: [change] });
    if (text === undefined) return undefined;
    return { input: inputFor(text), note: isHidden ? HIDDEN_EDITS : describeWrittenEdits(change.after!, text) };
  } catch (cause) {
    if (text === undefined) throw cause;
    desk.options.approver.warn?.(messageOf(cause));
    const edits = isHidden ? "" : `\n${describeUnwrittenEdits(change.after!, text)}`;
    throw new Error(messageOf(cause) + edits, { cause });
  }
}
