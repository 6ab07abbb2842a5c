import assert from "node:assert/strict";
import type { Answer, ApprovalRequest, Approver } from "../../../src/gate/approver";
import type { AgentContext } from "../../../src/gate/context";
import type { Mode } from "../../../src/policy/modes";
import { Project } from "../project";
import { openGate } from "./open-gate";

const ONCE = { choice: "once" } as const;
const REJECT = { choice: "reject" } as const;
const WRITE = { path: "a", content: "new\n" };

/** A gate whose every request gets `answer`. */
function answering(answer: Answer, mode: Mode = "default", more?: Partial<Approver>, screen?: AgentContext["screen"]) {
  const project = new Project();
  const asked: ApprovalRequest[] = [];
  const ask = async (request: ApprovalRequest) => (asked.push(request), answer);
  const opened = openGate(project, { ask, ...more }, {}, { screen });
  opened.policy.mode.set(mode);
  return { ...opened, project, asked };
}

describe("what an answer does", () => {
  for (const [answer, mode] of [
    [ONCE, "default"],
    [{ ...ONCE, mode: "accept_edits" }, "accept_edits"],
    [{ ...ONCE, mode: "draft" }, "draft"],
    [{ ...ONCE, unseen: true }, "plan"],
    [REJECT, "plan"],
  ] as const) {
    it(`${JSON.stringify(answer)} to a plan leaves the mode at ${mode}`, async () => {
      const { gate } = answering(answer, "plan");
      assert.deepEqual([await gate.questions.reviewPlan("1", "steps"), gate.mode], [{ answer, plan: "steps" }, mode]);
    });
  }

  for (const [mode, isAbsent, choice] of [
    ["default", false, "once"],
    ["dont_ask", false, "reject"],
    ["default", true, "reject"],
  ] as const) {
    it(`going on is ${choice} in ${mode}${isAbsent ? ", with nobody there" : ""}`, async () => {
      const { gate } = answering(ONCE, mode, { isAbsent });
      assert.equal((await gate.questions.askToContinue("1", "repeats itself")).choice, choice);
    });
  }

  for (const [mode, isAbsent, status, result] of [
    ["accept_edits", false, "done", "approved"],
    ["accept_edits", true, "denied", "denied"],
    ["bypass_permissions", false, "denied", "denied"],
  ] as const) {
    it(`an edit against a guardrail is ${result} in ${mode}${isAbsent ? ", with nobody there" : ""}`, async () => {
      const { call, decided, project } = answering(ONCE, mode, { isAbsent }, async () => "no");
      assert.equal((await call("write_file", WRITE)).status, status);
      assert.deepEqual([decided.map((each) => each.result), project.has("a")], [[result], status === "done"]);
      assert.equal((await call("read_file", { path: "todo.txt" })).status, "done");
    });
  }

  for (const [answer, result, content] of [
    [ONCE, "approved", "edited\n"],
    [{ ...ONCE, by: "slack" }, "approved", "new\n"],
    [REJECT, "rejected", undefined],
    [{ ...REJECT, isFault: true }, "unanswered", undefined],
  ] as const) {
    it(`${JSON.stringify(answer)} to an edited proposal writes ${JSON.stringify(content)}`, async () => {
      const edits = ({ changes }: ApprovalRequest) => new Map([[changes!.files[0]!.path, "edited\n"]]);
      const { call, decided, project } = answering(answer, "default", { edits });
      await call("write_file", WRITE);
      assert.deepEqual(
        [decided.map((each) => each.result), project.has("a") ? project.read("a") : undefined],
        [[result], content],
      );
    });
  }

  it("is asked under a new id each time, and offers no grant for a protected path", async () => {
    const { call, gate, asked } = answering(REJECT);
    await call("write_file", { ...WRITE, path: ".git/a" });
    assert.deepEqual([asked[0]!.always, asked[0]!.otherOffers], [undefined, []]);
    for (let count = 0; count < 3; count++) await gate.questions.askToContinue("1", "repeats itself");
    assert.equal(new Set(asked.map(({ id }) => id)).size, 4);
  });

  it("gives a subagent the stricter of its own mode and the person's", () => {
    const modeOf = (person: Mode, own: Mode) => answering(ONCE, person).gate.forSubagent("a", own).mode;
    assert.deepEqual([modeOf("accept_edits", "plan"), modeOf("default", "bypass_permissions")], ["plan", "default"]);
  });

  it("lets an agent read unasked only what policy allows", () => {
    const { gate } = answering(ONCE);
    assert.deepEqual(
      ["todo.txt", ".env", "~/diary.txt"].filter((path) => gate.mayRead(path)),
      ["todo.txt"],
    );
  });
});
