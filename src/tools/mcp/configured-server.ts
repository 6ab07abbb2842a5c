import * as z from "zod";
import type { McpServer } from "../../config/mcp-servers";
import type { Tool } from "../../gate/tool";
import { messageOf } from "../../base/errors";
import { oneLine } from "../../base/text";
import { BUILT_IN_TOOLS } from "../../policy/tool-names";
import { capped } from "../capped";
import { atMost } from "../../base/waiting";
import type { Connection, ListedTool, StartFolder } from "./connection";
import { toolName, traitsOf } from "./naming";
import { portableSchema } from "./portable-schema";
import type { SignInStore } from "./sign-in-store";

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
    private readonly signIns: SignInStore,
  ) {}

  /** A server that is slow to start goes on starting, and holds up only the first run that wants it. */
  async tools(waitMs: number, onNotice: (text: string) => void): Promise<Tool[]> {
    const since = (this.waitingSince ??= Date.now());
    const listing = this.connected()
      .then((connection) => connection.tools())
      .finally(() => (this.waitingSince = undefined));
    await atMost(Math.max(0, since + waitMs - Date.now()), listing);
    if (this.waitingSince === since) throw new Error("it has not answered yet");
    const tools = new Map<string, Tool>();
    const { tools: all, faults } = await listing;
    for (const fault of faults) onNotice(`The MCP server ${this.server.name}: ${fault}`);
    for (const listed of all) {
      const name = toolName(this.server.name, listed.name);
      try {
        // Such a tool takes no plain call.
        if (listed.execution?.taskSupport === "required") continue;
        // Rules ignore case, so the two would share their grants.
        if (tools.has(name.toLowerCase()) || BUILT_IN_TOOLS.includes(name.toLowerCase()))
          throw new Error("another has its name");
        tools.set(name.toLowerCase(), this.toolFor(listed));
      } catch (error) {
        onNotice(`The MCP tool ${oneLine(name, 100)} is left out: ${messageOf(error)}.`);
      }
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
      parameters: portableSchema(listed.inputSchema),
      traits: traitsOf(this.server, listed),
      prepare: (args) => ({ apply: async ({ signal }) => (await this.connected()).call(listed.name, args, signal) }),
    };
  }

  private async connected(): Promise<Connection> {
    const { Connection } = await import("./connection");
    if (this.isRetired) throw new Error(`The MCP server ${this.server.name} was changed or closed.`);
    if (!this.connection || this.connection.isClosed)
      this.connection = new Connection(this.server, this.place, this.signIns);
    return this.connection;
  }
}
