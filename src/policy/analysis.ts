import type { ApprovalPolicies } from "./approval-policies";
import type { Effect, FilePath } from "./effects";
import type { BackEnd, Mode, Sandbox } from "./modes";
import type { Places } from "./places";
import type { Risk } from "./risk";
import type { RuleSet } from "./rule-set";

/** What a run has in its sandbox now. */
export interface Sandboxed {
  hasJobs(): boolean;
  /** Whether it has this file or folder, directly in `/tmp`. */
  hasTemporary(entry: string): boolean;
  /** Tells which real paths, in a call with these effects, are in its own `/tmp`. */
  ownTemporaries(effects: readonly Effect[]): (path: string) => boolean;
}

export interface Policy {
  readonly mode: Mode;
  readonly sandbox: Sandbox;
  /** What calls write to the workspace stays in a draft. Always so where `mode` is `draft`. */
  readonly inDraft: boolean;
  readonly backEnd: BackEnd;
  readonly sandboxed: Sandboxed;
  readonly places: Places;
  readonly deny: RuleSet;
  readonly ask: RuleSet;
  readonly allow: readonly RuleSet[];
  readonly approvalPolicies: ApprovalPolicies;
  /** Tools' risks in place of Assent's own, each by a name that may hold `*`. */
  readonly risks: readonly (readonly [string, Risk])[];
  readonly approveLevel?: Risk;
  /** Even ordinary reads ask. */
  readonly approveAllTools: boolean;
  readonly refusesCritical: boolean;
  /** Script definitions that the agent changed, and that nobody has reviewed since. */
  readonly changedScripts: readonly string[];
}

/** A call, reduced to what policy may see of it. */
export interface Analysis {
  readonly tool: string;
  /** The whole command line, as `exact(…)` spells it. */
  readonly line?: string;
  /** The line as the call gave it, and the folder that it starts in. */
  readonly command?: string;
  readonly folder?: FilePath;
  /** The call asks to go on running after it returns, or to run outside the sandbox. */
  readonly background?: boolean;
  readonly uncontained?: boolean;
  /** It is made in the draft's sandbox, whatever it needs. */
  readonly isConfined?: boolean;
  /** Never empty. */
  readonly effects: readonly Effect[];
}
