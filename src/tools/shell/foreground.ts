import * as z from "zod";
import type { Permit } from "../../gate/tool";
import { LiveOutput } from "./live-output";
import { CommandOutput } from "./output";
import { runCommand, type CommandRun } from "./run-command";

const DEFAULT_TIMEOUT_SECONDS = 120;
const MAX_TIMEOUT_SECONDS = 3600;

export type Launch = Omit<CommandRun, "timeoutMs" | "signal" | "output">;

export const timeoutArgument = z
  .number()
  .positive()
  .max(MAX_TIMEOUT_SECONDS)
  .optional()
  .describe(`Seconds until it is killed; ${DEFAULT_TIMEOUT_SECONDS} by default.`);

export interface Finished {
  /** For the model. */
  readonly text: string;
  readonly status: number | string;
}

/** Runs a program to its end, and words the result for the model. */
export async function runToEnd(launch: Launch, permit: Permit, timeout?: number): Promise<string> {
  return (await runAndWord(launch, permit, timeout)).text;
}

export async function runAndWord(
  launch: Launch,
  permit: Permit,
  timeout = DEFAULT_TIMEOUT_SECONDS,
  signal = permit.signal,
): Promise<Finished> {
  const live = new LiveOutput((text) => permit.onOutput(text));
  const output = new CommandOutput(live.add);
  const run = { ...launch, timeoutMs: timeout * 1000, signal, output };
  const ending = await runCommand(run).finally(() => live.end());
  const result = (note: string): string => `${output.toString() || "[No output.]"}\n[${note}]`;
  if (ending === "stopped") throw new Error(result("The command was stopped."));
  if (ending === "timeout") throw new Error(result(`Timed out after ${timeout} s; the command was killed.`));
  return { text: result(`Exit code ${ending.status}`), status: ending.status };
}
