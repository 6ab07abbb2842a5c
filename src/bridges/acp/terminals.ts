import { randomUUID } from "node:crypto";
import type { CreateTerminalRequest, TerminalExitStatus, TerminalOutputResponse } from "@agentclientprotocol/sdk";
import type { Permit } from "../../gate/action";
import { quoteForPowerShell, quoteWord } from "../../policy/words";
import { CommandOutput } from "../../processes/output";
import { findProgram, shellFor } from "../../processes/shells";
import { refusalNotes, runPermitted } from "../../tools/shell/contained";

const MAX_OUTPUT_BYTES = 1_000_000;

/** The line that is judged, and then run. Without `args`, agents mean `command` as a line already. */
export function commandLine(
  { command, args = [], env = [] }: Pick<CreateTerminalRequest, "command" | "args" | "env">,
  platform = process.platform,
): string {
  const bad = env.find(({ name }) => !/^[a-z_]\w*$/i.test(name));
  if (bad) throw new Error(`${JSON.stringify(bad.name)} is not a variable's name.`);
  if (platform === "win32") {
    const line = args.length > 0 ? `& ${[command, ...args].map(quoteForPowerShell).join(" ")}` : command;
    return [...env.map(({ name, value }) => `$env:${name} = ${quoteForPowerShell(value)}`), line].join("; ");
  }
  const quoted = (word: string): string =>
    /^~|[=:]~/.test(word) && quoteWord(word) === word ? `'${word}'` : quoteWord(word);
  const variables = env.map(({ name, value }) => `${name}=${quoted(value)}`);
  if (args.length > 0) return [...variables, ...[command, ...args].map(quoted)].join(" ");
  return variables.length > 0 ? `export ${variables.join(" ")}; ${command}` : command;
}

/** A command that runs for an agent, in the same way as one of `execute_command`. */
export class Terminal {
  readonly id = randomUUID();
  readonly exited: Promise<TerminalExitStatus>;
  /** Says which secrets its output may show. */
  readonly verdict: Permit["verdict"];
  private readonly killed = new AbortController();
  private readonly limit: number;
  private kept = Buffer.alloc(0);
  private truncated = false;
  private exitStatus: TerminalExitStatus | undefined;

  constructor(line: string, folder: string, limit: number | null | undefined, permit: Permit) {
    this.verdict = permit.verdict;
    this.limit = Math.min(limit ?? MAX_OUTPUT_BYTES, MAX_OUTPUT_BYTES);
    const shell = shellFor(process.platform);
    this.exited = runPermitted(permit, {
      shell,
      program: findProgram(shell, process.env.PATH),
      args: shell.argumentsFor(line),
      folder,
      signal: AbortSignal.any([permit.signal, this.killed.signal]),
      output: new CommandOutput((text) => this.add(text)),
    }).then((ending) => {
      for (const note of refusalNotes(permit)) this.add(`\n${note}`);
      const status = ending.kind === "exited" ? ending.code : "SIGTERM";
      return (this.exitStatus = typeof status === "number" ? { exitCode: status } : { signal: status });
    });
  }

  get output(): TerminalOutputResponse {
    return { output: this.kept.toString(), truncated: this.truncated, exitStatus: this.exitStatus };
  }

  async kill(): Promise<void> {
    this.killed.abort();
    await this.exited;
  }

  /** Keeps the end, from the start of a character. */
  private add(text: string): void {
    const all = Buffer.concat([this.kept, Buffer.from(text)]);
    let start = Math.max(0, all.length - this.limit);
    while (((all[start] ?? 0) & 0xc0) === 0x80) start++;
    this.truncated ||= start > 0;
    this.kept = all.subarray(start);
  }
}
