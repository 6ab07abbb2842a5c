import * as z from "zod";
import type { Permit } from "../../gate/action";
import { textContent, type ToolResult } from "../../gate/outcome";
import { LiveOutput } from "./live-output";
import { CommandOutput } from "../../processes/output";
import type { CommandRun } from "../../processes/supervise";
import { runPermitted, sandboxNote } from "./contained";

const DEFAULT_TIMEOUT_SECONDS = 120;
const MAX_TIMEOUT_SECONDS = 3600;

export type Launch = Omit<CommandRun, "timeoutMs" | "signal" | "output">;

export const timeoutArgument = z
  .number()
  .positive()
  .max(MAX_TIMEOUT_SECONDS)
  .optional()
  .describe(`Seconds until it is killed; ${DEFAULT_TIMEOUT_SECONDS} by default.`);

const STATUSES = { exited: "done", stopped: "cancelled", timeout: "failed" } as const;

export async function runToEnd(launch: Launch, permit: Permit, timeout = DEFAULT_TIMEOUT_SECONDS): Promise<ToolResult> {
  const live = new LiveOutput(permit.onOutput);
  const output = new CommandOutput(live.add);
  const run = { ...launch, timeoutMs: timeout * 1000, signal: permit.signal, output };
  const ending = await runPermitted(permit, run).finally(() => live.end());
  const text = output.toString();
  const content = [{ type: "output", text, ending } as const, ...textContent(...sandboxNote(permit, text, ending))];
  return { status: STATUSES[ending.kind], content };
}
