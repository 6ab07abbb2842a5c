import type { ApprovalRequest } from "../gate/approver";
import { exitCodeOf, outputIn } from "./outcome";

export interface CommandResult {
  readonly printed: string;
  /** Only where the command failed. */
  readonly exitCode?: string;
}

/** Where a request is about what a contained command did. */
export function containedResultOf({ contained }: ApprovalRequest): CommandResult | undefined {
  const output = outputIn(contained);
  return output && { printed: output.text, exitCode: exitCodeOf(output.ending) };
}
