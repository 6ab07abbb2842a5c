import { messageOf } from "../base/errors";
import { plural } from "../base/text";
import { SandboxUnstarted, type Operation, type Permit, type Submission } from "./action";
import { applyEdits } from "./apply-edits";
import { withVerdict, type GateState } from "./decision";
import { textContent, type Outcome } from "./outcome";

/** `preview`: a person asked to see it. `output`: held output is to be written. Both are always reviewed. */
export type Containment = "contain" | "preview" | "output";

/** Runs a call in the sandbox, and has what it changed decided. Gives nothing where the person drops a preview. */
export async function runContained(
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
