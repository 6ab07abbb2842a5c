// An MCP server for tests. It lists the tools that its arguments name, one to a page.
import { spawn } from "node:child_process";
import process from "node:process";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const names = process.argv.slice(2);
const server = new Server({ name: "test", version: "1" }, { capabilities: { tools: { listChanged: true } } });
let state = "idle";

const actions = {
  crash: () => process.exit(1),
  pids: () => `pid ${process.pid} pid ${spawn("sleep", ["30"]).pid}`,
  folder: () => process.cwd(),
  state: () => state,
  async grow() {
    names.push("grown");
    await server.sendToolListChanged();
    return "grew";
  },
  wait(signal) {
    state = "waiting";
    signal.addEventListener("abort", () => (state = "cancelled"));
    return new Promise(() => {});
  },
};

const oddities = { "list-result": { outputSchema: { type: "array" } }, "bad-schema": { inputSchema: "none" } };

server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
  const index = Number(params?.cursor ?? 0);
  const nextCursor = index + 1 < names.length ? String(index + 1) : undefined;
  if (names[index] === "bad-page") throw new Error("No such page.");
  return { tools: [{ name: names[index], inputSchema: { type: "object" }, ...oddities[names[index]] }], nextCursor };
});
server.setRequestHandler(CallToolRequestSchema, async ({ params: { name } }, { signal }) => ({
  content: [{ type: "text", text: (await actions[name]?.(signal)) ?? `ran ${name}` }],
}));
process.stdout.write("A banner, which is no message.\n");
await server.connect(new StdioServerTransport());
