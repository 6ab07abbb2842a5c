import { messageOf } from "../base/errors";
import { isAtOrBelow } from "../base/files";
import { oneLine } from "../base/text";
import { isFile, runsUnknownCode, type Effect, type FileEffect, type ToolCall } from "../policy/effects";
import type { Verdict } from "../policy/verdict";
import { SandboxUnstarted } from "../sandbox/unstarted";
import type { ReviewerEdits } from "../workspace/change-set";
import { CommandAccess } from "./access";
import type { Admitted, Operation, Permit } from "./action";
import { modeOf } from "./context";
import { Decision, withVerdict, type GateState } from "./decision";
import { lagNote, noteCheck } from "./drafts";
import { CallEnded, failed, outcomeOf, textContent, type Basis, type Outcome, type ToolResult } from "./outcome";
import type { Containment } from "./run-contained";

/** Has calls that share an id decided, and runs them: directly, or in the sandbox. */
export async function runOperation(
  gate: GateState,
  calls: readonly Admitted[],
  operation: Operation,
  onOutput: Permit["onOutput"] = () => undefined,
): Promise<Outcome> {
  const [first, { changes }] = [calls[0]!, operation];
  // Where the sandbox cannot take a call, the call is decided anew, as it would be without one.
  const runUncontained = (): Promise<Outcome> => {
    const outside = calls.map(({ id, call }) =>
      withVerdict(gate, { id, call: { ...call, args: { ...call.args, uncontained: true } } }),
    );
    return runOperation(gate, outside, { ...operation, isCommand: false }, onOutput);
  };
  const orUncontained = (error: unknown): Promise<Outcome> =>
    error instanceof SandboxUnstarted ? runUncontained() : Promise.reject(error as Error);
  const isContained = ({ verdict }: Admitted): boolean =>
    (verdict.decision === "contain" || verdict.asksLater === true) && !verdict.inDraft;
  if (!operation.isCommand && calls.some(isContained)) return runUncontained();

  // A run that has a draft has no other view to preview a command in.
  const mayPreview = operation.isCommand && !first.call.args.background && !gate.workspace?.draft;
  const decision = new Decision(gate, calls, {
    changes,
    detour: mayPreview ? "preview" : undefined,
    mayDefer: operation.isCommand,
    isRecorded: true,
  });
  let basis: Basis | undefined;
  let used: ReviewerEdits | undefined;
  const permit = (leavesJob?: Permit["leavesJob"]): Permit =>
    permitFor(gate, first.call, decision, { leavesJob, onOutput, useEdits: () => (used = decision.edits) });
  const contain = async (how: Containment): Promise<Outcome | undefined> =>
    (await import("./run-contained")).runContained(gate, first, operation, permit(), how);
  try {
    const clearance = await decision.reach();
    if (typeof clearance === "object") return clearance.refusals[0]!;
    if (clearance === "detour") {
      // Where the preview fails or is dropped, the command is still to be answered.
      const previewed = await contain("preview").catch((error: unknown) => tellUnpreviewed(gate, error));
      return previewed ?? (await runOperation(gate, calls, operation, onOutput));
    }
    if (clearance === "contain") {
      basis = { kind: "contained" };
      return (await contain("contain").catch(orUncontained))!;
    }
    basis = decision.basisOf(first.id);
    verify(operation, decision);
    const { verdict } = decision;
    const draft = verdict.inDraft ? gate.workspace!.draft! : undefined;
    const isInSandbox =
      !draft && operation.isCommand === true && !first.call.args.uncontained && belongsInSandbox(gate, verdict);
    const containment = !draft && operation.onlyBringsOutput ? "output" : isInSandbox && "contain";
    decision.begin(operation.resumable || containment !== false);
    if (containment) {
      decision.recording?.cancel();
      return (await (containment === "output" ? contain(containment) : contain(containment).catch(orUncontained)))!;
    }
    // The sandbox may have ended while a request waited.
    await draft?.start();
    const place = draft && { draft, isInside: verdict.containable === true };
    const apply = (leavesJob?: Permit["leavesJob"]): Promise<ToolResult> =>
      operation.apply({ ...permit(leavesJob), place });
    const outcome = outcomeOf(await (decision.recording?.around(first.id, apply) ?? apply()), basis);
    if (draft) noteCheck(draft, verdict, outcome);
    const notes = draft ? lagNote(draft) : verdict.effects.some(runsUnknownCode) ? heldNote(gate) : [];
    return operation.isCommand ? { ...outcome, content: [...outcome.content, ...textContent(...notes)] } : outcome;
  } catch (error) {
    return failed(error, gate, basis);
  } finally {
    decision.recording?.cancel();
    if (changes) gate.approver.concluded?.([first.id], used);
  }
}

function verify(operation: Operation, decision: Decision): void {
  try {
    operation.verify?.(decision.edits);
  } catch (error) {
    decision.abandon(error);
    throw error;
  }
}

function permitFor(
  gate: GateState,
  call: ToolCall,
  { ids, verdict, edits, answer }: Decision,
  own: Pick<Permit, "onOutput" | "leavesJob" | "useEdits">,
): Permit {
  const [id, checker] = [ids[0]!, gate.policy.checkerIn(modeOf(gate))];
  const onlyDecided = { apply: () => Promise.resolve(""), resumable: true };
  const authorize = async (further: ToolCall): Promise<void> => {
    const outcome = await runOperation(gate, [withVerdict(gate, { id, call: further })], onlyDecided);
    if (outcome.status !== "done")
      throw new CallEnded("It leads to an address that was not allowed.", { ...outcome, status: "failed" });
  };
  const isHidden = (path: string): boolean => checker.isHidden(path);
  const mayReadRealFile = (path: string): boolean => {
    const read = { tool: "read_file", args: { path } };
    // What only acts as a built-in tool is judged by the real files.
    return !isHidden(path) && checker.check({ ...read, actsAs: () => read }).decision === "allow";
  };
  const files = { isHidden, mayReadRealFile, worksInDraft: gate.workspace?.draft?.holdsAll === true };
  const withAccess: Permit["withAccess"] = (shared, command) => {
    const outside = (): Verdict => checker.check({ ...call, args: { ...call.args, uncontained: true } });
    const isCleared = (): boolean =>
      (answer !== undefined && !answer.unseen) || (verdict.effects.some(reachesHost) && outside().decision === "allow");
    const { draft } = gate.workspace!;
    const cleared = isCleared() && { verdict, branchAt: draft?.branches() ?? (() => undefined) };
    const access = new CommandAccess(gate, id, verdict, cleared || undefined);
    return shared.during(access, new CommandAccess(gate, id), command).finally(() => access.end());
  };
  return { ...own, ...files, id, signal: gate.signal, verdict, edits, authorize, withAccess } as Permit;
}

function reachesHost(effect: Effect): boolean {
  return "host" in effect || (effect.kind === "run" && effect.needs !== undefined);
}

function tellUnpreviewed({ signal, approver }: GateState, error: unknown): undefined {
  if (!signal.aborted)
    approver.warn?.(`The preview failed, and changed nothing. ${messageOf(error).split("\n").at(-1)}`);
}

/** With `contain`, what could see the sandbox's files or run the project's code runs there, however it was allowed. */
function belongsInSandbox({ policy, workspace }: GateState, { containable, effects }: Verdict): boolean {
  if (!containable || policy.config.get("sandbox") !== "contain") return false;
  const { outputs = [] } = workspace?.draft ?? {};
  const isHeld = ({ path: { real } }: FileEffect): boolean =>
    outputs.some((top) => isAtOrBelow(real, top) || isAtOrBelow(top, real));
  const isBypass = policy.mode === "bypass_permissions" && !workspace?.draft;
  const needsIt = (effect: Effect): boolean =>
    isFile(effect) ? isHeld(effect) : runsUnknownCode(effect) || "host" in effect;
  return !isBypass && effects.some(needsIt);
}

/** A command outside the sandbox must not pass for one that saw the held output. */
function heldNote({ workspace }: GateState): string[] {
  const { outputs = [] } = workspace?.draft ?? {};
  if (outputs.length === 0) return [];
  return [
    `[It ran outside the sandbox, and did not see the output that is held there, such as ${oneLine(outputs[0]!, 200)}. keep_output asks to bring that into the workspace.]`,
  ];
}
