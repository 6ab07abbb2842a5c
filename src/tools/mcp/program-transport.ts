import { getDefaultEnvironment } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";
import type { ProgramServer } from "../../config/mcp-servers";
import { messageOf } from "../../base/errors";
import { startProgram, type Program } from "../../processes/program";
import { commandVariables } from "../../processes/variables";

const MAX_LOG_LENGTH = 2000;

/** The SDK's own stdio transport ends only the process that it started, which is often `npx` and not the server. */
export class ProgramTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** The end of what it wrote to stderr. */
  log = "";
  private program: Program | undefined;
  private closing: Promise<void> | undefined;
  private messages: StdioServerTransport | undefined;

  constructor(
    private readonly server: ProgramServer,
    private readonly folder: string,
  ) {}

  async start(): Promise<void> {
    const { server, folder } = this;
    if (this.closing) throw new Error("it was closed before it started");
    const env = { ...commandVariables(getDefaultEnvironment(), folder), ...server.env };
    const started = startProgram({ ...server, env, folder });
    if (started instanceof Promise) return started;
    const { child } = (this.program = started);
    const close = (): void => void this.close();
    child.on("error", close).on("exit", close);
    child.stdin.on("error", close);
    child.stderr.setEncoding("utf8").on("data", (text: string) => this.note(text));
    // Despite its name, it carries messages over any two streams.
    const messages = (this.messages = new StdioServerTransport(child.stdout, child.stdin));
    // It passes over a line that is no message, such as a banner, and closes after one that is too long.
    let fault: unknown;
    messages.onerror = (error) => (fault = error);
    messages.onclose = () => (this.note(messageOf(fault)), close());
    messages.onmessage = (message) => this.onmessage?.(message);
    await messages.start();
  }

  async send(message: JSONRPCMessage): Promise<void> {
    await this.messages?.send(message);
  }

  close(): Promise<void> {
    return (this.closing ??= this.end());
  }

  private async end(): Promise<void> {
    await this.program?.end();
    this.onclose?.();
  }

  private note(text: string): void {
    this.log = (this.log + text).slice(-MAX_LOG_LENGTH);
  }
}
