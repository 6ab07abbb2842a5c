import assert from "node:assert/strict";
import { cardOf } from "../../../src/approvers/card";
import { terminalRequest } from "../../../src/approvers/terminal-request";
import { describeRequest, detailsOf } from "../../../src/present/request";
import { edit, write } from "../../support/calls";
import type { ScriptedCall } from "../../support/model-wire";
import { toolbox } from "../tools/toolbox";

const miss = (path: string) => edit(path, "not there", "x");

async function requestFor(calls: ScriptedCall[], settings = {}) {
  const { use, tools, asked, project } = toolbox({}, settings);
  const toolOf = (wanted: string) => tools.find(({ name }) => name === wanted)!;
  await use(
    [...calls, write("new.txt", "x")].map(({ tool, input }, at) => ({ id: `${at}`, tool: toolOf(tool), input })),
  );
  assert.equal(asked.length, 1);
  return { request: asked[0]!, project, sentence: describeRequest(asked[0]!, project.root).failedEdits };
}

describe("a request for the rest of a turn's edits", () => {
  it("names the edit that failed, on each surface", async () => {
    const { request, project, sentence } = await requestFor([miss("todo.txt")]);
    assert.deepEqual(request.failedEdits, [{ tool: "edit_file", paths: [project.path("todo.txt")], status: "failed" }]);
    assert.equal(sentence, "Not included: an edit of todo.txt failed.");
    assert.equal(cardOf(request, { run: "run", root: project.root, mask: String }).message, sentence);
    assert.deepEqual(terminalRequest(request, project.root, 80).reasons(false).at(-1), [["yellow", sentence]]);
    assert.match(detailsOf(request), /Not included: an edit of \S+todo\.txt failed\./);
  });

  it("names those that were denied or not valid", async () => {
    const calls = [write("no.txt", "x"), edit("todo.txt", "", "x"), { tool: "move_file", input: {} }];
    assert.equal(
      (await requestFor(calls, { "assent.deny": ["edit(no.txt)"] })).sentence,
      "Not included: an edit of todo.txt failed; a call of move_file failed; an edit of no.txt was denied.",
    );
  });

  it("counts what it has no room for", async () => {
    const { sentence } = await requestFor(["a", "b", "c", "d", "e"].map(miss));
    assert.match(sentence!, /an edit of c failed; and 2 more edits\.$/);
  });

  it("says nothing where none failed", async () => {
    const { request, sentence } = await requestFor([]);
    assert.deepEqual([request.failedEdits, sentence], [undefined, undefined]);
  });
});
