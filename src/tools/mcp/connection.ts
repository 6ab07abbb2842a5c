import { homedir } from "node:os";
import path from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport, StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import * as mcp from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { version } from "../../../package.json";
import type { McpServer } from "../../config/mcp-servers";
import { messageOf } from "../../base/errors";
import { oneLine } from "../../base/text";
import { untilAborted, atMost } from "../../base/waiting";
import type { ToolResult } from "../../gate/outcome";
import { capped } from "../capped";
import { ProgramTransport } from "./program-transport";
import { contentOf } from "./results";
import { needsSignIn, refreshingOnce, savedSignIn } from "./saved-sign-in";
import type { SignInStore } from "./sign-in-store";
import { expand, type Expanded } from "./variables";
import { addressOf, fetchOf, takesSignIn } from "./web-server";

/** A first start may have to download the server. */
const START_MS = 120_000;
const SILENCE_MS = 300_000;
const CLOSE_MS = 1000;
const MAX_TOOLS = 500;

/** Each tool is read by itself, so that an odd one takes no other with it. */
const PAGE = mcp.PaginatedResultSchema.extend({ tools: z.array(z.unknown()) });
/** Assent has no use for the schema of a result, and makes its own of the arguments'. */
const LISTED = mcp.ToolSchema.extend({ inputSchema: z.looseObject({}), outputSchema: z.unknown().optional() });

export type ListedTool = z.infer<typeof LISTED>;

interface Listing {
  readonly tools: ListedTool[];
  /** What is left out and why, as sentences. */
  readonly faults: string[];
}

export interface StartFolder {
  /** What `${workspaceFolder}` and a relative `cwd` mean. */
  readonly root: string | undefined;
  /** Whether it starts in that folder. If not, it starts in the home folder. */
  readonly startsInRoot: boolean;
}

/** One session with one server. Once closed, it stays closed. */
export class Connection {
  isClosed = false;
  private readonly client = new Client({ name: "assent", version });
  private readonly expanded: Expanded;
  private readonly transport: ProgramTransport | StreamableHTTPClientTransport;
  private ready: Promise<void> | undefined;
  private listed: Promise<Listing> | undefined;

  constructor(
    written: McpServer,
    { root, startsInRoot }: StartFolder,
    private readonly signIns: SignInStore,
  ) {
    this.expanded = expand(written, root);
    const { server } = this.expanded;
    if ("url" in server) {
      this.transport = new StreamableHTTPClientTransport(new URL(server.url), {
        fetch: refreshingOnce(fetchOf(server)),
        authProvider: takesSignIn(server) ? savedSignIn(addressOf(server), signIns) : undefined,
      });
    } else {
      const folder = path.resolve(root ?? homedir(), server.cwd ?? (startsInRoot ? "." : homedir()));
      this.transport = new ProgramTransport(server, folder);
    }
    this.client.onclose = () => (this.isClosed = true);
    this.client.setNotificationHandler(mcp.ToolListChangedNotificationSchema, () => (this.listed = undefined));
  }

  tools(): Promise<Listing> {
    return (this.listed ??= this.list().catch(async (error: unknown) => {
      await this.close();
      throw this.explained(error);
    }));
  }

  /** Never tries twice: a call that got no answer may have had its effect. */
  async call(name: string, args: Record<string, unknown>, signal: AbortSignal): Promise<ToolResult> {
    await untilAborted(this.tools(), signal);
    // The SDK leaves its listener on the signal, and would cancel this call long after it ended.
    const own = new AbortController();
    const cancel = (): void => own.abort(signal.reason);
    signal.throwIfAborted();
    signal.addEventListener("abort", cancel);
    const options = { signal: own.signal, timeout: SILENCE_MS, resetTimeoutOnProgress: true, onprogress: () => {} };
    const result = await this.client
      .request({ method: "tools/call", params: { name, arguments: args } }, mcp.CallToolResultSchema, options)
      .catch(async (error: unknown) => {
        // Not the server's own answer: it is gone, or has forgotten the session.
        if (!(error instanceof mcp.McpError) && !signal.aborted) await this.close();
        throw this.explained(error);
      })
      .finally(() => signal.removeEventListener("abort", cancel));
    const content = contentOf(result);
    if (!result.isError) return { content };
    return {
      status: "failed",
      content: content.map((part) => ("text" in part ? { ...part, text: this.expanded.mask(part.text) } : part)),
    };
  }

  async close(): Promise<void> {
    const { transport, isClosed } = this;
    this.isClosed = true;
    if (!isClosed && "terminateSession" in transport) await atMost(CLOSE_MS, transport.terminateSession());
    await transport.close();
  }

  private async list(): Promise<Listing> {
    const { client } = this;
    this.ready ??= client.connect(this.transport, { timeout: START_MS });
    await untilAborted(this.ready, AbortSignal.timeout(START_MS));
    const listing: Listing = { tools: [], faults: [] };
    if (!client.getServerCapabilities()?.tools) return listing;
    const { tools, faults } = listing;
    let cursor: string | undefined;
    for (let pages = 0; pages < MAX_TOOLS && tools.length <= MAX_TOOLS; pages++) {
      const page = await client.request({ method: "tools/list", params: { cursor } }, PAGE).catch((error: unknown) => {
        if (pages === 0 || this.isClosed) throw error;
        faults.push(`Its tools from page ${pages + 1} on are left out: ${oneLine(this.explained(error).message, 300)}`);
      });
      for (const given of page?.tools ?? []) {
        const { data, error } = LISTED.safeParse(given);
        const name = oneLine(JSON.stringify((given as Partial<ListedTool> | null)?.name ?? ""), 100);
        if (data) tools.push(data);
        else
          faults.push(
            `Its tool ${name} is left out: its ${error.issues[0]!.path.join(".") || "entry"} cannot be read.`,
          );
      }
      cursor = page?.nextCursor;
      if (!cursor && tools.length <= MAX_TOOLS) return listing;
    }
    throw new Error(`its list of tools goes on past ${MAX_TOOLS}`);
  }

  private explained(error: unknown): Error {
    if (needsSignIn(error))
      return new Error(
        `you are not signed in. To sign in, run "${this.signIns.howToSignIn(this.expanded.server.name)}".`,
      );
    const { cause } = error as Error;
    const log = this.isClosed && "log" in this.transport ? this.transport.log.trim() : "";
    const status = error instanceof StreamableHTTPError ? `status ${error.code}` : "";
    const parts = [status, messageOf(error), cause === undefined ? "" : messageOf(cause), log];
    return new Error(capped(this.expanded.mask(parts.filter(Boolean).join(": ")), 3000));
  }
}
