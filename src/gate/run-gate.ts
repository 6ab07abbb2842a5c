import type { Mode } from "../policy/modes";
import type { Outcome, Tool } from "./tool";

/** The gate as one run sees it. */
export interface RunGate {
  readonly mode: Mode;
  /** Validates, decides, asks and applies. Never throws, and returns at once when the run stops. */
  pass(tool: Tool, input: unknown, onOutput: (text: string) => void): Promise<Outcome>;
}
