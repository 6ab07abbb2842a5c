import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { getDefaultEnvironment } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ReadBuffer, serializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";
import spawn from "cross-spawn";
import type { ProgramServer } from "../../config/mcp-servers";
import { messageOf } from "../../policy/errors";
import { killAtExit, killTree } from "../shell/process-tree";
import { atMost } from "../shell/run-command";
import { findProgram, shellFor } from "../shell/shells";
import { commandVariables } from "../shell/variables";

/** How long a server has to leave by itself once its input is closed. */
const LEAVE_MS = 500;
const MAX_LOG_LENGTH = 2000;

/** The SDK's own stdio transport ends only the process that it started, which is often `npx` and not the server. */
export class ProgramTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** The end of what it wrote to stderr. */
  log = "";
  private child: ChildProcess | undefined;
  private closing: Promise<void> | undefined;
  private release: (() => void) | undefined;
  private readonly shell = shellFor(process.platform);
  private readonly buffer = new ReadBuffer();

  constructor(
    private readonly server: ProgramServer,
    private readonly folder: string,
  ) {}

  async start(): Promise<void> {
    const { server, folder, shell } = this;
    if (this.closing) throw new Error("it was closed before it started");
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`${folder} is not a folder`);
    const env = { ...commandVariables(getDefaultEnvironment(), folder), ...server.env };
    const endings = process.platform === "win32" ? [".exe", ".cmd", ".bat", ""] : [""];
    const programs = endings.map((ending) => server.command + ending);
    const program = /[/\\]/.test(server.command) ? server.command : findProgram({ ...shell, programs }, env.PATH);
    const child = spawn(program, server.args ?? [], { cwd: folder, env, detached: !shell.killer, windowsHide: true });
    if (child.pid === undefined) throw (await once(child, "error"))[0];
    this.child = child;
    if (!shell.killer) this.release = killAtExit(child.pid);
    const close = (): void => void this.close();
    child.on("error", close).on("exit", close);
    child.stdin!.on("error", close);
    child.stdout!.on("data", (chunk: Buffer) => this.receive(chunk));
    child.stderr!.setEncoding("utf8").on("data", (text: string) => this.note(text));
  }

  send(message: JSONRPCMessage): Promise<void> {
    this.child?.stdin!.write(serializeMessage(message));
    return Promise.resolve();
  }

  close(): Promise<void> {
    return (this.closing ??= this.end());
  }

  private async end(): Promise<void> {
    const { child, shell } = this;
    if (child) {
      const isAlive = (): boolean => child.exitCode === null && child.signalCode === null;
      // Windows finds a tree only while its root lives, and soon gives that id to another process.
      if (shell.killer && isAlive()) await killTree(child.pid!, shell);
      child.stdin!.end();
      await atMost(LEAVE_MS, once(child, "close"));
      if (!shell.killer) await killTree(child.pid!, shell);
      this.release?.();
      for (const stream of child.stdio) stream?.destroy();
    }
    this.onclose?.();
  }

  private receive(chunk: Buffer): void {
    try {
      this.buffer.append(chunk);
    } catch (error) {
      this.note(messageOf(error));
      void this.close();
    }
    for (;;) {
      try {
        const message = this.buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        // A line that is no message, such as a banner.
      }
    }
  }

  private note(text: string): void {
    this.log = (this.log + text).slice(-MAX_LOG_LENGTH);
  }
}
