import assert from "node:assert/strict";
import { mock } from "node:test";
import { setImmediate } from "node:timers/promises";
import { reviewedFirst } from "../../../src/approvers/combinations";
import { TerminalApprover } from "../../../src/approvers/terminal";
import type { Terminal } from "../../../src/approvers/terminal-io";
import type { Answer, ApprovalRequest } from "../../../src/gate/approver";
import { startClock } from "../../../src/gate/deadlines";
import { tick, useFakeTime } from "./fake-time";

describe("a request's clock", () => {
  const { signal } = new AbortController();
  const started = () => {
    const onTime = mock.fn();
    const clock = startClock({ at: Date.now() + 5000, choice: "once", seconds: 5 }, () => false, onTime, signal);
    return { clock, ranOut: () => onTime.mock.callCount() > 0 };
  };
  useFakeTime();

  it("runs out unless it is held, and gets its whole time on a restart", () => {
    const [free, held] = [started(), started()];
    held.clock.hold();
    tick(5000);
    assert.deepEqual([free.ranOut(), held.ranOut()], [true, false]);
    held.clock.restart();
    tick(4999);
    assert.equal(held.ranOut(), false);
    tick(1);
    assert.equal(held.ranOut(), true);
  });

  it("does not run for a request that waits behind another in the terminal", () => {
    const prompt = new TerminalApprover({} as Terminal, "/");
    const both = [started(), started()];
    for (const { clock } of both) void prompt.ask({ clock } as ApprovalRequest, AbortSignal.abort());
    tick(5000);
    assert.deepEqual(
      both.map(({ ranOut }) => ranOut()),
      [true, false],
    );
  });

  for (const isHeld of [true, false]) {
    it(`${isHeld ? "holds" : "unheld, leaves"} the reviewer's denial`, async () => {
      const { clock } = started();
      if (isHeld) clock.hold();
      let answer!: (given: Answer) => void;
      const person = { ask: () => new Promise<Answer>((resolve) => (answer = resolve)) };
      const ask = reviewedFirst(person, () => Promise.resolve({ verdict: "deny", reason: "No." }));
      const asked = ask({ kind: "call", verdict: { reasons: [] }, clock } as unknown as ApprovalRequest, signal);
      await setImmediate();
      tick(30_000);
      await setImmediate();
      answer({ choice: "once" });
      assert.equal((await asked).choice, isHeld ? "once" : "reject");
    });
  }
});
