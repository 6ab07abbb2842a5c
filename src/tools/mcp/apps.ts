import type { Entry } from "../../config/entries";
import type { Tool } from "../../gate/tool";

export interface AppOptions {
  readonly roots: readonly string[];
  readonly signal: AbortSignal;
  onNotice(text: string): void;
}

/** The configured MCP servers. */
export class Apps {
  tools(entries: readonly Entry[], options: AppOptions): Promise<Tool[]> {
    void [entries, options];
    return Promise.resolve([]);
  }

  async close(): Promise<void> {}
}
