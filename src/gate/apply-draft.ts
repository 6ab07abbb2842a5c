import { messageOf } from "../base/errors";
import type { ReviewerEdits } from "../workspace/change-set";
import { atEntry, writeAt } from "../workspace/draft/confined";
import { branchSwitches } from "../workspace/draft/moved-heads";
import { areaOf } from "../workspace/draft/stored-draft";
import { describeEdit, editOf } from "../workspace/proposal";
import { modeOf } from "./context";
import { Decision, type GateState } from "./decision";
import { hidingOf } from "./drafts";

import type { ReadyDraft } from "./read-draft";

/** The files come first, as one transaction. Should this process die after that, recovery brings the commits. */
export async function applyDraft(
  gate: GateState,
  id: string,
  { draft, proposal, commits }: ReadyDraft,
  decision: Decision,
): Promise<string[]> {
  const [workspace, checker, { stored }] = [gate.workspace!, gate.policy.checkerIn(modeOf(gate)), draft];
  const beforeWriting = (): void => {
    decision.begin();
    stored.applying = { call: id, landings: commits.landings };
  };
  const review = { edits: decision.edits, isHidden: (path: string) => checker.isHidden(path), beforeWriting };
  const results = await workspace.apply(proposal, review).catch((error: unknown) => {
    stored.applying = undefined;
    throw error;
  });
  const lines = [results.get(id)!.text];
  try {
    for (const landing of commits.landings) lines.push(await workspace.journal.land(landing, id));
    // The person may have switched while the review was open.
    lines.push(...(await branchSwitches(stored, workspace.roots[0]!, "where it was applied")));
    draft.markReviewed(proposal.scan);
    await draft.update({ paths: proposal.scan.changed, outputs: proposal.acceptedOutputs, commits: true });
    draft.stored.save({ checks: [], leftOut: [], unmerged: [] });
    draft.stored.lastLook = undefined;
    draft.stored.applying = undefined;
  } catch (error) {
    // The files are written, so this must not pass for a failed Apply. Recovery takes over from here.
    const isMissing = lines.length <= commits.landings.length;
    if (isMissing) lines.push(`Its commits could not be brought along yet: ${messageOf(error)}`);
    if (isMissing) gate.approver.warn?.(`The draft's files are applied. ${lines.at(-1)}`);
    await workspace.closeDraft(true);
  }
  return lines;
}

/** Writes a reviewer's edits into the draft, and notes what they saw. Returns what to tell the agent. */
export async function adoptEdits(
  gate: GateState,
  { draft, proposal }: ReadyDraft,
  edits: ReviewerEdits,
  isRound: boolean,
): Promise<string[]> {
  const { files } = proposal.changes;
  const review = { edits, isHidden: (path: string) => hidingOf(gate).isHidden(path) };
  const typed = files.flatMap((change) => editOf(change, review, change.after) ?? []);
  for (const { path, after } of await proposal.edited(typed)) {
    await draft.start();
    atEntry(areaOf(draft.mounted.areas, path)!, path, (entry) => writeAt(entry, after), true);
  }
  const texts = new Map(typed.map(({ path, text }) => [path, text]));
  const seen = { files: files.map((file) => ({ ...file, after: texts.get(file.path) ?? file.after })) };
  const unticked = files
    .filter(({ path, isOptional }) => !isOptional && edits.get(path) === null)
    .map(({ path }) => path);
  draft.stored.save({ leftOut: unticked });
  if (isRound) draft.stored.lastLook = seen;
  return [
    ...typed.map((edit) => `${edit.path}: ${describeEdit(edit)}`),
    ...(unticked.length > 0
      ? [`The user unticked these files, so your changes to them will be left out: ${unticked.join(", ")}`]
      : []),
  ];
}
