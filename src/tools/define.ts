import type { ActionTool, FileTool } from "../gate/tool";

/** Types `prepare`'s arguments by the schema. */
export function defineTool<Args extends Record<string, unknown>>(tool: ActionTool<Args>): ActionTool {
  return tool;
}

/** Types `stage`'s arguments by the schema. */
export function defineFileTool<Args extends Record<string, unknown>>(tool: FileTool<Args>): FileTool {
  return tool;
}
