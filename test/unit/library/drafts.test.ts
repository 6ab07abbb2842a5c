import assert from "node:assert/strict";
import { createAssent, type ApprovalCallback, type ApprovalRequest, type Assent } from "../../../src/index";
import { write } from "../../support/calls";
import { ModelServer, type Turn } from "../../support/model-server";
import { ScriptedAgent } from "../bridges/acp-scripted";
import { Project } from "../project";

const DONE = { text: "Done." };
const writes = (file: string, text = "new\n"): Turn => ({ calls: [write(file, text)] });

describe("the library's drafts", function () {
  this.timeout(60_000);
  let [project, model, assent]: [Project, ModelServer, Assent] = [] as never;
  beforeEach(async () => {
    [project, model] = [new Project(), await ModelServer.start()];
    const place = { roots: [project.root], home: project.home.root };
    assent = await createAssent({ ...place, mode: "draft", model: "openai-compatible/scripted", base_url: model.url });
  });
  afterEach(() => Promise.all([assent.close(), model.close()]));

  async function run(turns: Turn[], approver?: ApprovalCallback) {
    model.script(...turns, DONE);
    const { status, draft, error } = await assent.agent({ approver }).run("go");
    assert.equal(status, "done", error);
    return draft!;
  }

  it("reach the approver with their report, round after round", async () => {
    const asked: ApprovalRequest[] = [];
    const { status } = await run([writes("a"), DONE, writes("b")], (request) =>
      asked.push(request) === 1 ? { choice: "reject", feedback: "Add b" } : true,
    );
    assert.deepEqual([status, project.has("a"), project.has("b")], ["applied", true, true]);
    assert.deepEqual(
      asked.map(({ call, draft }) => [call.tool, draft!.sinceLastLook?.files.map(({ path }) => path)]),
      [
        ["apply_draft", undefined],
        ["apply_draft", [project.path("b")]],
      ],
    );
  });

  it("hold what another vendor's agent writes unasked", async () => {
    const agent = new ScriptedAgent();
    agent.script({ go: [{ writeItself: ["a", "new\n"] }] });
    await assent.close();
    const agents = { mine: { ...agent.entry, files: [agent.root] } };
    assent = await createAssent({
      roots: [project.root],
      home: project.home.root,
      mode: "draft",
      agents,
    });
    const { draft } = await assent.agent({ agent: "mine", approver: () => !project.has("a") }).run("go");
    assert.deepEqual([draft?.status, project.read("a")], ["applied", "new\n"]);
  });

  it("wait where the approver always objects", async () => {
    const { status } = await run([writes("a"), DONE, DONE, DONE], () => ({ choice: "reject", feedback: "No" }));
    assert.deepEqual([status, project.has("a")], ["waiting", false]);
  });

  it("wait without an approver, to be listed, read and applied", async () => {
    const { id, status } = await run([writes("a"), writes("b")]);
    assert.deepEqual(
      [status, (await assent.drafts.list()).map((each) => [each.id, each.files])],
      ["waiting", [[id, 2]]],
    );
    assert.match(await assent.drafts.diff(id), /^--- \/dev\/null\n\+\+\+ b\/a\n@@ -0,0 \+1,1 @@\n\+new\n/);
    assert.equal((await assent.drafts.apply(id, { leaveOut: ["b"] })).status, "applied");
    assert.deepEqual([project.has("a"), project.has("b"), await assent.drafts.list()], [true, false, []]);
  });

  it("name their conflicts, and are discarded only by their id", async () => {
    const { id } = await run([writes("a")]);
    project.write({ a: "mine\n" });
    assert.deepEqual(await assent.drafts.apply(id), {
      id,
      status: "waiting",
      conflicts: [project.path("a")],
      notes: [],
    });
    for (const wrong of [undefined, "", "none"]) await assert.rejects(assent.drafts.discard(wrong as string));
    await assent.drafts.discard(id);
    assert.deepEqual([project.read("a"), await assent.drafts.list()], ["mine\n", []]);
  });
});
