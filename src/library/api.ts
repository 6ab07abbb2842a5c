// The published types. They may reach no module that needs the types of Node or of another package.
import type { Checker, CheckerOptions } from "../check/checker";
import type { Answer, ApprovalRequest, Approver as GateApprover } from "../gate/approver";
import type { ToolCall } from "../policy/effects";
import type { Risk } from "../policy/risk";
import type { Verdict } from "../policy/verdict";
import type { ChangeSet } from "../workspace/change-set";
import type { DraftResult, DraftSummary } from "../workspace/draft/report";
import type { Config, Policy } from "./config";

/** What the package exports, and what the extension gives other extensions. */
export interface AssentApi {
  readonly createChecker: (options: CheckerOptions) => Checker;
  readonly createAssent: (options?: AssentOptions) => Promise<Assent>;
}

export interface AssentOptions extends Config {
  /** The workspace folders; the current folder by default. */
  readonly roots?: readonly string[];
  readonly home?: string;
  /** Where the user's configuration and the log are; `~/.assent` by default. */
  readonly store?: string;
  /** A further `config.yaml`, which counts as accepted. */
  readonly configFile?: string;
}

export interface Approver extends Omit<GateApprover, "edits"> {
  /** What the reviewer made of the proposed files, by path; `null` leaves a file out. */
  drafts?(request: ApprovalRequest): ReadonlyMap<string, string | null>;
}

/** `true` approves once, and `false` rejects. So does anything that is not well formed. */
export type Reply = boolean | Answer;

/** `settled` aborts once the request is over, as after a timeout. */
export type ApprovalCallback = (request: ApprovalRequest, settled: AbortSignal) => Reply | Promise<Reply>;

export interface ToolDefinition<Args extends object, Result> {
  readonly name: string;
  /** For the model. */
  readonly description?: string;
  /** A JSON Schema, which arguments must fit. Without it, any object does. */
  readonly parameters?: object;
  /** What `required_apps` calls it. */
  readonly app?: string;
  readonly risk?: Risk;
  /** The built-in call that has the same effects. Rules and modes then judge those. */
  actsAs?(args: Args): Pick<ToolCall, "tool" | "args">;
  run(args: Args, context: { readonly signal: AbortSignal }): Result | Promise<Result>;
}

export interface CallOptions {
  readonly signal?: AbortSignal;
}

export interface GatedTool<Args extends object, Result> {
  /** Runs the function if the call is allowed or approved, and else rejects with a `Refusal`. */
  (args: Args, options?: CallOptions): Promise<Result>;
  /** The same, but it pauses in place of asking an approver. */
  start(args: Args, options?: CallOptions): Promise<Step<Result>>;
}

export type Step<Result> =
  | { readonly paused: false; readonly result: Result }
  | {
      readonly paused: true;
      readonly request: ApprovalRequest;
      /** Goes on to the next request, or to the end. Only the first answer counts, and none after a timeout. */
      resume(reply: Reply): Promise<Step<Result>>;
    };

/** The error of a call that did not run. */
export interface Refusal extends Error {
  readonly code: "ASSENT_REFUSED";
  /** `denied` by policy, `rejected` by an approver or a timeout, or `unanswered` for want of an approver. */
  readonly status: "denied" | "rejected" | "unanswered";
  /** For `unanswered`, the rules that would allow the call. */
  readonly needs?: readonly string[];
}

export interface AgentOptions {
  /** Beside the built-in tools and those of MCP servers. */
  readonly tools?: readonly GatedTool<never, unknown>[];
  readonly approver?: Approver | ApprovalCallback;
  /** In place of the configured model. */
  readonly model?: string;
  /** Another vendor's agent, by a preset's name or one from `agents`. It brings its own model and tools. */
  readonly agent?: string;
}

export interface AgentResult {
  readonly status: "done" | "failed" | "stopped";
  /** What the model said after its last call. */
  readonly text: string;
  readonly error?: string;
  /** It failed for want of an approver. These rules would allow the call. */
  readonly needs?: readonly string[];
  /** Where the run had a draft with changes. */
  readonly draft?: DraftResult;
}

export interface ApplyOptions extends CallOptions {
  /** Git-ignored output to write too. Relative paths start at the first root. */
  readonly bring?: readonly string[];
  /** Files or folders that stay as they are. */
  readonly leaveOut?: readonly string[];
}

export interface ApplyResult extends DraftResult {
  /** What the diff does not show, such as files that a rule kept out, or dependencies to install. */
  readonly notes: readonly string[];
}

/** The drafts that runs in this workspace have left, whichever front end ran them. Each method rejects on an unknown id. */
export interface Drafts {
  /** Newest first. */
  list(): Promise<DraftSummary[]>;
  changes(id: string): Promise<ChangeSet>;
  /** The same as a unified diff. */
  diff(id: string): Promise<string>;
  /** The call is the approval. With conflicts nothing is written, and the draft is still `waiting`. */
  apply(id: string, options?: ApplyOptions): Promise<ApplyResult>;
  discard(id: string): Promise<void>;
}

export interface Agent {
  /** Wins over the global approver. `undefined` removes it. */
  setApprover(approver: Approver | ApprovalCallback | undefined): void;
  run(task: string, options?: CallOptions): Promise<AgentResult>;
  /** The same, but it pauses in place of asking an approver. */
  start(task: string, options?: CallOptions): Promise<Step<AgentResult>>;
}

export interface Assent {
  /** What does not count: allow rules that cannot be read, and a workspace's entries that the user has not accepted. */
  readonly warnings: readonly string[];
  tool<Args extends object = Record<string, unknown>, Result = unknown>(
    definition: ToolDefinition<Args, Result>,
  ): GatedTool<Args, Result>;
  agent(options?: AgentOptions): Agent;
  readonly drafts: Drafts;
  /** The verdict on a call, by the whole configuration. Nothing runs, and nothing is logged. */
  check(call: ToolCall): Verdict;
  /** For every tool, and each agent that has none of its own. `undefined` removes it. */
  setApprover(approver: Approver | ApprovalCallback | undefined): void;
  /** Makes a tool ask, whatever is allowed. */
  addApprovalRequirement(tool: string, risk?: Risk): void;
  /** Allows a tool. Deny and ask rules, policies, secrets and protected paths still hold. */
  removeApprovalRequirement(tool: string): void;
  addPolicy(policy: Policy): void;
  /** Stops all that runs or waits. */
  close(): Promise<void>;
}
