import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import path from "node:path";
import { ROOT } from "../../../scripts/project";
import type { Answer } from "../../../src/gate/approver";
import { tourModel } from "../../../src/models/tour";
import { NEVER, openWindow, startAgent } from "../agent/agent";
import { eventually } from "../../support/eventually";
import { Project } from "../project";

const SUCCESS = /The tests pass/;

function sample() {
  const project = new Project();
  cpSync(path.join(ROOT, "media/sample"), project.root, { recursive: true });
  return project;
}

async function tour(project: Project, choices: Answer["choice"][] = [], draft?: string) {
  const run = await startAgent(tourModel(), {
    project,
    ask: async () => ({ choice: choices.shift() ?? "once" }),
    edits: () => new Map(draft ? [[project.path("cart.js"), draft]] : []),
  });
  assert.deepEqual(await run.result, { status: "done" });
  return { statuses: run.statuses(), said: run.texts().join("\n"), last: run.texts().at(-1)! };
}

describe("the scripted tour", () => {
  it("goes on by its script in the next window, whatever model is set", async () => {
    const project = sample();
    const run = await startAgent(tourModel(), { project, ask: NEVER });
    await eventually(() => assert.equal(run.asked.length, 1));
    run.conversation.close();
    const real = { name: "real", respond: () => assert.fail("The real model was asked.") };
    const { assent } = openWindow(real, { project, ask: async () => ({ choice: "once" }) });
    const conversation = await assent.open(run.conversation.id);
    assert.deepEqual(await conversation.resume(), { status: "done" });
    assert.match(project.read("cart.js"), /item\.cents \* item\.quantity/);
  });

  it("says that it is scripted, fixes the sample, and then finds nothing to do", async () => {
    const project = sample();
    const { statuses, said, last } = await tour(project);
    assert.deepEqual(statuses, ["done", "done", "done", "done"]);
    assert.match(said, /^This is a scripted tour.*The test run failed/s);
    assert.match(last, SUCCESS);
    assert.match((await tour(project)).last, /already pass/);
  });

  for (const [choices, expected] of [
    [["reject"], /untested/],
    [["once", "reject"], /You rejected the edit/],
    [["once", "once", "reject"], /You rejected the test run.*untested/],
  ] as const) {
    it(`claims no success after ${choices.join(", ")}`, async () => {
      const { said, last } = await tour(sample(), [...choices]);
      assert.match(last, expected);
      assert.doesNotMatch(said, SUCCESS);
    });
  }

  it("reports that the user's version still fails", async () => {
    const project = sample();
    const { said, last } = await tour(project, [], project.read("cart.js").replace("item.cents", "item.quantity"));
    assert.match(said, /Your version was written/);
    assert.match(last, /still fail/);
  });

  it("explains a denial", async () => {
    const project = sample();
    project.userSettings = { defaultMode: "plan" };
    assert.match((await tour(project)).last, /denied the edit/);
  });

  it("runs nothing in another project", async () => {
    assert.deepEqual((await tour(new Project())).statuses, ["failed"]);
    assert.deepEqual((await tour(new Project({ "cart.js": "other\n" }))).statuses, ["done"]);
  });
});
