import { applyEdits } from "./apply-edits";
import { plural } from "../base/text";
import { messageOf } from "../base/errors";
import { isFile, type ToolCall } from "../policy/effects";
import type { Verdict } from "../policy/verdict";
import type { ReviewerEdits } from "../workspace/change-set";
import { SandboxUnstarted, type Operation, type Permit, type Submission } from "./action";
import { modeOf } from "./context";
import { Decision, withVerdict, type Admitted, type GateState } from "./decision";
import { CallEnded, failed, outcomeOf, textContent, type Basis, type Outcome, type ToolResult } from "./outcome";
import { onlyReads } from "./verdicts";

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
    return runOperation(gate, outside, { ...operation, contain: undefined }, onOutput);
  };
  if (!operation.contain && calls.some(({ verdict }) => verdict.decision === "contain")) return runUncontained();

  const decision = new Decision(gate, calls, { changes, detour: operation.contain && "preview", isRecorded: true });
  let basis: Basis | undefined;
  let used: ReviewerEdits | undefined;
  const permit = (leavesJob?: Permit["leavesJob"]): Permit =>
    permitFor(gate, decision, { leavesJob, onOutput, useEdits: () => (used = decision.edits) });
  const contain = (how: Containment): Promise<Outcome | undefined> =>
    runContained(gate, first, operation, permit(), how);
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
      return (await contain("contain").catch((error: unknown) => {
        if (error instanceof SandboxUnstarted) return runUncontained();
        throw error;
      }))!;
    }
    basis = decision.basisOf(first.id);
    verify(operation, decision);
    const containment = operation.onlyBringsOutput ? "output" : readsOutput(decision.verdict, operation) && "contain";
    decision.begin(operation.resumable || containment !== false);
    if (containment) return (await contain(containment))!;
    const apply = (leavesJob?: Permit["leavesJob"]): Promise<ToolResult> => operation.apply(permit(leavesJob));
    return outcomeOf(await (decision.recording?.around(first.id, apply) ?? apply()), basis);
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
  { ids, verdict, edits }: Decision,
  own: Pick<Permit, "onOutput" | "leavesJob" | "useEdits">,
): Permit {
  const [id, checker] = [ids[0]!, gate.policy.checkerIn(modeOf(gate))];
  const onlyDecided = { apply: () => Promise.resolve(""), resumable: true };
  const authorize = async (call: ToolCall): Promise<void> => {
    const outcome = await runOperation(gate, [withVerdict(gate, { id, call })], onlyDecided);
    if (outcome.status !== "done")
      throw new CallEnded("It leads to an address that was not allowed.", { ...outcome, status: "failed" });
  };
  const isHidden = (path: string): boolean => checker.isHidden(path);
  return { ...own, id, signal: gate.signal, verdict, edits, authorize, isHidden, hiddenKey: checker } as Permit;
}

function tellUnpreviewed({ signal, approver }: GateState, error: unknown): undefined {
  if (!signal.aborted)
    approver.warn?.(`The preview failed, and changed nothing. ${messageOf(error).split("\n").at(-1)}`);
}

/** `cat dist/app.js` means what the last contained build made. */
function readsOutput({ decision, containable, effects }: Verdict, operation: Operation): boolean {
  return (
    decision === "allow" &&
    containable === true &&
    effects.every(onlyReads) &&
    effects.some((effect) => isFile(effect) && operation.hasOutputAt?.(effect.path.real))
  );
}

/** `preview`: a person asked to see it. `output`: held output is to be written. Both are always reviewed. */
type Containment = "contain" | "preview" | "output";

/** Runs a call in the sandbox, and has what it changed decided. Gives nothing where the person drops a preview. */
async function runContained(
  gate: GateState,
  { id, call }: Submission,
  operation: Operation,
  permit: Permit,
  containment: Containment,
): Promise<Outcome | undefined> {
  if (!operation.contain) throw new SandboxUnstarted("it cannot take this call.");
  const isPreview = containment === "preview";
  const result = await operation.contain(permit, isPreview);
  const { content, changed, proposal } = result;
  let outcome: Outcome | undefined;
  try {
    if (changed.length === 0 && !isPreview)
      return (outcome = { status: "done", content, basis: { kind: "contained" } });
    const detour = isPreview ? "back" : undefined;
    const options = { contained: content, isAlwaysAsked: containment !== "contain", detour } as const;
    const calls = [withVerdict(gate, { id, call: { ...call, changed } })];
    outcome = (await applyEdits(gate, calls, proposal, options))?.get(id);
    if (outcome?.status === "done") {
      const basis = { kind: "contained", changes: outcome.basis } as const;
      return { ...outcome, content: [...content, ...outcome.content], basis };
    }
    // The model hears what it printed even so, but not of a preview that was refused.
    if (!outcome || containment === "output" || (isPreview && outcome.status !== "failed")) return outcome;
    const discarded = textContent(`Its changes to ${plural(changed.length, "path")} were discarded.`);
    return { ...outcome, content: [...content, ...discarded, ...outcome.content] };
  } finally {
    // What was written stays written, so a failure here must not pass for the call's own.
    await result.end(outcome?.status === "done").catch((error: unknown) => {
      gate.approver.warn?.(`The sandbox could not tidy up after a command: ${messageOf(error)}`);
    });
  }
}
