import assert from "node:assert/strict";
import { NEVER, openWindow } from "../agent/agent";
import { assertEnded } from "../tools/processes";
import { useRuns } from "./acp-runs";
import { callsIn, command, diff, NO_MODEL, type Scene } from "./acp-scripted";

describe("a run of an ACP agent", () => {
  const runs = useRuns();

  it("becomes rows, and takes follow-ups in one session", async () => {
    const entries = [{ content: "Look", priority: "high", status: "in_progress" }];
    const { agent, conversation, status } = await runs.run([
      { print: "A banner\n", say: "Hel" },
      { say: "lo" },
      { update: { sessionUpdate: "plan", entries } },
      { update: { sessionUpdate: "tool_call", toolCallId: "a", title: "ls", status: "completed", ...command("ls") } },
    ]);
    assert.equal(status, "done");
    assert.deepEqual(conversation.rows[1], { id: "row 1", kind: "text", text: "Hello" });
    assert.deepEqual(
      callsIn(conversation.rows).map(({ tool, subject, why }) => [tool, subject, why]),
      [
        ["present_plan", "Look", undefined],
        ["execute_command", "ls", "the agent did not ask"],
      ],
    );
    await conversation.send({ text: "More." });
    assert.deepEqual([agent.heard("session"), agent.heard("prompt")], [["new"], ["Go.", "More."]]);
    assert.deepEqual([conversation.usage.input, conversation.usage.output], [240, 60]);
  });

  for (const loads of [true, false])
    it(`is reopened ${loads ? "with its session" : "afresh, and says so"}`, async () => {
      const { agent, conversation, project } = await runs.run([{ say: "Hello" }, { ask: command("ls") }], {
        traits: { loads },
      });
      conversation.close();
      const again = await openWindow(NO_MODEL, { project }).assent.open(conversation.id);
      assert.deepEqual([again.agent, again.rows], ["mine", conversation.rows]);
      await again.send({ text: "More." }).finally(() => again.close());
      assert.deepEqual(agent.heard("session"), ["new", loads ? "load s1" : "new"]);
      assert.equal(/starts afresh/.test(JSON.stringify(again.rows)), !loads);
      assert.doesNotMatch(JSON.stringify(again.rows), /Replayed/);
    });

  it("keeps the agent asking in every mode, and puts it back", async () => {
    const slipped = await runs.run([{ slip: "yolo" }], { settings: { defaultMode: "bypass" } });
    assert.deepEqual(slipped.agent.heard("mode"), ["default", "default"]);
    const restless = await runs.run(Array(9).fill({ slip: "yolo" }));
    assert.match(restless.error!, /keeps leaving the mode/);
    const configured = await runs.run([], { traits: { asOption: true, modes: ["a", "b"] }, entry: { mode: "b" } });
    assert.deepEqual(configured.agent.heard("mode"), ["b"]);
  });

  it("leaves a switch of modes to the person", async () => {
    const switching = { ask: { kind: "switch_mode", rawInput: { plan: "Do it" } } };
    const edit = { ask: diff(runs.project.path("new.txt"), null, "a") };
    const planned = await runs.run([edit, switching, edit], { settings: { defaultMode: "plan" } });
    assert.deepEqual(planned.statuses(), ["denied", "done", "done"]);
    assert.deepEqual([planned.asked[0]!.kind, planned.agent.heard("mode")], ["plan", ["plan", "default"]]);
    const ask = async () => ({ choice: "once", unseen: true }) as const;
    const unseen = await runs.run([switching], { settings: { defaultMode: "bypass" }, ask });
    assert.deepEqual([unseen.asked.length, unseen.agent.heard("answer")], [1, ["reject_once"]]);
  });

  it("stops: cancels the prompt and its request, and ends the process tree", async () => {
    const run = await runs.start([{ spawn: true }, { ask: command("touch a") }, { hang: true }], { ask: NEVER });
    await run.request();
    run.conversation.stop();
    assert.deepEqual([await run.result, run.statuses()], [{ status: "stopped" }, ["cancelled"]]);
    assert.deepEqual([run.agent.heard("cancel").length, run.agent.heard("answer")], [1, ["cancelled"]]);
    await assertEnded(`pid ${run.agent.heard("pids")[0].join(" pid ")}`, 2);
    assert.equal((await run.conversation.send({ text: "More." })).status, "done");
  });

  it("withdraws a request whose agent has died", async () => {
    const run = await runs.start([{ spawn: true }, { ask: command("touch a") }], { ask: NEVER });
    await run.request();
    process.kill(run.agent.heard("pids")[0][0], "SIGKILL");
    assert.match((await run.result).error!, /^mine ended unexpectedly \(SIGKILL\)/);
    assert.deepEqual(run.statuses(), ["cancelled"]);
  });

  const FAULTS: [string, object[], Scene, RegExp][] = [
    ["crashes", [{ crash: "Out of luck" }], {}, /^mine ended unexpectedly \(exit code 7\).*\nOut of luck$/],
    ["is missing", [], { name: "gemini", entry: { command: "no-such-agent" } }, /not on the PATH.*npm install/],
    ["is at no such path", [], { entry: { command: "/no/such/agent" } }, /could not be started.*ENOENT/],
    ["has no command", [], { entry: { command: undefined } }, /No agent is named "mine"/],
    ["never answers", [], { entry: { command: "sleep", args: ["600"], timeout: 0.2 } }, /said nothing for 0.2 s/],
    ["falls silent", [{ hang: true }], { entry: { timeout: 2 } }, /said nothing for 2 s/],
    ["is signed out", [], { traits: { signedOut: true } }, /^mine is not signed in/],
    ["writes garbage", [{ print: "junk\n".repeat(60), hang: true }], {}, /does not speak the Agent Client.*junk/s],
    ["has no asking mode", [], { traits: { modes: ["yolo"] } }, /Set agents.mine.mode.*it has yolo/],
  ];
  for (const [what, steps, scene, message] of FAULTS)
    it(`fails clearly where the agent ${what}`, async () => {
      const { status, error } = await runs.run(steps, scene);
      assert.equal(status, "failed");
      assert.match(error!, message);
    });

  it("gives the agent model keys, and no token with which it could answer itself", async () => {
    const variables = ["GEMINI_API_KEY", "SLACK_BOT_TOKEN", "APPROVAL_WEBHOOK_SECRET"];
    const before = process.env;
    process.env = { ...before, ...Object.fromEntries(variables.map((name) => [name, "dummy"])) };
    const { agent } = await runs.run([{ variables }]).finally(() => (process.env = before));
    assert.deepEqual(agent.heard("variables"), [["GEMINI_API_KEY"]]);
  });
});
