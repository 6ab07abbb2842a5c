import type { RunPolicy } from "../config/run-policy";
import type { Mode } from "../policy/modes";
import type { Probe } from "../sandbox/probe";
import type { Workspace } from "../workspace/workspace";
import type { ApprovalRequest, Approver } from "./approver";
import type { BeyondUndo } from "./beyond-undo";
import type { Recorder } from "./recorder";
import type { Secrets } from "./secrets";

/** Hears how far each call got, so that a run that is cut off can go on without doing anything twice. */
export interface Progress {
  /** `base` stands for the files that the proposal was made from. */
  waiting(ids: readonly string[], base: string | undefined): void;
  /** The calls do not run if this throws. */
  starting(ids: readonly string[]): void;
}

/** The run that a gate works for. */
export interface GateContext {
  readonly run: string;
  readonly policy: RunPolicy;
  readonly approver: Approver;
  readonly signal: AbortSignal;
  readonly record?: Recorder;
  /** Checks a call against guardrails, if there are any, and gives its objection. */
  readonly screen?: (request: () => ApprovalRequest, signal: AbortSignal) => Promise<string | undefined> | undefined;
  /** A subagent, and the most that it may do, which the run's mode caps in turn. Or another vendor's agent, with no mode. */
  readonly agent?: { readonly name: string; readonly mode?: Mode };
  /** Only allowed reads run, and nothing is asked. */
  readonly dryRun?: boolean;
  /** A hook's calls and a program's own have none of these: they are not resumed or undone, and no model hears them. */
  readonly progress?: Progress;
  readonly workspace?: Workspace;
  readonly beyondUndo?: BeyondUndo;
  readonly secrets?: Secrets;
  /** Given where the run can work in a draft. */
  readonly probeSandbox?: () => Promise<Probe>;
}

export type AgentContext = GateContext & Required<Pick<GateContext, "progress" | "workspace" | "secrets">>;

export function modeOf({ policy, agent }: GateContext): Mode {
  return policy.modeWithin(agent?.mode);
}

/** Whether a request can only wait for a countdown. */
export function nobodyAnswers({ approver, dryRun }: GateContext): boolean {
  return approver.isAbsent === true || dryRun === true;
}
