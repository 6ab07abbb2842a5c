import type { Jobs } from "./shell/jobs";
import type { Workspace } from "../workspace/workspace";
import type { ActionTool, FileTool } from "../gate/tool";

/** Types `prepare`'s arguments by the schema. */
export function defineTool<Args extends Record<string, unknown>>(tool: ActionTool<Args>): ActionTool {
  return tool;
}

/** Types `stage`'s arguments by the schema. */
export function defineFileTool<Args extends Record<string, unknown>>(tool: FileTool<Args>): FileTool {
  return tool;
}

export interface ToolEnvironment {
  readonly workspace: Workspace;
  /** The path of `rg`. */
  readonly ripgrep: string;
  /** Assent's own stored data. */
  readonly store: string;
  readonly jobs: Jobs;
  /** Commands can run contained. */
  readonly hasSandbox?: boolean;
}
