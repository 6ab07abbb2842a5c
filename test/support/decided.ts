import type { Checker } from "../../src/check/checker";
import type { DecisionRecord } from "../../src/gate/recorder";
import type { ScriptedCall } from "./model-wire";

/** A call as the gate would record it, where the user approves whatever asks. */
export function decided(
  checker: Checker,
  { tool, input }: ScriptedCall,
  more: Partial<DecisionRecord> = {},
): DecisionRecord {
  const call = { tool, args: input as Record<string, unknown> };
  const verdict = checker.check(call);
  const result = ({ allow: "allowed", contain: "contained", ask: "approved", deny: "denied" } as const)[
    verdict.decision
  ];
  const answer = result === "approved" ? ({ choice: "once" } as const) : undefined;
  return { run: "run", id: "call", mode: "default", call, verdict, result, answer, ...more };
}
