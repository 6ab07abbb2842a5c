import type { ApprovalPolicy } from "./approval-policies";
import type { Effect } from "./effects";
import type { Risk } from "./risk";

export type Decision = "allow" | "contain" | "ask" | "deny";

export type FileVerb = "lists" | "reads" | "creates" | "edits" | "overwrites" | "moves" | "deletes";

export interface Reason {
  readonly decision: Decision;
  /** What the call does, in plain words: "edits src/a.ts". It holds untrusted text. */
  readonly action: string;
  /** The two parts of `action`, where it is done to a file. */
  readonly verb?: FileVerb;
  readonly target?: string;
  /** Why that was decided so: "plan mode only reads". */
  readonly because: string;
  /** `because` tells a reviewer nothing new: the call simply has no grant yet. */
  readonly routine?: boolean;
  /** It asks only because a secret is read. */
  readonly secret?: boolean;
  /** It asks because undo can keep no copy of a file. */
  readonly isBeyondUndo?: boolean;
  /** It is denied only for how it spells a path, and may be made again with another spelling. */
  readonly isMisspelled?: boolean;
  readonly effect: Effect;
  /** The rule that decided, and the file or setting that holds it. */
  readonly rule?: string;
  readonly source?: string;
  /** No model may approve it: a secret, a protected path, an approval policy or a guardrail asks. */
  readonly needsPerson?: boolean;
  readonly approvalPolicy?: ApprovalPolicy;
}

export interface Grant {
  readonly rule: string;
  /** `workspace` is the shared settings, `personal` the user's own store, and `run` lasts until the run ends. */
  readonly scope: "workspace" | "personal" | "run";
  /** The workspace folder that a relative glob belongs to. */
  readonly root?: string;
}

export interface Verdict {
  readonly decision: Decision;
  readonly risk: Risk;
  /** A command's whole line, as `exact(…)` spells it. */
  readonly line?: string;
  /** All that the call does, as far as Assent can tell. */
  readonly effects: readonly Effect[];
  /** One for each effect that led to the decision. */
  readonly reasons: readonly Reason[];
  /** The rules that Approve always would save; empty where it is not offered. */
  readonly always: readonly string[];
  /** The same rules, each with its destination. */
  readonly grants: readonly Grant[];
  /**
   * Whether the call is not denied and could do its work in the sandbox; in a draft, whether it stays inside. Left out
   * where there is no draft and the sandbox is off.
   */
  readonly containable?: boolean;
  /**
   * It asks only about hosts, packages and host programs, which the sandbox has decided when they are really used. So a
   * run may start it there unasked.
   */
  readonly asksLater?: boolean;
  /** What it writes to the workspace goes to a draft. */
  readonly inDraft?: boolean;
  /** The command as it is to run, where the draft is a plain copy. */
  readonly inCopy?: string;
  /** It runs unknown code in a draft that has no sandbox. */
  readonly isUncontained?: boolean;
}

export function explain({ action, because }: Reason): string {
  return `${action} (${because})`;
}
