// A waiting request as the page gets it. All text in it is untrusted.
import type { Consequence, Headline, LineCounts } from "../../present/request-parts";
import type { Fact } from "../drafts/fact";

export interface ShownFile {
  readonly path: string;
  readonly name: string;
  /** Such as "new" or "deleted". */
  readonly state?: string;
  /** Such as where it was moved from. */
  readonly note?: string;
  readonly counts?: LineCounts;
  readonly accepted: boolean;
  readonly isOptional?: boolean;
}

export interface CallSummary extends Headline {
  /** Where it is not the run's own agent. */
  readonly asker?: string;
  readonly consequences: readonly Consequence[];
  /** What Approve always would allow. */
  readonly always?: string;
}

export interface ShownRequest {
  readonly id: string;
  readonly kind: "call" | "plan" | "question" | "draft";
  /** Its run's title, where several runs are open. */
  readonly run?: string;
  /** Its rows in this conversation. */
  readonly calls: readonly string[];
  /** All of it in one paragraph, for a screen reader. */
  readonly spoken: string;
  readonly call?: CallSummary;
  readonly lines: readonly string[];
  readonly facts: readonly Fact[];
  /** Its diff opens with only what changed since the last look. */
  readonly isSecondLook: boolean;
  readonly choices: readonly string[];
  /** Those that can be ticked. */
  readonly files: readonly ShownFile[];
  readonly hasDiff: boolean;
}
