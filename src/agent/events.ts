import type { Report } from "../present/outcome";
import type { DraftResult } from "../workspace/draft/report";

export type RunEvent =
  /** What the user wrote. */
  | { readonly type: "task"; readonly text: string }
  | { readonly type: "text"; readonly text: string }
  /** `id` is unique within the run, and each call is followed by one outcome. `agent` names a subagent. */
  | {
      readonly type: "call";
      readonly id: string;
      readonly tool: string;
      readonly subject: string;
      readonly agent?: string;
    }
  | { readonly type: "output"; readonly id: string; readonly text: string }
  | { readonly type: "outcome"; readonly id: string; readonly outcome: Report }
  | { readonly type: "notice"; readonly text: string }
  /** The tokens of one reply. */
  | { readonly type: "usage"; readonly input: number; readonly output: number }
  | ({ readonly type: "end" } & RunResult);

export interface Task {
  readonly text: string;
  readonly activeFile?: {
    readonly path: string;
    /** Lines count from 1. */
    readonly selection?: { readonly text: string; readonly startLine: number; readonly endLine: number };
  };
}

export interface RunResult {
  readonly status: "done" | "failed" | "stopped";
  readonly error?: string;
  /** It failed for want of an approval that nobody could give. These rules would allow that call. */
  readonly needs?: readonly string[];
  /** Where the run had a draft with changes. */
  readonly draft?: DraftResult;
}
