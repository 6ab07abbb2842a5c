import { serverOf } from "../config/mcp-servers";
import { ServerAccount } from "../tools/mcp/sign-in";
import type { Project } from "./project";

/** The remote MCP servers that a run would use: none that waits for consent, and the first of each name. */
export function mcpAccounts({ config, host, signIns }: Project): ServerAccount[] {
  return config.entries
    .filter(({ setting }) => setting === "mcpServers")
    .map(({ value, root }) => ({ server: serverOf(value), root: root ?? host.roots[0] }))
    .filter(({ server }, index, all) => all.findIndex((each) => each.server.name === server.name) === index)
    .flatMap(({ server, root }) => ("url" in server ? new ServerAccount(server, root, signIns) : []));
}
