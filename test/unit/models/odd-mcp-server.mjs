// An MCP server with one tool, whose schema no provider takes as it is. It answers with the PNG in its argument.
import process from "node:process";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const inputSchema = {
  type: "object",
  $defs: { node: { type: "object", properties: { next: { $ref: "#/$defs/node" } } } },
  properties: { tree: { $ref: "#/$defs/node" }, scale: { enum: [1, "auto"] }, tags: { type: "array" }, any: true },
  oneOf: [{ required: ["tree"] }, { required: ["scale"] }],
};

const server = new Server({ name: "odd", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [{ name: "draw", inputSchema }] }));
server.setRequestHandler(CallToolRequestSchema, () => ({
  content: [{ type: "image", mimeType: "image/png", data: process.argv[2] }],
}));
await server.connect(new StdioServerTransport());
