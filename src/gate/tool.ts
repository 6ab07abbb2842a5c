import type { ZodType } from "zod";
import type { ChangeSet, Drafts } from "../changes/change-set";

declare const issuedByGate: unique symbol;

/** Proof that a call was allowed. Only the gate makes one, so no tool runs without it. */
export interface Permit {
  readonly [issuedByGate]: true;
  readonly signal: AbortSignal;
  readonly drafts: Drafts;
  /** Whether a search must leave this file's content out: it is secret, or a rule restricts it. */
  isHidden(path: string): boolean;
  /** Takes output while the call runs. */
  onOutput(text: string): void;
}

/** A call that is worked out but has changed nothing yet. */
export interface PreparedCall {
  readonly changes?: ChangeSet;
  /** Does it and returns the result for the model. What it throws is shown to the model too. */
  apply(permit: Permit): Promise<string>;
}

export interface Tool<Args extends Record<string, unknown> = Record<string, unknown>> {
  readonly name: string;
  readonly description: string;
  readonly schema: ZodType<Args>;
  /** Must have no effect: the call is not approved yet. */
  prepare(args: Args): PreparedCall | Promise<PreparedCall>;
}

export interface Outcome {
  /** `denied` by policy, `rejected` by an approver. */
  readonly status: "done" | "failed" | "denied" | "rejected" | "cancelled";
  /** The result, or why there is none, worded for the model. */
  readonly text: string;
  /** Why the call was let through or stopped, worded for the user: "approved once", "allowed by run(npm test *)". */
  readonly why?: string;
  /** The run cannot go on, and fails with `text`. */
  readonly endsRun?: boolean;
}
