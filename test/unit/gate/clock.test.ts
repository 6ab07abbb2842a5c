import assert from "node:assert/strict";
import { mock } from "node:test";
import { withHeldDenial } from "../../../src/app/held-denial";
import type { Terminal } from "../../../src/approvers/terminal-io";
import { Prompt } from "../../../src/cli/prompt";
import type { Answer, ApprovalRequest, Approver } from "../../../src/gate/approver";
import { startClock } from "../../../src/gate/deadlines";

describe("a request's clock", () => {
  const { signal } = new AbortController();
  const started = () => {
    const onTime = mock.fn();
    const clock = startClock({ at: Date.now() + 5000, choice: "once", seconds: 5 }, () => false, onTime, signal);
    return { clock, ranOut: () => onTime.mock.callCount() > 0 };
  };
  beforeEach(() => mock.timers.enable({ apis: ["setTimeout", "Date"] }));
  afterEach(() => mock.timers.reset());

  it("runs out unless it is held, and gets its whole time on a restart", () => {
    const [free, held] = [started(), started()];
    held.clock.hold();
    mock.timers.tick(5000);
    assert.deepEqual([free.ranOut(), held.ranOut()], [true, false]);
    held.clock.restart();
    mock.timers.tick(4999);
    assert.equal(held.ranOut(), false);
    mock.timers.tick(1);
    assert.equal(held.ranOut(), true);
  });

  it("does not run for a request that waits behind another in the terminal", () => {
    const prompt = new Prompt({} as Terminal, "/");
    const both = [started(), started()];
    for (const { clock } of both) void prompt.ask({ clock } as ApprovalRequest, AbortSignal.abort());
    mock.timers.tick(5000);
    assert.deepEqual(
      both.map(({ ranOut }) => ranOut()),
      [true, false],
    );
  });

  for (const isHeld of [true, false]) {
    it(`${isHeld ? "holds" : "unheld, leaves"} the reviewer's denial`, async () => {
      const { clock } = started();
      if (isHeld) clock.hold();
      const denying = (local: Approver): { approver: Approver } => ({
        approver: { ask: (...args) => (void local.ask(...args), Promise.resolve<Answer>({ choice: "reject" })) },
      });
      const { approver } = withHeldDenial({ ask: () => Promise.resolve({ choice: "once" }) }, denying, () => true);
      assert.equal((await approver.ask({ clock } as ApprovalRequest, signal)).choice, isHeld ? "once" : "reject");
    });
  }
});
