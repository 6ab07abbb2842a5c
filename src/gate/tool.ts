import type { ZodType } from "zod";
import type { CallResult, Review } from "../workspace/apply-staged";
import type { ChangeSet } from "../workspace/change-set";
import type { Journal } from "../workspace/journal";
import type { Stage } from "../workspace/stage";
import type { ChangedPath, ToolCall, ToolTraits } from "../policy/effects";
import { hasCode } from "../base/errors";

const UNSTARTED = "SANDBOX_UNSTARTED";

declare const issuedByGate: unique symbol;

/** Proof that a call was allowed. Only the gate makes one, so no tool runs without it. */
export interface Permit {
  readonly [issuedByGate]: true;
  readonly signal: AbortSignal;
  /** Unique within the run. */
  readonly id: string;
  /** Passes a further call through the gate, such as the target of a redirect. Throws unless it is allowed. */
  authorize(call: ToolCall): Promise<void>;
  /** Whether a search must leave this file's content out: it is secret, or a rule restricts it. */
  isHidden(path: string): boolean;
  /** The same object for as long as `isHidden` follows the same rules. */
  readonly hiddenKey?: object;
  /** Says that the call leaves a job running until then, whose changes to files are the call's own. */
  readonly leavesJob?: (ended: Promise<unknown>) => void;
  /** Takes output while the call runs. */
  onOutput(text: string): void;
}

/** A call that is worked out but has done nothing yet. */
export interface PreparedCall {
  /** Does it and returns the result for the model. What it throws is shown to the model too. */
  apply(permit: Permit): Promise<string>;
  /** Does it in the sandbox instead. With `withOutput`, git-ignored output is among the changes. */
  rehearse?(permit: Permit, withOutput: boolean): Promise<Rehearsal>;
  /** It has nothing to do but bring changes from the sandbox. */
  readonly isOnlyRehearsed?: boolean;
  /** Whether earlier rehearsals left output at, below or above this path, which only a rehearsal sees. */
  hasOutputAt?(path: string): boolean;
}

/** What `rehearse` throws where the sandbox could not be set up, so that nothing ran. */
export function unstarted(why: string): Error {
  return Object.assign(new Error(`The sandbox did not start, so nothing ran: ${why}`), { code: UNSTARTED });
}

export function isUnstarted(error: unknown): boolean {
  return hasCode(error, UNSTARTED);
}

/** What a call did in the sandbox. Nothing of it has reached the workspace. */
export interface Rehearsal {
  /** The call's output and how it ended, worded for the model. */
  readonly text: string;
  readonly changes: ChangeSet;
  /** Each path that `apply` may touch, also where `changes` shows a folder of output as one entry. */
  readonly changed: readonly ChangedPath[];
  /** Writes the changes, whole or not at all, but for the files that the review rejects. */
  apply(review: Review, journal: Journal): Promise<CallResult>;
  /** Must be called last. Git-ignored output that was not among the changes is kept for later rehearsals, or dropped. */
  end(keepsOutput: boolean): Promise<void>;
}

type Arguments = Record<string, unknown>;

interface Described<Args extends Arguments> {
  readonly name: string;
  readonly description: string;
  readonly schema: ZodType<Args>;
  /** The JSON Schema for the model, where it is not the one that `schema` gives. */
  readonly parameters?: object;
  /** What is known of a tool that policy has no analysis for. */
  readonly traits?: ToolTraits;
  readonly actsAs?: ToolCall["actsAs"];
}

export function callOf({ name, traits, actsAs }: Tool, args: Arguments): ToolCall {
  return { tool: name, args, traits, ...(actsAs && { actsAs }) };
}

export interface ActionTool<Args extends Arguments = Arguments> extends Described<Args> {
  /** It does nothing but through the gate, so after a restart it may simply be called again. */
  readonly resumable?: boolean;
  /** Must have no effect: the call is not approved yet. */
  prepare(args: Args): PreparedCall | Promise<PreparedCall>;
}

/** It only says how files should change. The gate has that reviewed, with the turn's other edits, and writes it. */
export interface FileTool<Args extends Arguments = Arguments> extends Described<Args> {
  stage(args: Args, stage: Stage): Promise<void>;
}

export type Tool<Args extends Arguments = Arguments> = ActionTool<Args> | FileTool<Args>;

export interface Outcome {
  /** `denied` by policy, `rejected` by an approver. */
  readonly status: "done" | "failed" | "denied" | "rejected" | "cancelled";
  /** The result, or why there is none, worded for the model. */
  readonly text: string;
  /** Why the call was let through or stopped, worded for the user: "approved once", "allowed by run(npm test *)". */
  readonly why?: string;
  /** It needed an approval that nobody could give. These rules would allow it; none, where no rule can. */
  readonly needs?: readonly string[];
  /** The run cannot go on, and fails with `text`. */
  readonly endsRun?: boolean;
}
