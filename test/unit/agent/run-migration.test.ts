import assert from "node:assert/strict";
import { runMigration } from "../../../src/agent/run-migration";

describe("a command's outcome that the first release saved", () => {
  const exited = (code: number | string, shown: string) => ({ ending: { kind: "exited", code }, shown });

  for (const [tool, text, command] of [
    ["execute_command", "[No output.]\n[Exit code 0]", exited(0, "")],
    ["execute_code", "a\n[Exit code 0]\n[Exit code SIGKILL]", exited("SIGKILL", "a\n[Exit code 0]")],
    ["execute_command", "a\n[Exit code 1]\nA note.", exited(1, "a\nA note.")],
    ["execute_command", "[No output.]\n[Exit code 1]\nA note.", exited(1, "A note.")],
    ["execute_command", "Started job 1.", undefined],
    ["read_file", "a\n[Exit code 1]", undefined],
  ] as const) {
    it(`${tool}: ${JSON.stringify(text)}`, () => {
      const migrate = runMigration();
      migrate({ type: "event", event: { type: "call", id: "1.0", tool, subject: "" } });
      const event = { type: "outcome", id: "1.0", outcome: { status: "done", text } } as const;
      assert.deepEqual(migrate({ type: "event", event }), {
        type: "event",
        event: { ...event, outcome: { ...event.outcome, ...(command && { command }) } },
      });
    });
  }
});
