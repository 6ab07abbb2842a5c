import assert from "node:assert/strict";
import { describeRequest } from "../../../src/present/request";
import { write } from "../../support/calls";
import { APPLY, KEEP, repository, useDrafting } from "./drafting";

const FINAL = "Discarding the draft does not take that back.";

describe("a request in a run that works in a draft", () => {
  const { open } = useDrafting();

  it("says which copy it writes", async () => {
    const project = repository();
    const { work, asked, conversation } = open(project, [APPLY, KEEP, KEEP, APPLY, APPLY, KEEP]);
    await work([write("a", "1\n"), "true", write(".env.local", "A=1\n"), "true", write("~/memo", "")]);
    conversation().setMode("default");
    await work([write("b", "2\n"), "echo B=2 | tee c .env.local"]);
    assert.deepEqual(
      asked.map((request) => describeRequest(request, project.root).destination),
      [
        `It writes .env.local in your workspace, at once. ${FINAL}`,
        `It writes ${project.home.path("memo")} outside your workspace, at once. ${FINAL}`,
        undefined,
        "It writes in the draft.",
        `It writes .env.local in your workspace, at once, and the rest in the draft. ${FINAL}`,
        undefined,
      ],
    );
    assert.deepEqual([project.read(".env.local"), project.has("b"), project.has("c")], ["B=2\n", false, false]);
  });

  it("says nothing of copies once the run has left its draft", async () => {
    const project = repository();
    const { work, asked, conversation } = open(project, [APPLY, APPLY]);
    await work([write("a", "1\n")]);
    conversation().setMode("default");
    await work([write("b", "2\n")]);
    assert.deepEqual([describeRequest(asked[1]!).destination, project.has("b")], [undefined, true]);
  });
});
