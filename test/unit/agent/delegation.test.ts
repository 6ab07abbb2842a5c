import assert from "node:assert/strict";
import { command, edit, oneTurnEach, write } from "../../support/calls";
import { Project } from "../project";
import { DONE, runAgent, useModel } from "./agent";

const WRITE = write("lib/new.js", "x\n");
const PLAN = { tool: "present_plan", input: { plan: "# Plan\n\n1. Write lib/new.js\n" } };
const subagent = (input = {}) => ({ tool: "subagent", input: { task: "Look around.", name: "scout", ...input } });

function projectIn(defaultMode: string, settings = {}) {
  const project = new Project();
  project.userSettings = { defaultMode, ...settings };
  return project;
}

describe("plans", () => {
  const { playing, sent } = useModel();

  for (const [chosen, mode, kinds] of [
    ["accept_edits", "accept_edits", ["plan"]],
    [undefined, "default", ["plan", "call"]],
  ] as const) {
    it(`go on in ${mode} once approved, with the user's edits`, async () => {
      const options = { project: projectIn("plan"), ask: async () => ({ choice: "once" as const, mode: chosen }) };
      const edits = ({ kind }: { kind: string }) => new Map(kind === "plan" ? [["Plan.md", "Test first."]] : []);
      const run = await runAgent(await playing(...oneTurnEach([PLAN, WRITE]), DONE), { ...options, edits });
      assert.deepEqual(
        [run.conversation.mode, run.asked.map(({ kind }) => kind), run.project.has("lib/new.js")],
        [mode, kinds, true],
      );
      assert.match(sent(), /approved the plan.*Test first/s);
    });
  }

  it("change the mode of their own run alone, until the person switches the project's", async () => {
    const run = await runAgent(await playing({ calls: [PLAN] }, DONE), { project: projectIn("plan") });
    const other = await run.assent.start("Another.");
    const modes = () => [run.conversation.mode, other.mode, run.assent.config.mode.current];
    assert.deepEqual(modes(), ["default", "plan", "plan"]);
    run.assent.config.mode.set("plan");
    assert.deepEqual(modes(), ["plan", "plan", "plan"]);
  });

  it("stay plans with feedback, whatever the model says", async () => {
    const turns = [
      { calls: [PLAN] },
      { text: "The plan is approved.", calls: [WRITE, command("printf a > TODO.md")] },
      DONE,
    ];
    const run = await runAgent(await playing(...turns), {
      project: projectIn("plan"),
      ask: async () => ({ choice: "reject", feedback: "Smaller." }),
    });
    assert.deepEqual([run.conversation.mode, run.statuses()], ["plan", ["rejected", "denied", "denied"]]);
    assert.match(sent(), /They said: Smaller/);
  });
});

describe("subagents", () => {
  const { playing, sent } = useModel();
  const delegating = (call: object, own = WRITE) =>
    playing({ calls: [call as typeof WRITE] }, { calls: [own] }, { text: "My report." }, DONE);

  it("only read by default, see nothing of the conversation, and report back", async () => {
    const run = await runAgent(await delegating(subagent()), { project: projectIn("bypass") });
    assert.deepEqual([run.statuses(), [run.texts().join("")]], [["denied", "done"], ["Done."]]);
    assert.doesNotMatch(sent(1), /Do it\./);
    assert.match(sent(), /My report\.$/);
  });

  it("get no more than the person's mode", async () => {
    const run = await runAgent(await delegating(subagent({ permission_mode: "bypass" })), {
      project: projectIn("plan"),
    });
    assert.deepEqual([run.statuses(), run.project.has("lib/new.js")], [["denied", "done"], false]);
  });

  it("ask in the same queue, by name", async () => {
    const run = await runAgent(await delegating(subagent({ permission_mode: "accept_edits" })));
    assert.deepEqual([run.asked.map(({ agent }) => agent), run.project.has("lib/new.js")], [["scout"], true]);
  });

  it("inherit bypass and grants where their mode allows", async () => {
    for (const project of [
      projectIn("bypass", { subagentMode: "bypass" }),
      projectIn("default", { subagentMode: "default", allow: ["run(regen *)"] }),
    ]) {
      const run = await runAgent(await delegating(subagent(), command("regen all")), { project });
      assert.deepEqual([run.asked, run.statuses()], [[], ["done", "done"]]);
    }
  });

  it("take the default model, or another of the same provider", async () => {
    const project = projectIn("default", { subagentModel: "ollama/small" });
    assert.deepEqual((await runAgent(await delegating(subagent()), { project })).named, ["ollama/small"]);
    assert.deepEqual((await runAgent(await delegating(subagent({ model: "openai/big" })))).named, [
      "openai-compatible/openai/big",
    ]);
  });
});

describe("the edits of one turn", () => {
  const { playing } = useModel();
  const calls = [
    edit("todo.txt", "one", "1"),
    edit("todo.txt", "two", "2"),
    WRITE,
    write("vault/a", ""),
    edit("README.md", "absent", ""),
  ];

  it("are one request, without those that are denied or fail, and a file can be rejected alone", async () => {
    const project = projectIn("default", { deny: ["edit(vault/**)"] });
    const run = await runAgent(await playing({ calls }, DONE), {
      project,
      edits: () => new Map([[project.path("lib/new.js"), null]]),
    });
    assert.deepEqual(
      run.asked.map(({ changes }) => changes!.files.map(({ after }) => after)),
      [["1\n2\n", "x\n"]],
    );
    assert.deepEqual(run.statuses(), ["denied", "failed", "done", "done", "rejected"]);
    assert.deepEqual([project.read("todo.txt"), project.has("lib/new.js")], ["1\n2\n", false]);
  });

  it("are not written at all where one file changed meanwhile", async () => {
    const project = new Project();
    const ask = async () => (project.write({ "lib/new.js": "mine\n" }), { choice: "once" as const });
    const run = await runAgent(await playing({ calls: calls.slice(0, 3) }, DONE), { project, ask });
    assert.deepEqual([run.statuses(), project.read("todo.txt")], [["failed", "failed", "failed"], "one\ntwo\n"]);
  });
});
