import type { ChangeSet, Drafts } from "../changes/change-set";
import type { ToolCall } from "../policy/effects";
import type { Grant, Verdict } from "../policy/verdict";

export interface GrantOption {
  /** Such as "For this run only". */
  readonly label: string;
  readonly grants: readonly Grant[];
}

export interface ApprovalRequest {
  readonly id: string;
  readonly call: ToolCall;
  /** Where its `grants` are empty, Approve always must not be offered. */
  readonly verdict: Verdict;
  readonly changes?: ChangeSet;
  /** Other scopes than that of Approve always. Each is known to cover this request. */
  readonly otherGrants: readonly GrantOption[];
  /** The grant for a rule typed by hand, or why that rule will not do for this request. */
  grantFor(rule: string): Grant | { problem: string };
}

export type Answer =
  | { readonly choice: "once" }
  /** Saves the verdict's own grants, unless others are given. */
  | { readonly choice: "always"; readonly grants?: readonly Grant[] }
  | { readonly choice: "reject"; readonly feedback?: string };

export interface Approver {
  /**
   * Throwing rejects the call. `settled` aborts once the request is over for any reason: it was answered, a new grant
   * or mode decided it, or the run stopped.
   */
  ask(request: ApprovalRequest, settled: AbortSignal): Promise<Answer>;
  /** The reviewer's edits to the proposal. Read just before the request settles, whatever settles it. */
  drafts?(request: ApprovalRequest): Drafts;
  /** Tells the person of a fault that does not stop the call, such as a grant that could not be saved. */
  warn?(message: string): void;
}
