import assert from "node:assert/strict";
import { Cli } from "../cli/cli";
import { claudeEvent, geminiEvent, HookWindow } from "./hook-support";

/** The built hook, as a host starts it, and the windows that a test opens. */
export class HookCli extends Cli {
  private readonly windows: HookWindow[] = [];

  constructor() {
    super();
    beforeEach(() => {
      this.variables = { SHELL: "/bin/bash" };
    });
    afterEach(async () => {
      for (const window of this.windows.splice(0)) await window.close();
    });
  }

  async window(folders?: string[], store?: string) {
    this.windows.push(await HookWindow.open(this.home, folders, store));
    return this.windows.at(-1)!;
  }

  /** Without `input`, standard input stays open. */
  send(host: string, input?: object | string, ...flags: string[]) {
    const running = this.start(["hook", host, ...flags]);
    running.child.stdin.on("error", () => {});
    if (input !== undefined) running.child.stdin.end(typeof input === "string" ? input : JSON.stringify(input));
    const output = async () => {
      assert.equal(await running.code, 0, running.stderr);
      return JSON.parse(running.stdout);
    };
    return { child: running.child, output };
  }

  async claude(tool: string, input: object, more: object = {}) {
    const { hookSpecificOutput: own = {} } = await this.send(
      "claude",
      claudeEvent(this.cwd, tool, input, more),
    ).output();
    return { ...own, decision: own.permissionDecision ?? "pass", reason: own.permissionDecisionReason };
  }

  gemini(tool: string, input: object, more: object = {}) {
    return this.send("gemini", geminiEvent(this.cwd, tool, input, more)).output();
  }

  bash(command: string, more: object = {}) {
    return this.claude("Bash", { command }, more);
  }

  rules(rules: { allow?: string[]; ask?: string[]; deny?: string[] }) {
    this.configure(`permissions: ${JSON.stringify(rules)}\n`);
  }
}
