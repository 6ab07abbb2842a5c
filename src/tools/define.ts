import type { Tool } from "../gate/tool";

/** Types `prepare`'s arguments by the schema. */
export function defineTool<Args extends Record<string, unknown>>(tool: Tool<Args>): Tool {
  return tool;
}
