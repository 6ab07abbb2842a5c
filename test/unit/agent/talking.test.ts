import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { runFile } from "../../../src/agent/saved-runs";
import type { Reply } from "../../../src/models/model";
import { usageLine } from "../../../src/present/usage";
import { command, numberedLines, plan } from "../../support/calls";
import { Project } from "../project";
import { runAgent } from "./agent";
import { calling, saying, standIn } from "./stand-in";

const QUESTION = { tool: "ask_user", input: { question: "May I delete it?", choices: ["Yes", "No"] } };
const TODOS = [{ text: "Find it", status: "active" }];
const playing = (replies: Reply[], contextTokens?: number) => standIn((_, at) => replies[at]!, contextTokens);
const using = (input: number, more = {}): Reply => ({ ...saying("Done."), usage: { input, output: 10, ...more } });

describe("the agent's question", () => {
  it("ends the turn, outlasts a reload, and its answer approves nothing", async () => {
    const model = playing([calling(QUESTION), calling(command("rm todo.txt")), saying("Kept.")]);
    const run = await runAgent(model, { takesFollowUps: true, ask: async () => ({ choice: "reject" }) });
    assert.deepEqual([run.status, model.requests.length, run.asked.length], ["done", 1, 0]);
    run.conversation.close();
    const reopened = await run.assent.open(run.conversation.id);
    assert.deepEqual([reopened.isAsking, reopened.rows.map(({ kind }) => kind)], [true, ["task", "question", "end"]]);
    await reopened.send({ text: "Yes" }, model);
    assert.deepEqual([reopened.isAsking, run.asked.length, run.project.has("todo.txt")], [false, 1, true]);
  });

  it("is one at a time, and is not offered where nobody can follow up", async () => {
    const twice = await runAgent(playing([calling(QUESTION, QUESTION)]), { takesFollowUps: true });
    assert.deepEqual(twice.statuses(), ["done", "failed"]);
    assert.deepEqual(
      twice.conversation.rows.map(({ kind }) => kind),
      ["task", "question", "call", "end"],
    );
    const model = playing([saying("Done.")]);
    await runAgent(model);
    assert.ok(!model.requests[0]!.tools.some(({ name }) => name === "ask_user"));
  });
});

describe("the context", () => {
  it("is compacted on request, with the to-do list kept", async () => {
    const todos = calling({ tool: "update_todos", input: { todos: TODOS } });
    const model = playing([todos, using(50_000), saying("A summary."), saying("On.")], 100_000);
    const { conversation } = await runAgent(model);
    assert.deepEqual([conversation.todos, conversation.usage.context?.used], [TODOS, 50_010]);
    assert.equal((await conversation.compact(model)).status, "done");
    assert.ok(conversation.usage.context!.used < 10_000);
    assert.equal(model.requests.length, 3);
    await conversation.send({ text: "More." }, model);
    assert.match(JSON.stringify(model.requests[3]!.messages[0]), /Do it.*A summary.*\(active\) Find it/);
  });

  it("keeps the user's words and the approved plan whole, however much was attached", async () => {
    const project = new Project({ "long.js": numberedLines(600) });
    project.userSettings = { defaultMode: "plan" };
    const steps = numberedLines(60, "step");
    const model = playing([calling(plan(steps)), ...["One.", "Two.", "Three.", "A summary.", "On."].map(saying)]);
    const { conversation } = await runAgent(model, { project, task: { text: "See @long.js" } });
    for (const text of ["Never change the API.", "Again @long.js"]) await conversation.send({ text }, model);
    await conversation.compact(model);
    await conversation.send({ text: "More." }, model);
    const [quoted, summary] = [4, 5].map((at) => (model.requests[at]!.messages[0] as { text: string }).text);
    assert.match(quoted!, /Never change the API/);
    assert.match(summary!, /wrote:\nSee @long.js\n\nNever change the API.\n\nAgain @long.js\n\nA summary/);
    assert.ok(summary!.includes(steps));
  });

  it("is compacted by the provider's count, where that is far above the estimate", async () => {
    const model = playing([using(90_000), saying("A summary."), saying("On.")], 100_000);
    await (await runAgent(model)).conversation.send({ text: "More." }, model);
    assert.match(model.requests[1]!.system, /^You summarise/);
  });

  it("is compacted for a small model of unknown size, which also refuses the first request for a summary", async () => {
    const { conversation } = await runAgent(playing([saying("One.")]), { task: { text: numberedLines(900) } });
    const small = standIn(({ messages, tools }) => {
      const isTooLong = JSON.stringify(messages).length > (tools.length > 0 ? 12_000 : 5000);
      if (isTooLong) throw Object.assign(new Error("Too long."), { code: "CONTEXT_FULL" });
      return saying("Short.");
    });
    assert.deepEqual(await conversation.send({ text: "More." }, small), { status: "done" });
  });

  it("counts an image as an image, and the run saves it once", async () => {
    const images = [{ mediaType: "image/png", base64: "A".repeat(1_000_000) }];
    const model = playing([saying("A cat."), saying("Grey.")], 30_000);
    const { conversation, assent } = await runAgent(model, { task: { text: "What is it?", images } });
    conversation.close();
    await (await assent.open(conversation.id)).send({ text: "Its colour?" }, model);
    assert.deepEqual(model.requests[1]!.messages[0], { role: "user", text: "What is it?", images });
    assert.ok(readFileSync(runFile(assent.storeFolder, conversation.id, "jsonl")).length < 1_100_000);
  });

  it("has a cost only while each reply has one", async () => {
    const model = playing([using(1000, { cost: 0.5 }), using(2000, { cost: 0.25, cached: 900 }), using(10)], 20_000);
    const { conversation } = await runAgent(model);
    await conversation.send({ text: "More." }, model);
    assert.equal(usageLine(conversation.usage), "10% of the context · 3K tokens in (900 cached), 20 out · $0.75");
    await conversation.send({ text: "More." }, model);
    assert.equal(conversation.usage.cost, undefined);
  });

  it("gets the effort that is set, and shows the thinking again after a reload", async () => {
    const project = new Project();
    project.userSettings = { effort: "high" };
    const model = playing([{ parts: [{ type: "reasoning", text: "Hm." }, ...saying("So.").parts], end: "complete" }]);
    const { conversation, assent } = await runAgent(model, { project });
    conversation.close();
    const { rows } = await assent.open(conversation.id);
    assert.deepEqual([model.requests[0]!.effort, rows[1]], ["high", { id: "row 1", kind: "thinking", text: "Hm." }]);
  });
});
