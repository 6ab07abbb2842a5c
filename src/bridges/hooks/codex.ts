import { bookkeeping, calling, mapperIn, mcpTool } from "./action";
import type { Arguments, HostAction, Mapper } from "./action";
import { patching } from "./patches";

const BOOKKEEPING =
  "update_plan request_user_input list_agent_models create_goal get_goal update_goal tool_search list_mcp_resources list_mcp_resource_templates";

const TOOLS: Readonly<Record<string, Mapper>> = {
  ...Object.fromEntries(BOOKKEEPING.split(" ").map((name) => [name, bookkeeping])),
  Bash: (args) => calling("execute_command", { command: args.text("command"), cwd: args.call.cwd }),
  apply_patch: (args) => patching(args, args.text("command")),
  view_image: (args) => calling("read_file", { path: args.path("path") }),
};

export function codexAction(args: Arguments): HostAction {
  return mcpTool(args.call) ?? mapperIn(TOOLS, args.call.tool)(args);
}
