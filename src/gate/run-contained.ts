import { messageOf } from "../base/errors";
import { oneLine, plural, someOf } from "../base/text";
import type { Draft } from "../workspace/draft/draft";
import { DraftChanges } from "../workspace/draft/draft-changes";
import { hasOwnCommits } from "../workspace/draft/git-copy";
import type { Operation, Permit, Submission } from "./action";
import { applyEdits } from "./apply-edits";
import { withVerdict, type GateState } from "./decision";
import { hidingOf, lagNote } from "./drafts";
import { CallEnded, outcomeOf, textContent, type ContentPart, type Outcome } from "./outcome";

const MAX_NAMED = 10;

/** `preview`: a person asked to see it. `output`: held output is to be written. Both are always reviewed. */
export type Containment = "contain" | "preview" | "output";

/**
 * Runs a call in a draft that is up to date with the workspace, and has what it changed decided at once. Gives nothing
 * where the person drops a preview.
 */
export async function runContained(
  gate: GateState,
  submission: Submission,
  operation: Operation,
  permit: Permit,
  containment: Containment,
): Promise<Outcome | undefined> {
  const [workspace, hiding, isPreview] = [gate.workspace!, hidingOf(gate), containment === "preview"];
  const wasOpen = !isPreview && workspace.hasDraft;
  const draft = await (isPreview ? workspace.openPreview(hiding) : workspace.openDraft(hiding));
  let [proposal, isWritten]: [DraftChanges | undefined, boolean] = [undefined, false];
  try {
    await (wasOpen ? draft.catchUp() : draft.start());
    if (!isPreview) gate.policy.useDraft(draft);
    const began = Date.now();
    draft.stored.save({ isMidCommand: true });
    const { status, content } = outcomeOf(
      await operation.apply({ ...permit, place: { draft, isInside: true } }),
      undefined,
    );
    if (status !== "done") {
      const note = "[It ran in the sandbox, and its changes to project files were discarded.]";
      throw new CallEnded(note, { status, content: [...content, ...textContent(note)] });
    }
    const output = containment === "contain" ? "none" : "included";
    const options = {
      call: submission.id,
      output,
      documents: workspace.documents,
      areas: draft.mounted.areas,
    } as const;
    proposal = await DraftChanges.of(draft.stored, await draft.rescan(), { ...options, isHidden: permit.isHidden });
    const held = [...proposal.scan.outputs].flatMap(([top, { at }]) =>
      output === "none" && at >= began - 10 ? top : [],
    );
    const notes = textContent(
      ...heldNote(held),
      ...skippedNote(proposal.skipped),
      ...gitNote(draft),
      ...lagNote(draft),
    );
    const outcome = await decideChanges(gate, submission, proposal, [...content, ...notes], containment);
    isWritten = outcome?.status === "done";
    return outcome;
  } finally {
    // What was written stays written, so a failure here must not pass for the call's own.
    await (isPreview ? draft.close(false) : settle(draft, proposal, isWritten)).catch((error: unknown) => {
      if (!gate.signal.aborted)
        gate.approver.warn?.(`The sandbox could not tidy up after a command: ${messageOf(error)}`);
    });
  }
}

async function decideChanges(
  gate: GateState,
  { id, call }: Submission,
  proposal: DraftChanges,
  content: readonly ContentPart[],
  containment: Containment,
): Promise<Outcome | undefined> {
  const [{ changed }, isPreview] = [proposal, containment === "preview"];
  if (changed.length === 0 && !isPreview) {
    const none = containment === "output" ? textContent("The sandbox holds no output.") : [];
    return { status: "done", content: [...content, ...none], basis: { kind: "contained" } };
  }
  const detour = isPreview ? "back" : undefined;
  const options = { contained: content, isAlwaysAsked: containment !== "contain", detour } as const;
  const calls = [withVerdict(gate, { id, call: { ...call, changed } })];
  const outcome = (await applyEdits(gate, calls, proposal, options))?.get(id);
  if (outcome?.status === "done")
    return {
      ...outcome,
      content: [...content, ...outcome.content],
      basis: { kind: "contained", changes: outcome.basis },
    };
  // The model hears what it printed even so, but not of a preview that was refused.
  if (!outcome || containment === "output" || (isPreview && outcome.status !== "failed")) return outcome;
  const discarded = textContent(`Its changes to ${plural(changed.length, "path")} were discarded.`);
  return { ...outcome, content: [...content, ...discarded, ...outcome.content] };
}

/** Whatever was decided, the draft's project files are the workspace's again. */
async function settle(draft: Draft, proposal: DraftChanges | undefined, isWritten: boolean): Promise<void> {
  const found = proposal?.scan ?? (await draft.scan());
  const changed = [...found.changed, ...found.skipped.keys()];
  const outputs = isWritten ? proposal!.acceptedOutputs : [];
  if (outputs.length > 0) draft.markReviewed(proposal!.scan, outputs);
  if (changed.length + outputs.length > 0) await draft.update({ paths: changed, outputs });
  draft.stored.save({ isMidCommand: false });
}

function heldNote(output: readonly string[]): string[] {
  if (output.length === 0) return [];
  return [
    `[Git-ignored output stays in the sandbox: ${inBrief(output)}. Your tools and contained commands see it, but the ` +
      "user and commands outside the sandbox do not. keep_output asks to bring it into the workspace.]",
  ];
}

function skippedNote(skipped: ReadonlyMap<string, string>): string[] {
  return skipped.size === 0 ? [] : [`[Not kept: ${inBrief([...skipped].map(([file, why]) => `${file} (${why})`))}.]`];
}

function gitNote({ stored }: Draft): string[] {
  if (!hasOwnCommits(stored)) return [];
  return [
    "[Not kept: what it did to git's commits, branches or stash, since it had only a copy of the repository. To keep " +
      "that, run git as a command of its own.]",
  ];
}

function inBrief(items: readonly string[]): string {
  return someOf(
    items.map((item) => oneLine(item, 300)),
    MAX_NAMED,
  );
}
