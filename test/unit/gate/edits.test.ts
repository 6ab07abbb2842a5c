import assert from "node:assert/strict";
import type { FileTool } from "../../../src/gate/tool";
import { meanwhile, ONCE, REJECT, scripted, WRITE, type Reply, type Scripted } from "./scripted-gate";

const deniedSince: Reply = (_, { project }) => (project.settings({ "assent.deny": ["edit(a)"] }), ONCE);
const writes = ({ tools }: Scripted, ...paths: string[]) =>
  paths.map((path) => ({
    id: path,
    tool: tools.find(({ name }) => name === "write_file") as FileTool,
    input: { ...WRITE, path },
  }));

describe("edits in the gate", () => {
  for (const [name, reply, draft, told] of [
    ["rejects", REJECT, "mine\n", undefined],
    ["loses to a rejection elsewhere", { ...REJECT, by: "slack" }, "mine\n", /^The change was rejected by slack\.$/],
    ["loses to a rejection elsewhere", { ...REJECT, by: "slack" }, undefined, undefined],
    ["loses to an approval elsewhere", { ...ONCE, by: "slack" }, "mine\n", /^The proposal was approved by slack\.$/],
    ["loses to an approval elsewhere", { ...ONCE, by: "slack" }, undefined, undefined],
    ["approves what is now denied", deniedSince, undefined, /^The change is now denied: it creates a \(/],
    ["switches to plan", meanwhile(({ policy }) => policy.mode.set("plan")), "mine\n", /^The change is now denied/],
    ["stops the run", meanwhile(({ stop }) => stop.abort()), "mine\n", /^The run was stopped\.$/],
    ["has a backend that fails", { ...REJECT, isFault: true }, "mine\n", /^Nobody could approve the change\.$/],
    ["has an approver that throws", () => Promise.reject(new Error("gone")), "mine\n", /^gone$/],
  ] satisfies [string, Reply, string | undefined, RegExp | undefined][]) {
    it(`a person who ${draft ? "edits and " : ""}${name} is ${told ? "" : "not "}told`, async () => {
      const { call, project, edits, warnings, used } = scripted({ replies: [reply] });
      if (draft) edits.set(project.path("a"), draft);
      await call("write_file", WRITE);
      assert.deepEqual([warnings.length, used], [told ? 1 : 0, [[]]]);
      if (told) assert.match(warnings[0][0], told);
    });
  }

  for (const [name, reply] of [
    ["approves", ONCE],
    ["switches to Accept Edits", meanwhile(({ policy }) => policy.mode.set("accept_edits"))],
  ] satisfies [string, Reply][]) {
    it(`reports the edits of a person who ${name} as used`, async () => {
      const { call, project, edits, used } = scripted({ replies: [reply] });
      edits.set(project.path("a"), "mine\n");
      await call("write_file", WRITE);
      assert.deepEqual([project.read("a"), used], ["mine\n", [["mine\n"]]]);
    });
  }

  for (const [name, reply, plan, isUsed] of [
    ["approved", ONCE, "mine", true],
    ["rejected", REJECT, "mine", false],
    ["approved elsewhere", { ...ONCE, by: "slack" }, "theirs", false],
    ["left by a change of mode", meanwhile(({ policy }) => policy.mode.set("default")), "mine", false],
    ["stopped", meanwhile(({ stop }) => stop.abort()), undefined, false],
  ] satisfies [string, Reply, string | undefined, boolean][]) {
    it(`reports the edits of a plan that is ${name} as ${isUsed ? "used" : "unused"}`, async () => {
      const { gate, policy, edits, used } = scripted({ replies: [reply] });
      policy.mode.set("plan");
      edits.set("Plan.md", "mine");
      const reviewed = await gate.questions.reviewPlan("1", "theirs").catch(() => undefined);
      assert.deepEqual([reviewed?.plan, used], [plan, [isUsed ? ["mine"] : []]]);
    });
  }

  it("gives each call of a turn its own outcome, and lists what was written once", async () => {
    const opened = scripted({ settings: { allow: ["edit(b)"], deny: ["edit(c)"] }, replies: [ONCE] });
    const { gate, project, edits, trail } = opened;
    edits.set(project.path("d"), null);
    const outcomes = await opened.use(writes(opened, "a", "b", "c", "d"));
    assert.deepEqual(
      outcomes.map(({ status }) => status),
      ["done", "done", "denied", "rejected"],
    );
    assert.equal(outcomes[0].why, "you approved that it creates a");
    assert.match(outcomes[1].why!, /^allow rule edit\(b\)/);
    assert.equal(trail.join(", "), "denied c, waiting a,b,d, approved a, approved b, rejected d, starting a,b,d");
    assert.deepEqual(
      [..."abcd"].filter((path) => project.has(path)),
      ["a", "b"],
    );
    assert.deepEqual([gate.takeWritten(), gate.takeWritten()], [[project.path("a"), project.path("b")], []]);
  });

  const patch = "*** Begin Patch\n*** Add File: a\n+new\n*** Delete File: todo.txt\n*** End Patch";
  for (const by of [undefined, "slack"]) {
    it(`neither writes nor claims a file that was unticked, where ${by ?? "the person"} approves`, async () => {
      const { project, edits, call, decided, warnings } = scripted({ replies: [{ ...ONCE, by }] });
      edits.set(project.path("todo.txt"), null);
      assert.equal(
        (await call("apply_patch", { patch })).why,
        `1 file left out; ${by ?? "you"} approved that it creates a`,
      );
      const [{ result, verdict, leftOut }] = decided;
      assert.deepEqual(
        [project.has("a"), project.has("todo.txt"), result, verdict.effects.map(({ kind }) => kind), leftOut],
        [true, true, "approved", ["write"], [project.path("todo.txt")]],
      );
      assert.equal(warnings.length, by ? 1 : 0);
    });
  }

  it("logs that nothing was written where a file changed during the review", async () => {
    const { call, trail, decided } = scripted({
      replies: [(_, { project }) => (project.write({ a: "theirs" }), ONCE)],
    });
    assert.deepEqual([(await call("write_file", WRITE)).status, trail], ["failed", ["waiting 1.0", "unwritten 1.0"]]);
    assert.match(decided[0].note!, /changed after this change was proposed, so nothing was written\.$/);
  });

  it("after a restart, asks again only about a proposal whose files are as they were", async () => {
    let base: string | undefined;
    const progress = { waiting: (_: unknown, given?: string) => (base = given), starting() {} };
    const opened = scripted({ settings: { deny: ["edit(c)"] }, replies: [REJECT, REJECT], options: { progress } });
    const { project, warnings } = opened;
    const pass = async (path = "a") => (await opened.use(writes(opened, path), base))[0];
    await pass();
    assert.deepEqual([(await pass()).status, (await pass("c")).status, warnings], ["rejected", "denied", []]);
    project.write({ a: "theirs\n" });
    assert.equal((await pass()).why, "its files changed while the window was closed");
    assert.deepEqual([project.read("a"), warnings.length], ["theirs\n", 1]);
  });

  it("says why an edit does not fit at once, unless that reveals a file that needs approval", async () => {
    const { call, asked, trail } = scripted({ settings: { allow: ["edit(README.md)"] }, replies: [ONCE] });
    for (const [path, requests] of [
      ["README.md", 0],
      ["todo.txt", 0],
      [".env", 1],
    ] as const) {
      const { status, text } = await call("edit_file", { path, old_string: "absent", new_string: "x" });
      assert.deepEqual([status, asked.length], ["failed", requests]);
      assert.match(text, /was not found/);
    }
    assert.deepEqual(trail, ["waiting 3.0", "approved 3.0", "starting 3.0"]);
  });

  it("returns the plan as the person edited it, and no answer where they leave plan mode themselves", async () => {
    const unrelated: Reply = (_, { policy }) => (policy.emit("change"), REJECT);
    const replies = [unrelated, meanwhile(({ policy }) => policy.mode.set("dont_ask"))];
    const { gate, edits, asked } = scripted({ settings: { defaultMode: "plan" }, replies });
    edits.set("Plan.md", "mine");
    assert.deepEqual(await gate.questions.reviewPlan("1", "steps"), { answer: REJECT, plan: "mine" });
    assert.deepEqual(
      [await gate.questions.reviewPlan("2", "steps"), gate.mode],
      [{ answer: undefined, plan: "mine" }, "dont_ask"],
    );
    const { call, attachment, always } = asked[0];
    assert.deepEqual(
      [call.tool, attachment, always],
      ["present_plan", { name: "Plan.md", text: "steps", editable: true }, undefined],
    );
  });
});
