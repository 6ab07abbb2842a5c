import type { ChangeSet, ReviewerEdits } from "../workspace/change-set";
import type { ToolCall } from "../policy/effects";
import type { Mode } from "../policy/modes";
import type { Verdict } from "../policy/verdict";
import type { Answer } from "./approver";

/** How one call was decided. */
export interface DecisionRecord {
  readonly run: string;
  readonly id: string;
  readonly agent?: string;
  readonly mode: Mode;
  readonly call: ToolCall;
  /** Where it was asked, the verdict that was shown. */
  readonly verdict: Verdict;
  /**
   * `unanswered`: it needed approval, and the run stopped or nobody was there. `contained`: it ran in the sandbox.
   * `unwritten`: it was allowed or approved, but its changes could not be written.
   */
  readonly result: "allowed" | "contained" | "denied" | "approved" | "rejected" | "unanswered" | "unwritten";
  readonly answer?: Answer;
  /** The secret values that the call's arguments hold. */
  readonly secrets?: readonly string[];
  /** What became of a call that got no answer here, or why nothing was written. */
  readonly note?: string;
  /** Of the whole request, which may hold other calls too. */
  readonly changes?: ChangeSet;
  readonly edits?: ReviewerEdits;
  /** The files of this call that the reviewer unticked. */
  readonly leftOut?: readonly string[];
}

/** Hears of each decision before the call runs. If it throws, the call does not run. */
export type Recorder = (decided: DecisionRecord) => void;
