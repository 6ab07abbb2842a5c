import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { withTimeout } from "../../src/base/waiting";

describe("withTimeout", () => {
  const late = new Error("late");
  const never = () => new Promise(() => undefined);

  it("rejects work that ignores its signal, at the limit or on a stop", async () => {
    const stop = new AbortController();
    await assert.rejects(withTimeout(1, late, stop.signal, never), late);
    const stopped = withTimeout(60_000, late, stop.signal, never);
    stop.abort(new Error("stopped"));
    await assert.rejects(stopped, /stopped/);
    await assert.rejects(
      withTimeout(60_000, late, stop.signal, () => assert.fail("It started.")),
      /stopped/,
    );
  });

  it("releases the work's signal and its own listener at the end", async () => {
    const { signal } = new AbortController();
    const given = await withTimeout(60_000, late, signal, async (own) => own);
    assert.deepEqual([given.aborted, getEventListeners(signal, "abort")], [true, []]);
  });
});
