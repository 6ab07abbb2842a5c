import assert from "node:assert/strict";
import { firstToAnswer } from "../../../src/approvers/combinations";
import type { Answer, ApprovalRequest } from "../../../src/gate/approver";
import { NEVER } from "../agent/agent";

const REQUEST = {} as ApprovalRequest;
const YES: Answer = { choice: "once" };

function race(local: { ask(): Promise<Answer>; isAbsent?: boolean }, remote: () => Promise<Answer>, delay: number) {
  const [warnings, settled] = [[] as string[], new AbortController()];
  let pinged = false;
  const ask = () => ((pinged = true), remote());
  const answer = firstToAnswer(local, { name: "chat", ask }, delay, (message) => warnings.push(message))(
    REQUEST,
    settled.signal,
  );
  return answer.then((given) => (settled.abort(), { given, pinged, warnings }));
}

describe("a remote backend beside the local prompt", () => {
  it("does not ping someone who answers at the desk", async () => {
    assert.deepEqual(await race({ ask: async () => YES }, NEVER, 60), { given: YES, pinged: false, warnings: [] });
  });

  it("asks after the delay, and at once where nobody is at the desk", async () => {
    assert.deepEqual((await race({ ask: NEVER }, async () => YES, 0.01)).given, YES);
    assert.deepEqual((await race({ ask: NEVER, isAbsent: true }, async () => YES, 600)).given, YES);
  });

  it("asks before a countdown ends, however long the delay", async () => {
    const request = { ...REQUEST, deadline: { at: Date.now() + 20, choice: "once", seconds: 0.02 } } as const;
    const racing = firstToAnswer({ ask: NEVER }, { name: "chat", ask: async () => YES }, 600, assert.fail);
    assert.deepEqual(await racing(request, new AbortController().signal), YES);
  });

  it("says why it failed, and leaves the answer to the desk, or else rejects", async () => {
    const failing = () => Promise.reject(new Error("It is down."));
    const later = () => new Promise<Answer>((resolve) => setImmediate(resolve, YES));
    assert.deepEqual(await race({ ask: later }, failing, 0), {
      given: YES,
      pinged: true,
      warnings: ["chat could not be asked: It is down."],
    });
    assert.equal((await race({ ask: NEVER, isAbsent: true }, failing, 0)).given.choice, "reject");
  });
});
