import type { Tool as ListedTool } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import type { McpServer } from "../../config/mcp-servers";
import type { Tool } from "../../gate/tool";
import { oneLine } from "../../base/text";
import { capped } from "../capped";
import { atMost } from "../../base/waiting";
import type { Connection, StartFolder } from "./connection";
import { toolName, traitsOf } from "./naming";

const MAX_DESCRIPTION_LENGTH = 4000;

/** The server checks the arguments against its own schema. */
const ANY_ARGUMENTS = z.record(z.string(), z.unknown());

/** One server as it is configured, across its crashes. */
export class ConfiguredServer {
  private connection: Connection | undefined;
  private waitingSince: number | undefined;
  private isRetired = false;

  constructor(
    readonly server: McpServer,
    private readonly place: StartFolder,
  ) {}

  /** A server that is slow to start goes on starting, and holds up only the first run that wants it. */
  async tools(patienceMs: number, onNotice: (text: string) => void): Promise<Tool[]> {
    const since = (this.waitingSince ??= Date.now());
    const listing = this.connected()
      .then((connection) => connection.tools())
      .finally(() => (this.waitingSince = undefined));
    await atMost(Math.max(0, since + patienceMs - Date.now()), listing);
    if (this.waitingSince === since) throw new Error("it has not answered yet");
    const tools = new Map<string, Tool>();
    for (const listed of await listing) {
      // Such a tool takes no plain call.
      if (listed.execution?.taskSupport === "required") continue;
      const tool = this.toolFor(listed);
      // Rules ignore case, so the two would share their grants.
      const key = tool.name.toLowerCase();
      if (tools.has(key)) onNotice(`The MCP tool ${oneLine(tool.name, 100)} is left out: another has its name.`);
      else tools.set(key, tool);
    }
    return [...tools.values()];
  }

  async close(): Promise<void> {
    this.isRetired = true;
    await this.connection?.close();
  }

  private toolFor(listed: ListedTool): Tool {
    return {
      name: toolName(this.server.name, listed.name),
      description: capped(listed.description ?? listed.title ?? listed.name, MAX_DESCRIPTION_LENGTH),
      schema: ANY_ARGUMENTS,
      // OpenAI refuses an object schema without properties.
      parameters: { properties: {}, ...listed.inputSchema },
      traits: traitsOf(this.server, listed),
      prepare: (args) => ({ apply: async ({ signal }) => (await this.connected()).call(listed.name, args, signal) }),
    };
  }

  private async connected(): Promise<Connection> {
    const { Connection } = await import("./connection");
    if (this.isRetired) throw new Error(`The MCP server ${this.server.name} was changed or closed.`);
    if (!this.connection || this.connection.isClosed) this.connection = new Connection(this.server, this.place);
    return this.connection;
  }
}
