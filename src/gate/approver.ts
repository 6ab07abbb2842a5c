import type { ChangeSet, ReviewerEdits } from "../workspace/change-set";
import type { DraftReport } from "../workspace/draft/report";
import type { ToolCall } from "../policy/effects";
import type { Grant, Verdict } from "../policy/verdict";
import type { Clock, Deadline } from "./deadlines";
import type { ContentPart } from "./outcome";

/** Grants that are known to cover a request, each with where it would be saved. */
export interface Offer {
  /** Such as "For this run only". */
  readonly label: string;
  /** It holds the grants of Approve always, saved outside the repository. */
  readonly isPersonalCopy?: boolean;
  readonly grants: readonly (Grant & { readonly destination: string })[];
}

/** Text that is part of a request and is best read as a file: code to run, a plan, or what a contained command printed. */
export interface Attachment {
  /** Its ending gives its language. A reviewer's edits to it go by this name. */
  readonly name: string;
  readonly text: string;
  readonly editable: boolean;
}

/**
 * Ends a request without an answer, and leads to another. `preview` runs the command contained and asks about what it
 * changed; `back` drops that, and asks about the command again.
 */
export interface Detour {
  readonly kind: "preview" | "back";
  take(): void;
}

/** Why a request ended with no answer. Its `settled` signal then has this as its reason. */
export interface Lapse {
  readonly lapse: "stopped" | "interrupted" | "detoured" | "redecided";
}

/** The reason of a run's signal where its window or process ends, and another can go on with it. */
export const INTERRUPTED = new DOMException("The run was interrupted.", "AbortError");

/** Which copy a call writes, in a run that works in a draft. The paths are real ones. */
export interface Destinations {
  readonly draft: readonly string[];
  readonly workspace: readonly string[];
  readonly outside: readonly string[];
}

/** An edit of the same turn as a request, which was not made. Why it failed may quote a file, so is not here. */
export interface FailedEdit {
  readonly tool: string;
  /** The files that it was to change, where its arguments tell. */
  readonly paths: readonly string[];
  readonly status: "failed" | "denied";
}

export interface ApprovalRequest {
  /** The same after a restart. */
  readonly id: string;
  /** The run that asks, as the log names it. */
  readonly run: string;
  /** A `question` asks whether a run that seems stuck, or is past a limit, may go on. */
  readonly kind: "call" | "plan" | "question";
  /** The subagent that asks, or with `isOutside` another vendor's agent. */
  readonly agent?: string;
  readonly isOutside?: boolean;
  /** Several where the edits of one turn are reviewed together; `call` is the first. */
  readonly callIds: readonly string[];
  readonly calls: readonly ToolCall[];
  readonly call: ToolCall;
  readonly verdict: Verdict;
  readonly changes?: ChangeSet;
  readonly failedEdits?: readonly FailedEdit[];
  readonly attachment?: Attachment;
  /** Where the request is about the changes of a call that ran in the sandbox: that call's result. */
  readonly contained?: readonly ContentPart[];
  /**
   * Where the request is the review of a draft. Approving applies it or, while a file in `conflicts` is not left out,
   * brings it up to date for the agent to resolve. Rejecting keeps it, and feedback starts another round.
   */
  readonly draft?: DraftReport;
  readonly destinations?: Destinations;
  /** The run has an undo journal, as a hook's calls and a program's own do not, and the call leaves it in place. */
  readonly hasUndo?: boolean;
  /** The winning approval policy's name and message, and whether it hides a call's code until that is asked for. */
  readonly policy?: { readonly name: string; readonly message?: string; readonly hidesCode: boolean };
  /** To be shown as a countdown. The gate keeps the time. */
  readonly deadline?: Deadline;
  /** A front end holds it at any sign of the person. */
  readonly clock?: Clock;
  readonly detour?: Detour;
  /** What Approve always saves. Without it, that answer must not be offered. */
  readonly always?: Offer;
  readonly otherOffers: readonly Offer[];
  /** The offer for a rule typed by hand, or why that rule will not do for this request. */
  offerFor(rule: string): Offer | { problem: string };
}

export type Answer = Choice & {
  /** Who or what answered, where it is not the user at this front end. */
  readonly by?: string;
  /** No person saw the request. */
  readonly unseen?: boolean;
  /** Though `by` is set, it comes from whoever made the edits. */
  readonly ownsEdits?: boolean;
  /** It stands for a backend that failed, so that nobody could answer. */
  readonly isFault?: boolean;
  /** The files that were unticked at the front end. The gate adds them when it settles the request. */
  readonly leftOut?: readonly string[];
};

type Choice =
  /** For a plan, `mode` is what the run goes on in, in place of Default. `bring` names what a draft would leave out, to write it too. */
  | { readonly choice: "once"; readonly mode?: "accept_edits" | "draft"; readonly bring?: readonly string[] }
  /** Saves the verdict's own grants, unless others are given. */
  | { readonly choice: "always"; readonly grants?: readonly Grant[] }
  /** With `discard`, the draft under review is deleted. */
  | { readonly choice: "reject"; readonly feedback?: string; readonly discard?: boolean };

export interface Approver {
  /** Nobody is there to answer, so a call that needs approval ends the run. */
  readonly isAbsent?: boolean;
  /**
   * Throwing rejects the call. `settled` aborts once the request is over for any reason: it was answered, a new grant
   * or mode decided it, its deadline passed, or the run stopped. Its reason is the answer, if there was one.
   */
  ask(request: ApprovalRequest, settled: AbortSignal): Promise<Answer>;
  /** The reviewer's edits to the proposal. Read just before the request settles, whatever settles it. */
  edits?(request: ApprovalRequest): ReviewerEdits;
  /**
   * These calls are over, however that came about. `used` are the edits that took effect. Of any other edit that was
   * made to their requests, the approver has the only copy. Ids repeat across runs, so a front end is told the `run`.
   */
  concluded?(callIds: readonly string[], used?: ReviewerEdits, run?: string): void;
  /** Tells the person what they would not expect after their answer. */
  warn?(message: string): void;
}
