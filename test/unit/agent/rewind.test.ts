import assert from "node:assert/strict";
import type { Task } from "../../../src/agent/events";
import type { Conversation } from "../../../src/engine/conversation";
import type { Reply } from "../../../src/models/model";
import { command, numberedLines, plan, write } from "../../support/calls";
import { Project } from "../project";
import { NEVER, runAgent, startAgent } from "./agent";
import { calling, saying, standIn } from "./stand-in";

const playing = (...replies: Reply[]) => standIn((_, at) => replies[at]!);
const texts = ({ rows }: Conversation) => rows.flatMap((row) => ("text" in row ? row.text : []));
const taskRow = ({ rows }: Conversation, text: string) => rows.find((row) => "text" in row && row.text === text)!.id;

describe("a message sent while the agent works", () => {
  it("shows once it is delivered, after the reply that it met", async () => {
    const model = standIn(({ onText }, at) => {
      onText("one ");
      if (at === 0) void run.conversation.send({ text: "Also this." });
      assert.equal(run.conversation.queued.length, 1 - at);
      onText("two");
      return saying("one two");
    });
    const run = await startAgent(model);
    assert.equal((await run.result).status, "done");
    const shown = ["Do it.", "one two", "Also this.", "one two"];
    assert.deepEqual([texts(run.conversation), texts(await run.assent.open(run.conversation.id))], [shown, shown]);
  });

  it("can be withdrawn, and comes back unsent after Stop", async () => {
    const model = playing(calling(command("rm todo.txt")), saying("On."));
    const { conversation, request, result, assent } = await startAgent(model, { ask: NEVER });
    const returned: Task[] = [];
    conversation.on("returned", (tasks) => returned.push(...tasks));
    await request();
    for (const text of ["First.", "Second."]) void conversation.send({ text });
    const [first] = conversation.queued;
    assert.deepEqual([conversation.withdraw(first!), conversation.withdraw(first!)], [true, false]);
    conversation.stop();
    await result;
    assert.deepEqual(returned, [{ text: "Second." }]);
    await (await assent.open(conversation.id)).send({ text: "Third." }, model);
    assert.doesNotMatch(JSON.stringify(model.requests[1]!.messages), /First|Second/);
  });
});

describe("a rewind", () => {
  it("drops a message and all after it, also past a compaction and for a later window", async () => {
    const model = playing(
      ...[calling(write("a.txt", "a\n")), saying("Wrote a."), calling(write("b.txt", "b\n")), saying("Wrote b.")],
      ...[saying("A summary."), calling(write("c.txt", "c\n")), saying("Wrote c.")],
    );
    const { conversation, assent, project } = await runAgent(model);
    await conversation.send({ text: "Now b." }, model);
    await conversation.compact(model);
    const row = taskRow(conversation, "Now b.");
    await conversation.journal.undo({ calls: conversation.callsSince(row) });
    assert.deepEqual(
      [conversation.rewind(row), project.has("a.txt"), project.has("b.txt")],
      [{ text: "Now b." }, true, false],
    );
    assert.throws(() => conversation.rewind(row), /no longer in the conversation/);
    conversation.close();

    const reopened = await assent.open(conversation.id);
    await reopened.send({ text: "Now c." }, model);
    const sent = JSON.stringify(model.requests[5]!.messages);
    assert.match(sent, /Do it.*Wrote a.*rewound.*Now c/);
    assert.doesNotMatch(sent, /b\.txt|Now b|summary/);
    assert.deepEqual(texts(reopened), ["Do it.", "Wrote a.", "Now c."]);
    assert.deepEqual(await reopened.journal.calls(), { undoable: ["1.0", "5.0"], undone: ["3.0"] });
  });

  it("leaves the model in no doubt of an earlier change that was undone since", async () => {
    const model = playing(calling(write("a.txt", "a\n")), saying("Wrote a."), saying("Hi."), saying("On."));
    const { conversation } = await runAgent(model);
    await conversation.journal.undo();
    await conversation.send({ text: "Hello." }, model);
    conversation.rewind(taskRow(conversation, "Hello."));
    await conversation.send({ text: "Go on." }, model);
    assert.match(JSON.stringify(model.requests[3]!.messages), /Wrote a.*Files may have changed.*Go on/);
  });

  it("of files also covers the calls that an earlier rewind of the conversation dropped", async () => {
    const model = playing(saying("Hello."), calling(write("b.txt", "b\n")), saying("Wrote b."));
    const { conversation, project } = await runAgent(model);
    await conversation.send({ text: "Now b." }, model);
    conversation.rewind(taskRow(conversation, "Now b."));
    await conversation.journal.undo({ calls: conversation.callsSince(taskRow(conversation, "Do it.")) });
    assert.equal(project.has("b.txt"), false);
  });

  it("is refused while the agent works", async () => {
    const { conversation, request } = await startAgent(playing(calling(command("rm todo.txt"))), { ask: NEVER });
    await request();
    assert.throws(() => conversation.rewind(taskRow(conversation, "Do it.")), /Stop it/);
    conversation.close();
  });
});

describe("a conversation's rows", () => {
  it("lead to a call's whole result, and to the plan as it was approved", async () => {
    const project = new Project({ "long.js": numberedLines(300) });
    project.userSettings = { defaultMode: "plan" };
    const model = playing(calling(command("cat long.js")), calling(plan("# Mine")), saying("Done."));
    const { conversation } = await runAgent(model, { project, edits: () => new Map([["Plan.md", "# Yours"]]) });
    const [output, approved] = conversation.rows
      .filter((row) => row.kind === "call" && row.hasMore)
      .map(({ id }) => conversation.outputOf(id));
    assert.ok(output!.startsWith(numberedLines(300).trimEnd()));
    assert.equal(approved, "# Yours");
  });

  it("keep a reply that was stopped midway, as the model does", async () => {
    const model = standIn(({ onText }, at) => {
      if (at === 0) onText("First, we");
      if (at === 0) run.conversation.stop();
      return saying("Never seen.");
    });
    const run = await startAgent(model);
    assert.equal((await run.result).status, "stopped");
    const reopened = await run.assent.open(run.conversation.id);
    assert.deepEqual(texts(reopened), ["Do it.", "First, we"]);
    await reopened.send({ text: "Go on." }, model);
    assert.match(JSON.stringify(model.requests[1]!.messages), /First, we.*stopped your reply.*Go on/);
  });

  it("hold only the last of several retry notices", async () => {
    const model = standIn(({ onNotice }) => (onNotice("Retry 1.", true), onNotice("Retry 2.", true), saying("Done.")));
    assert.deepEqual(texts((await runAgent(model)).conversation), ["Do it.", "Retry 2."]);
  });
});

describe("a mention", () => {
  for (const [written, first, last] of [
    ["@long.js:100,", 75, 125],
    ["@long.js:3:14", 1, 28],
    ['@"long.js":12-20', 12, 20],
    ["(@long.js#L12-L20)", 12, 20],
  ] as const) {
    it(`attaches lines ${first} to ${last} for ${written}`, async () => {
      const model = playing(saying("Done."));
      await runAgent(model, {
        project: new Project({ "long.js": numberedLines(300) }),
        task: { text: `See ${written}` },
      });
      assert.match(JSON.stringify(model.requests[0]!.messages), new RegExp(`\\[Lines ${first}-${last} of 300`));
    });
  }

  it("names what looks like a file and is none", async () => {
    const { conversation } = await runAgent(playing(saying("Done.")), { task: { text: "@param and @lib/gone.js:3." } });
    assert.equal(texts(conversation)[1], "Not attached, as there is no such file: @lib/gone.js:3");
  });
});
