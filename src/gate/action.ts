import type { ToolCall } from "../policy/effects";
import type { Verdict } from "../policy/verdict";
import type { SharedAccess } from "../sandbox/access";
import type { ChangeSet, ReviewerEdits } from "../workspace/change-set";
import type { Draft } from "../workspace/draft/draft";
import type { Proposal } from "../workspace/proposal";
import type { FailedEdit } from "./approver";
import type { Outcome, ToolResult } from "./outcome";

declare const issuedByGate: unique symbol;

/** Proof that a call was allowed. Only the gate makes one, so nothing runs without it. */
export interface Permit {
  readonly [issuedByGate]: true;
  /** Unique within the run. */
  readonly id: string;
  readonly signal: AbortSignal;
  readonly verdict: Verdict;
  /** What the reviewer made of the operation's changes. One that cannot take these must not go ahead. */
  readonly edits: ReviewerEdits;
  /** Says that those edits took effect, so the reviewer need not be offered them back. */
  readonly useEdits: () => void;
  /** Passes a further call through the gate, such as the target of a redirect. Throws unless it is allowed. */
  readonly authorize: (call: ToolCall) => Promise<void>;
  /** Whether a search must leave this file's content out: it is secret, or a rule restricts it. */
  readonly isHidden: (path: string) => boolean;
  /** Whether the agent could read this file without asking, were there no draft. */
  readonly mayReadRealFile: (path: string) => boolean;
  /** The run's files are those of its draft, whichever files this call sees. */
  readonly worksInDraft: boolean;
  /** Where a command runs, if not on the real workspace: in this draft's sandbox, or outside it but on its files. */
  readonly place?: { readonly draft: Draft; readonly isInside: boolean };
  /** Has `command` run in the sandbox, with its uses of the host decided as this call's. */
  readonly withAccess: <T>(shared: SharedAccess, command: () => Promise<T>) => Promise<T>;
  /** Says that the call leaves a job running until then, whose changes to files are the call's own. */
  readonly leavesJob?: (ended: Promise<unknown>) => void;
  /** Takes output while the call runs. */
  readonly onOutput: (text: string) => void;
}

/** Calls that have the same id stand or fall together, and have one outcome. */
export interface Submission {
  readonly id: string;
  readonly call: ToolCall;
}

/** A call with the verdict that it got first. */
export interface Admitted extends Submission {
  readonly verdict: Verdict;
}

/** What anyone brings to the gate: our agent, another vendor's, a hook or a program. It is one request at most. */
export interface Action {
  readonly submissions: readonly Submission[];
  /** The turn's edits that have failed already, or whose arguments are not valid. */
  readonly failedEdits?: readonly FailedEdit[];
  /** Works out what would be done for the calls that no rule denies. It must have no effect. */
  prepare(admitted: readonly Admitted[]): Operation | Promise<Operation | ProposedEdits>;
  readonly onOutput?: (text: string) => void;
  /** Told at once of a call that is denied or cannot be worked out, while the others may still wait for an answer. */
  readonly onDropped?: (id: string, outcome: Outcome) => void;
}

/** A call that acts by itself, once it has a permit. */
export interface Operation {
  /** What it throws is shown to the model too. */
  apply(permit: Permit): Promise<ToolResult>;
  /** What another agent is about to write. */
  readonly changes?: ChangeSet;
  /** Throws where it cannot be done as it was approved, as when a file has changed since. */
  verify?(edits: ReviewerEdits): void;
  /** It does nothing but through the gate, so after a restart it may simply be called again. */
  readonly resumable?: boolean;
  /** It starts a process wherever its permit says, so it can run in a draft. */
  readonly isCommand?: boolean;
  /** It has nothing to do but bring held output from the sandbox. */
  readonly onlyBringsOutput?: boolean;
}

/** The edits of one turn. */
export interface ProposedEdits {
  readonly proposal: Proposal;
  /** The calls that are no part of it, each with why. */
  readonly failures: ReadonlyMap<string, unknown>;
  /** Its files have changed since it was first proposed, before a restart. */
  readonly isStale?: boolean;
}
