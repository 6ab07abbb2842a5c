import type { Image } from "../base/images";
import type { Usage } from "../models/model";
import type { Report } from "../present/outcome";
import type { DraftResult } from "../workspace/draft/report";

export type RunEvent =
  /** What the user wrote. */
  | { readonly type: "task"; readonly text: string; readonly images?: readonly Image[] }
  | { readonly type: "text"; readonly text: string }
  | { readonly type: "thinking"; readonly text: string }
  /** The whole to-do list, as it is now. */
  | { readonly type: "todos"; readonly todos: readonly Todo[] }
  /** The turn ends with it, and the next task is the answer. */
  | { readonly type: "question"; readonly text: string; readonly choices: readonly string[] }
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
  /** One that `isStatus`, such as a retry's, is outdated by the next. */
  | { readonly type: "notice"; readonly text: string; readonly isStatus?: boolean }
  /** The task with this number, from 0, and all after it are gone. */
  | { readonly type: "rewound"; readonly task: number }
  | ({ readonly type: "usage" } & Usage)
  | ({ readonly type: "end" } & RunResult);

export interface Todo {
  readonly text: string;
  readonly status: "pending" | "active" | "done";
}

export interface Task {
  readonly text: string;
  readonly images?: readonly Image[];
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
