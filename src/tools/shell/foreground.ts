import * as z from "zod";
import type { Permit } from "../../gate/action";
import type { ContentPart, ToolResult } from "../../gate/outcome";
import { LiveOutput } from "./live-output";
import { CommandOutput } from "../../processes/output";
import { runCommand, type CommandRun } from "../../processes/run-command";

const DEFAULT_TIMEOUT_SECONDS = 120;
const MAX_TIMEOUT_SECONDS = 3600;

export type Launch = Omit<CommandRun, "timeoutMs" | "signal" | "output">;

export const timeoutArgument = z
  .number()
  .positive()
  .max(MAX_TIMEOUT_SECONDS)
  .optional()
  .describe(`Seconds until it is killed; ${DEFAULT_TIMEOUT_SECONDS} by default.`);

export type Output = Extract<ContentPart, { type: "output" }>;

const STATUSES = { exited: "done", stopped: "cancelled", timeout: "failed" } as const;

export async function runToEnd(launch: Launch, permit: Permit, timeout?: number): Promise<ToolResult> {
  const output = await runForOutput(launch, permit, timeout);
  return { status: STATUSES[output.ending.kind], content: [output] };
}

export async function runForOutput(
  launch: Launch,
  permit: Permit,
  timeout = DEFAULT_TIMEOUT_SECONDS,
  signal = permit.signal,
): Promise<Output> {
  const live = new LiveOutput(permit.onOutput);
  const output = new CommandOutput(live.add);
  const ending = await runCommand({ ...launch, timeoutMs: timeout * 1000, signal, output }).finally(() => live.end());
  return { type: "output", text: output.toString(), ending };
}
