import type { ChangeSet, ReviewerEdits } from "../workspace/change-set";
import type { ToolCall } from "../policy/effects";
import type { Verdict } from "../policy/verdict";
import type { Desk, Passage } from "./desk";
import type { Outcome } from "./tool";

/** One action that another vendor's agent means to carry out itself. */
export interface OutsideAction {
  readonly id: string;
  /** In the terms of our own tools. They stand or fall together. */
  readonly calls: readonly ToolCall[];
  readonly changes?: ChangeSet;
}

/** Calls `onWritten` once the reviewer's drafts are on the disk. */
export type CarryOut = (drafts: ReviewerEdits, verdict: Verdict, onWritten: () => void) => Promise<string>;

export interface Vouched {
  readonly verdict: Verdict;
  readonly why: string;
  /** What the reviewer made of the changes. An agent that cannot take these must not go ahead. */
  readonly drafts: ReviewerEdits;
  readonly recording?: Passage["recording"];
}

/** Decides, asks and logs, and leaves the doing to that agent. The desk's policy must have no sandbox. */
export async function vouchFor(
  desk: Desk,
  { id, calls, changes }: OutsideAction,
  prepareUndo?: Passage["prepareUndo"],
): Promise<Vouched | Outcome> {
  const passage: Passage = {
    prepareUndo,
    ids: calls.map(() => id),
    calls,
    first: desk.check(calls),
    changes,
    drafts: new Map(),
  };
  const clearance = await desk.clear(passage);
  if ("refusals" in clearance) return clearance.refusals[0]!;
  if (clearance.verdict.decision === "contain") throw new Error("Another agent's call cannot be contained.");
  return {
    verdict: clearance.verdict,
    why: [...new Set(clearance.whys)].join("; "),
    drafts: passage.drafts,
    recording: passage.recording,
  };
}
