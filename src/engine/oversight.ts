import type { Backends } from "../approvers/backends";
import type { RunPolicy } from "../config/run-policy";
import type { Approver } from "../gate/approver";
import type { DeskOptions } from "../gate/desk";
import { DecisionLog } from "../log";

/** Who answers a run's requests, what checks its guardrails, and where its decisions are logged. */
export function oversight(
  run: string,
  policy: RunPolicy,
  local: Approver,
  backends: Backends,
  storeFolder: string,
): Pick<DeskOptions, "run" | "policy" | "approver" | "screen" | "record"> {
  const { config: live } = policy;
  const { approver, screen } = backends.oversee(run, policy, local);
  const options = {
    surface: live.location.surface,
    variables: () => live.variables,
    warn: (message: string) => approver.warn?.(message),
  };
  const [usual, chained] = [false, true].map((strict) => new DecisionLog(storeFolder, { ...options, strict }));
  return {
    run,
    policy,
    approver,
    screen,
    record: (decided) => (live.get("backend") === "secure" ? chained : usual)!.record(decided),
  };
}
