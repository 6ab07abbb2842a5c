import assert from "node:assert/strict";
import { mock } from "node:test";
import { setImmediate } from "node:timers/promises";
import { startClock } from "../../../src/gate/deadlines";
import { deadlineText } from "../../../src/present/request";
import { tick, useFakeTime } from "./fake-time";
import { meanwhile, ONCE, REJECT, scripted, WRITE, type Reply, type Script } from "./scripted-gate";

const policy = (seconds?: number) => ({ name: "P", required_tools: ["deploy"], auto_approve_after: seconds });
const COUNTED = { policies: [policy(5)] };
const TIMED = { approval: { timeout: 5 } };
const COUNTDOWN = { ...ONCE, by: "a policy's countdown of 5 s", unseen: true };
const TIMEOUT = { ...REJECT, by: "the timeout of 5 s", unseen: true };

/** The person rejects after this long, unless the request is over by then. */
const after =
  (ms: number): Reply =>
  () => (tick(ms), REJECT);

describe("deadlines in the gate", () => {
  useFakeTime(1_000_000);

  for (const [name, script, answer] of [
    ["a countdown approves", { settings: COUNTED, replies: [after(5000)], approver: { edits: undefined } }, COUNTDOWN],
    ["a countdown takes its whole time", { settings: COUNTED, replies: [after(4999)] }, REJECT],
    ["a timeout rejects", { settings: TIMED, replies: [after(5000)] }, TIMEOUT],
    [
      "the secure backend has no countdown",
      { settings: { ...COUNTED, approval: { backend: "secure", approvers: ["me"] } }, replies: [after(5000)] },
      REJECT,
    ],
    [
      "a new restriction ends a countdown at once",
      {
        settings: COUNTED,
        replies: [
          meanwhile(({ project, policy: live }) => ((project.userSettings = { policies: [policy()] }), live.refresh())),
          after(5000),
        ],
      },
      REJECT,
    ],
    [
      "a restriction that nothing has noticed yet outlasts a countdown",
      {
        settings: COUNTED,
        replies: [
          meanwhile(({ project }) => (project.settings({ "assent.ask": ["deploy"] }), tick(5000))),
          after(5000),
        ],
      },
      REJECT,
    ],
  ] satisfies [string, Script, object][]) {
    it(name, async () => {
      const { standIn, call, trail, decided, asked } = scripted(script);
      standIn("deploy");
      await call("deploy");
      assert.deepEqual(
        [decided.map((each) => each.answer), trail.includes("ran"), asked.length],
        [[answer], answer === COUNTDOWN, script.replies.length],
      );
    });
  }

  it("with nobody there, a call waits for its countdown, but not for a timeout", async () => {
    for (const [settings, status] of [
      [COUNTED, "done"],
      [TIMED, "denied"],
    ] as const) {
      const { standIn, call, trail, asked } = scripted({ settings, approver: { isAbsent: true } });
      standIn("deploy");
      let hasEnded = false;
      const outcome = call("deploy").finally(() => (hasEnded = true));
      // The clock starts after real I/O, and would miss a tick that came before.
      while (!hasEnded && !trail.some((step) => step.startsWith("waiting"))) await setImmediate();
      assert.equal(trail.includes("ran"), false);
      tick(5000);
      assert.deepEqual([(await outcome).status, asked], [status, []]);
    }
  });

  for (const [draft, answer] of [
    ["mine\n", REJECT],
    [null, REJECT],
    ["new\r\n", TIMEOUT],
  ] as const) {
    it(`a draft of ${JSON.stringify(draft)} ${answer === TIMEOUT ? "does not hold" : "holds"} the clock`, async () => {
      const { call, project, edits, decided } = scripted({ settings: TIMED, replies: [after(5000)] });
      edits.set(project.path("a"), draft);
      await call("write_file", WRITE);
      assert.deepEqual(decided[0].answer, answer);
    });
  }

  it("a timeout also rejects a plan and a question", async () => {
    const { gate } = scripted({ settings: { ...TIMED, defaultMode: "plan" }, replies: [after(5000), after(5000)] });
    assert.deepEqual((await gate.questions.reviewPlan("1", "steps")).answer, TIMEOUT);
    assert.deepEqual(await gate.questions.askToContinue("2", "repeats itself"), TIMEOUT);
  });

  it("the clock of a settled request stops", () => {
    const [settled, onTime] = [new AbortController(), mock.fn()];
    startClock({ at: Date.now() + 5000, choice: "once", seconds: 5 }, () => false, onTime, settled.signal);
    settled.abort();
    tick(5000);
    assert.equal(onTime.mock.callCount(), 0);
  });

  it("says what happens by itself, and when", () => {
    for (const [choice, ms, said, left] of [
      ["once", 11_200, "approved", 12],
      ["reject", -3000, "rejected", 0],
    ] as const) {
      const deadline = { at: Date.now() + ms, choice, seconds: 30 };
      assert.equal(deadlineText(deadline), `${said} by itself in ${left} s`);
      assert.equal(deadlineText(deadline, false), `${said} by itself at ${new Date(deadline.at).toLocaleTimeString()}`);
    }
  });
});
