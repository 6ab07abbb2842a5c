import type { ConfigEntry } from "../../config/entries";
import { serverOf } from "../../config/mcp-servers";
import type { Tool } from "../../gate/tool";
import { messageOf } from "../../base/errors";
import { oneLine } from "../../base/text";
import { untilAborted } from "../../base/waiting";
import { ConfiguredServer } from "./configured-server";
import type { SignInStore } from "./sign-in-store";

export interface ListingOptions {
  readonly roots: readonly string[];
  readonly signal: AbortSignal;
  onNotice(text: string): void;
}

/** The configured MCP servers. Their connections last from run to run. */
export class McpServers {
  /** By all that decides what is started. */
  private servers = new Map<string, ConfiguredServer>();
  private closing: Promise<unknown> = Promise.resolve();

  /** `waitMs` is how long a run waits for a server before it goes on without. */
  constructor(
    private readonly signIns: SignInStore,
    private readonly waitMs = 15_000,
  ) {}

  /** Never rejects: a server that fails is a notice, and Stop gives no tools. */
  async tools(entries: readonly ConfigEntry[], options: ListingOptions): Promise<Tool[]> {
    const { signal } = options;
    if (signal.aborted) return [];
    const notice = (text: string): void => (signal.aborted ? undefined : options.onNotice(text));
    this.keepOnly(this.configured(entries, options.roots, notice));
    const lists = [...this.servers.values()].map((each) =>
      each.tools(this.waitMs, notice).catch((error: unknown) => {
        notice(`The tools of the MCP server ${each.server.name} are left out: ${oneLine(messageOf(error), 3000)}`);
        return [];
      }),
    );
    return (await untilAborted(Promise.all(lists), signal).catch(() => [])).flat();
  }

  async close(): Promise<void> {
    this.keepOnly(new Map());
    await this.closing;
  }

  private configured(
    entries: readonly ConfigEntry[],
    roots: readonly string[],
    notice: (text: string) => void,
  ): Map<string, ConfiguredServer> {
    const servers = new Map<string, ConfiguredServer>();
    const owners = new Map<string, ConfigEntry>();
    for (const entry of entries.filter(({ setting }) => setting === "mcpServers")) {
      const server = serverOf(entry.value);
      // The user's entries come first, so a workspace cannot take over a name, and the grants that go with it.
      const owner = owners.get(server.name);
      if (owner && owner.value !== entry.value)
        notice(`The MCP server ${server.name} in ${entry.source} is ignored: ${owner.source} has one of that name.`);
      if (owner) continue;
      owners.set(server.name, entry);
      // In a workspace, `npx` or `python -m` would prefer that workspace's code to the user's own server.
      const place = { root: entry.root ?? roots[0], startsInRoot: entry.origin === "workspace" };
      const key = JSON.stringify([entry.value, place]);
      servers.set(key, this.servers.get(key) ?? new ConfiguredServer(server, place, this.signIns));
    }
    return servers;
  }

  private keepOnly(kept: Map<string, ConfiguredServer>): void {
    const closed = [...this.servers].filter(([key]) => !kept.has(key)).map(([, each]) => each.close());
    this.closing = Promise.allSettled([this.closing, ...closed]);
    this.servers = kept;
  }
}
