// A waiting request as the page gets it. All text in it is untrusted.
import type { Fact } from "../drafts/fact";

export interface ShownFile {
  readonly path: string;
  readonly label: string;
  readonly accepted: boolean;
  readonly isOptional?: boolean;
}

export interface ShownRequest {
  readonly id: string;
  readonly kind: "call" | "plan" | "question" | "draft";
  /** Its run's title, where several runs are open. */
  readonly run?: string;
  /** Its rows in this conversation. */
  readonly calls: readonly string[];
  readonly lines: readonly string[];
  readonly facts: readonly Fact[];
  /** Its diff opens with only what changed since the last look. */
  readonly isSecondLook: boolean;
  readonly choices: readonly string[];
  /** Those that can be ticked. */
  readonly files: readonly ShownFile[];
  readonly hasDiff: boolean;
}
