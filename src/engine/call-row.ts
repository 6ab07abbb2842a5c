import type { Image } from "../base/images";

/** In a file of its own, so that the conversation's page, which has no Node, can use it. */
export interface CallRow {
  /** The call's id. */
  readonly id: string;
  readonly kind: "call";
  readonly tool: string;
  readonly subject: string;
  /** The subagent that makes it. */
  readonly agent?: string;
  status: "running" | "done" | "failed" | "denied" | "rejected" | "cancelled";
  /** Why it was allowed, approved or stopped. */
  why?: string;
  /** Of a command that failed. */
  exitCode?: string;
  /** It was stopped while it ran. */
  wasStopped?: boolean;
  /** How the background job that it started stands now, such as "the job is running". */
  job?: string;
  /** The end of its live output, and then of its result. */
  output: string;
  /** Its whole result, or its plan, is more than the row holds. */
  hasMore?: boolean;
  images?: readonly Image[];
}
