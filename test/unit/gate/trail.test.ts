import assert from "node:assert/strict";
import { mock } from "node:test";
import { RunPolicy } from "../../../src/config/run-policy";
import type { Permit } from "../../../src/gate/action";
import { entryOf } from "../../../src/log/redact";
import { reportOf } from "../../../src/present/outcome";
import { eventually } from "../../support/eventually";
import { meanwhile, ONCE, REJECT, scripted, WRITE, type Script } from "./scripted-gate";

const ABSENT = { isAbsent: true };
const fail = (): never => {
  throw new Error("broken");
};

describe("a call's trail through the saved run and the log", () => {
  const RUN = "starting 1.0, ran";
  for (const [name, script, status, trail, answer] of [
    ["allowed", { settings: { allow: ["deploy"] } }, "done", `allowed 1.0, ${RUN}`],
    ["approved", { replies: [ONCE] }, "done", `waiting 1.0, approved 1.0, ${RUN}`, ONCE],
    ["rejected", { replies: [REJECT] }, "rejected", "waiting 1.0, rejected 1.0", REJECT],
    ["denied", { settings: { deny: ["deploy"] } }, "denied", "denied 1.0"],
    ["made with nobody there", { approver: ABSENT }, "denied", "unanswered 1.0"],
    ["stopped", { replies: [meanwhile(({ stop }) => stop.abort())] }, "cancelled", "waiting 1.0, unanswered 1.0"],
    [
      "put to an approver that throws",
      { replies: [fail] },
      "failed",
      "waiting 1.0, rejected 1.0",
      { ...REJECT, by: "an error", feedback: "broken", unseen: true },
    ],
    [
      "answered with nonsense",
      { replies: [{ choice: "yes" } as never] },
      "rejected",
      "waiting 1.0, rejected 1.0",
      { ...REJECT, by: "an answer that could not be read", unseen: true },
    ],
    [
      "approved, but denied since",
      { replies: [(_, { project }) => (project.settings({ "assent.deny": ["deploy"] }), ONCE)] },
      "denied",
      "waiting 1.0, denied 1.0",
    ],
    [
      "approved by a model, but allowed since",
      { replies: [(_, { project }) => ((project.userSettings = { allow: ["deploy"] }), { ...ONCE, unseen: true })] },
      "done",
      `waiting 1.0, allowed 1.0, ${RUN}`,
    ],
    [
      "rejected by a model, though allowed since",
      { replies: [(_, { project }) => ((project.userSettings = { allow: ["deploy"] }), { ...REJECT, unseen: true })] },
      "rejected",
      "waiting 1.0, rejected 1.0",
      { ...REJECT, unseen: true },
    ],
    [
      "stopped while the settings are broken",
      {
        replies: [
          (_, { project, stop }) => (project.settings({ "assent.deny": 1 }), setImmediate(() => stop.abort()), ONCE),
        ],
      },
      "cancelled",
      "waiting 1.0, unanswered 1.0",
    ],
    ["screened by a guardrail that throws", { options: { screen: fail } }, "failed", ""],
    ["made without a log", { replies: [ONCE], options: { record: undefined } }, "done", `waiting 1.0, ${RUN}`],
    ["not taken by the log", { replies: [ONCE], options: { record: fail } }, "failed", "waiting 1.0"],
    [
      "not taken by the saved run",
      { replies: [ONCE], options: { progress: { waiting() {}, starting: fail } } },
      "failed",
      "approved 1.0",
      ONCE,
    ],
    [
      "against a guardrail in dont_ask",
      {
        settings: { allow: ["deploy"], defaultMode: "dont_ask" },
        options: { screen: async (request) => `no ${request().call.tool}` },
      },
      "denied",
      "denied 1.0",
    ],
  ] satisfies [string, Script, string, string, object?][]) {
    it(`a call that is ${name}: ${trail || "no trail"}`, async () => {
      const opened = scripted(script);
      opened.standIn("deploy");
      const listeners = opened.policy.listenerCount("change");
      const outcome = await opened.call("deploy");
      assert.deepEqual([outcome.status, opened.trail.join(", "), opened.decided[0]?.answer], [status, trail, answer]);
      if (status === "failed") assert.equal(outcome.text, "broken");
      assert.equal(opened.policy.listenerCount("change"), listeners);
    });
  }

  it("a request's id holds over a restart, and fits no other run, agent or call", async () => {
    const idOf = async (run: string, call: string, agent?: string) => {
      const { gate, asked } = scripted({ replies: [REJECT], options: { run } });
      await (agent ? gate.forSubagent(agent, "default") : gate).questions.askToContinue(call, "repeats itself");
      assert.ok(!asked[0].isOutside);
      return asked[0].id;
    };
    const ids = await Promise.all([
      idOf("a", "1"),
      idOf("a", "1"),
      idOf("b", "1"),
      idOf("a", "2"),
      idOf("a", "1", "s"),
    ]);
    assert.deepEqual([ids[0], new Set(ids).size], [ids[1], 4]);
  });

  it("a search that meets a secret is refused among other commands too, and by its rule where there is one", async () => {
    for (const [deny, text] of [
      [[], /Use the grep tool/],
      [["read(.env)"], /^Denied/],
    ] as const) {
      const { standIn, call, trail } = scripted({ settings: { deny } });
      standIn("execute_command");
      assert.match((await call("execute_command", { command: "cat .e*v; regen" })).text, text);
      assert.deepEqual(trail, ["denied 1.0"]);
    }
  });

  it("a secret that is named, or a search outside the workspace, is asked about", async () => {
    for (const command of ["cat .env", "cat ~/notes/*"])
      assert.equal((await scripted({ replies: [REJECT] }).call("execute_command", { command })).status, "rejected");
  });

  it("an allowed call is analysed twice", async () => {
    const { call, runPolicy } = scripted({
      settings: { defaultMode: "accept_edits", allow: ["run(bash tools/make.sh)"] },
    });
    const check = mock.method(runPolicy, "check");
    for (const [tool, args] of [
      ["read_file", { path: "todo.txt" }],
      ["edit_file", { path: "package.json", old_string: "release", new_string: "ship" }],
      ["execute_command", { command: "bash tools/make.sh" }],
    ] as const) {
      check.mock.resetCalls();
      assert.deepEqual([(await call(tool, args)).status, check.mock.callCount()], ["done", 2], tool);
    }
  });

  it("a command that is stopped midway keeps its output, and why it ran", async () => {
    const { call, stop, live } = scripted({ replies: [ONCE] });
    const running = call("execute_command", { command: "echo begun; node -e 'setTimeout(() => {}, 60000)'" });
    await eventually(() => assert.match(live.join(""), /begun/));
    stop.abort();
    const { status, text, why, command } = await running;
    assert.deepEqual(
      [status, text, command],
      ["cancelled", "begun\n[The command was stopped.]", { ending: { kind: "stopped" }, shown: "begun" }],
    );
    assert.match(why!, /^you approved/);
  });

  it("the log keeps no value of a secret file that the model typed into a command", async () => {
    const { project, call, decided } = scripted({ replies: [REJECT] });
    project.write({ ".env": "API_KEY=kq7vzx2mfw9tbh\n" });
    await call("execute_command", { command: "regen kq7vzx2mfw9tbh" });
    assert.doesNotMatch(JSON.stringify(entryOf(decided[0], "cli", [])), /kq7vzx/);
  });

  it("a resumable call is not marked as started", async () => {
    const { standIn, call, trail } = scripted({ settings: { allow: ["deploy"] } });
    standIn("deploy", { resumable: true });
    await call("deploy");
    assert.deepEqual(trail, ["allowed 1.0", "ran"]);
  });

  it("a tool is judged by what it acts as, and is not prepared once denied", async () => {
    const { standIn, call } = scripted({ settings: { allow: ["deploy"], deny: ["run(ssh *)"] } });
    standIn("deploy", {}, { prepare: fail, actsAs: () => ({ tool: "execute_command", args: { command: "ssh a" } }) });
    assert.equal((await call("deploy")).status, "denied");
  });

  it("a grant that cannot be saved counts once, and the person is told", async () => {
    const { standIn, call, warnings } = scripted({ replies: [{ choice: "always" }, REJECT] });
    mock.method(RunPolicy.prototype, "grant", async () => fail(), { times: 1 });
    standIn("deploy");
    assert.deepEqual([(await call("deploy")).status, (await call("deploy")).status], ["done", "rejected"]);
    assert.deepEqual(warnings, [["The call goes ahead once, but its grant was not saved: broken"]]);
  });

  it("a dry run only looks, and neither asks nor logs", async () => {
    const settings = { allow: ["edit(b)"] };
    const { gate, call, project, trail, asked } = scripted({ settings, options: { dryRun: true } });
    for (const [tool, args, status, needs, why] of [
      ["read_file", { path: "todo.txt" }, "done", undefined, /read/],
      ["read_file", { path: ".env" }, "cancelled", ["read(.env)"], /^would ask, as it reads \.env/],
      ["write_file", WRITE, "cancelled", ["edit(a)"], /^would ask, as it creates a$/],
      ["copy_file", { src: "todo.txt", dst: "b" }, "cancelled", undefined, /^would run: .*edit\(b\)/],
    ] as const) {
      const outcome = await call(tool, args);
      assert.deepEqual([outcome.status, outcome.needs], [status, needs]);
      assert.match(outcome.why!, why);
    }
    assert.deepEqual(await gate.questions.reviewPlan("1", "steps"), {
      answer: { ...REJECT, unseen: true },
      plan: "steps",
    });
    assert.deepEqual([trail, asked, project.has("a"), project.has("b")], [["starting 1.0"], [], false, false]);
  });

  describe("a further call that a running tool makes", () => {
    const apply = async (permit: Permit) => {
      await permit.authorize({ tool: "web_fetch", args: { url: "https://example.com/" } });
      return `hidden: ${[".env", "todo.txt"].filter((path) => permit.isHidden(path))}`;
    };
    const needs = ["fetch(example.com)"];
    for (const [name, script, expected, text] of [
      ["approved", { replies: [ONCE] }, ["done", undefined, undefined], /^hidden: \.env$/],
      ["rejected", { replies: [REJECT] }, ["failed", undefined, undefined], /^The user rejected/],
      ["unanswered", { approver: ABSENT }, ["failed", needs, true], /Allow it with fetch\(example\.com\)\.$/],
    ] satisfies [string, Script, unknown[], RegExp][]) {
      it(`is ${name} under that tool's id`, async () => {
        const { standIn, call, trail } = scripted({ settings: { allow: ["deploy"] }, ...script });
        standIn("deploy", { apply });
        const outcome = await call("deploy");
        assert.deepEqual([outcome.status, outcome.needs, outcome.endsRun, trail.at(-1)], [...expected, `${name} 1.0`]);
        assert.match(outcome.text, text);
      });
    }
  });

  describe("another agent's action", () => {
    const submissions = ["regen", "regen"].map((command) => ({
      id: "x",
      call: { tool: "execute_command", args: { command } },
    }));
    for (const [name, script, status, text, trail] of [
      ["approved", { replies: [ONCE] }, "done", /^result$/, "waiting x,x, approved x, approved x, starting x,x, ran"],
      ["rejected", { replies: [REJECT] }, "rejected", /rejected/, "waiting x,x, rejected x, rejected x"],
    ] satisfies [string, Script, string, RegExp, string][]) {
      it(`is ${status} where it is ${name}`, async () => {
        const opened = scripted({ ...script, options: { agent: { name: "Other" } } });
        const apply = async () => (opened.trail.push("ran"), "result");
        const outcome = reportOf((await opened.gate.pass({ submissions, prepare: () => ({ apply }) })).get("x")!);
        assert.deepEqual([outcome.status, opened.trail.join(", "), opened.asked[0].isOutside], [status, trail, true]);
        assert.match(outcome.text, text);
        assert.equal(outcome.why, status === "done" ? "you approved that it runs regen" : undefined);
      });
    }

    it("does not go ahead on a verdict that is meant for the sandbox", async () => {
      const { gate } = scripted({ settings: { sandbox: "contain" }, hasSandbox: true, replies: [REJECT] });
      assert.equal((await gate.pass({ submissions, prepare: () => ({ apply: fail }) })).get("x")!.status, "rejected");
    });
  });
});
