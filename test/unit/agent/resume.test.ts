import assert from "node:assert/strict";
import { appendFileSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { isOwned, runFile } from "../../../src/agent/saved-runs";
import type { Turn } from "../../support/model-server";
import { command, edit, write } from "../../support/calls";
import { eventually } from "../../support/eventually";
import { Project } from "../project";
import { DONE, NEVER, openWindow, runAgent, startAgent, useModel, type Options } from "./agent";

const COUNT = command("echo run >> count.txt");
const WRITE = write("todo.txt", "new\n");

describe("a saved run", () => {
  const { playing, sent } = useModel();

  /** Approves all commands, and closes the window at the first file request. */
  async function cutOffAtRequest(...turns: Turn[]) {
    const run = await startAgent(await playing(...turns), {
      ask: (request) => (request.changes ? NEVER() : Promise.resolve({ choice: "once" })),
    });
    await eventually(() => assert.ok(run.asked.at(-1)?.changes));
    run.conversation.close();
    await run.result;
    return run;
  }

  async function comeBack(options: Options, ...turns: Turn[]) {
    const window = openWindow(await playing(...turns), options);
    return { ...window, conversation: await window.assent.open(window.assent.abandonedRuns()[0]!) };
  }

  it("comes back at the same request, and runs no earlier call again", async () => {
    const { project, asked } = await cutOffAtRequest({ text: "First.", calls: [COUNT, WRITE] });
    const again = await comeBack({ project }, DONE);
    assert.equal(again.conversation.wasWaiting, true);
    assert.deepEqual(await again.conversation.resume(), { status: "done" });
    assert.deepEqual(
      again.asked.map(({ id }) => id),
      [asked.at(-1)!.id],
    );
    assert.deepEqual(
      [project.read("count.txt"), project.read("todo.txt"), again.assent.abandonedRuns()[0]],
      ["run\n", "new\n", undefined],
    );
    assert.deepEqual(
      again.conversation.rows.map(({ kind }) => kind),
      ["task", "text", "call", "call", "text", "end"],
    );
  });

  it("comes back at the same request where another edit of its turn had failed", async () => {
    const calls = [write("new.txt", "x"), edit("README.md", "absent", "x"), WRITE];
    const { project, asked } = await cutOffAtRequest({ calls });
    const again = await comeBack({ project }, DONE);
    assert.equal(again.conversation.wasWaiting, true);
    await again.conversation.resume();
    assert.deepEqual(
      again.asked.map(({ id, failedEdits }) => [id, failedEdits?.length]),
      [[asked[0]!.id, 1]],
    );
    assert.deepEqual([project.read("new.txt"), project.read("todo.txt")], ["x", "new\n"]);
  });

  it("keeps the Draft mode that a plan was approved into", async () => {
    const model = await playing(
      { calls: [{ tool: "present_plan", input: { plan: "Read." } }] },
      { calls: [{ tool: "read_file", input: { path: "~/diary.txt" } }] },
    );
    const project = new Project();
    const inPlanMode = (ask: Options["ask"]) => {
      const window = openWindow(model, { project, ask, surface: "editor" });
      window.assent.config.mode.switchTo("plan");
      return window;
    };
    const first = inPlanMode(async ({ kind }) => (kind === "plan" ? { choice: "once", mode: "draft" } : NEVER()));
    const conversation = await first.assent.start("Plan.");
    const result = conversation.send({ text: "Plan." }, model);
    await first.request(1);
    conversation.close();
    await result;
    assert.equal((await inPlanMode(NEVER).assent.open(conversation.id)).mode, "draft");
  });

  for (const [own, chosen, expected] of [
    ["plan", "accept_edits", "plan"],
    ["accept_edits", "dont_ask", "accept_edits"],
    ["accept_edits", undefined, "default"],
    ["bypass_permissions", "dont_ask", "dont_ask"],
  ] as const) {
    it(`in ${own} comes back in ${expected} where the project's mode is ${chosen ?? "not chosen"}`, async () => {
      const model = await playing({ text: "Half", fault: "stall" });
      const options = { project: new Project(), surface: "editor" } as const;
      const { assent } = openWindow(model, options);
      const conversation = await assent.start("Work.");
      conversation.setMode(own);
      const result = conversation.send({ text: "Work." }, model);
      await eventually(() => assert.equal(conversation.rows.at(-1)?.kind, "text"));
      if (chosen) assent.config.mode.set(chosen);
      assert.equal(conversation.mode, own);
      await eventually(() => assert.equal(options.project.policy().mode.current, chosen ?? "default"));
      conversation.close();
      await result;
      assert.equal((await comeBack(options)).conversation.mode, expected);
    });
  }

  it("still waits at its request after a change of mode that did not decide it", async () => {
    const run = await startAgent(await playing({ calls: [COUNT] }), { ask: NEVER });
    await run.request(0);
    run.conversation.setMode("accept_edits");
    run.conversation.close();
    await run.result;
    assert.equal((await comeBack({ project: run.project })).conversation.wasWaiting, true);
  });

  it("stays in the plan mode that was chosen after an earlier plan was approved", async () => {
    const plan = { calls: [{ tool: "present_plan", input: { plan: "Write." } }] };
    const model = await playing(plan, DONE, plan);
    const project = new Project();
    const inPlanMode = (ask: Options["ask"]) => {
      const window = openWindow(model, { project, ask, surface: "editor" });
      window.assent.config.mode.switchTo("plan");
      return window;
    };
    const first = inPlanMode(async () => (first.asked.length > 1 ? NEVER() : { choice: "once", mode: "accept_edits" }));
    const conversation = await first.assent.start("Plan.");
    await conversation.send({ text: "Plan." }, model);
    assert.equal(conversation.mode, "accept_edits");
    first.assent.config.mode.switchTo("plan");
    const result = conversation.send({ text: "Plan more." }, model);
    await first.request(1);
    conversation.close();
    await result;
    assert.equal((await inPlanMode(NEVER).assent.open(conversation.id)).mode, "plan");
  });

  it("leaves no listener behind where it cannot be opened", async () => {
    const { assent } = openWindow(await playing());
    await assent.backends();
    const listeners = () => [assent.config.listenerCount("change"), assent.config.mode.listenerCount("switch")];
    const before = listeners();
    await assert.rejects(assent.open("gone"), /no longer saved/);
    assert.deepEqual(listeners(), before);
  });

  it("comes back inside a subagent", async () => {
    const { project } = await cutOffAtRequest(
      { calls: [{ tool: "subagent", input: { task: "Write.", permission_mode: "default" } }] },
      { calls: [COUNT, WRITE] },
    );
    const again = await comeBack({ project }, { text: "Written." }, DONE);
    await again.conversation.resume();
    assert.deepEqual(
      [project.read("count.txt"), project.read("todo.txt"), again.asked[0].agent],
      ["run\n", "new\n", "Write."],
    );
  });

  it("reports a subagent that was cut off as such, where a new message follows", async () => {
    const { project } = await cutOffAtRequest(
      { calls: [{ tool: "subagent", input: { task: "Write.", permission_mode: "default" } }] },
      { calls: [COUNT, WRITE] },
    );
    await (await comeBack({ project }, DONE)).conversation.send({ text: "Never mind." });
    assert.match(sent(), /may have done all, part or none/);
  });

  it("comes back although another process now has its window's process id", async () => {
    const { assent, conversation } = await cutOffAtRequest({ calls: [WRITE] });
    const owner = runFile(assent.storeFolder, conversation.id, "owner");
    writeFileSync(owner, `${process.ppid} token`);
    assert.equal(assent.abandonedRuns()[0], undefined);
    utimesSync(owner, 0, 0);
    assert.equal(assent.abandonedRuns()[0], conversation.id);
  });

  it("tells the model once of each undo, whichever window made it", async () => {
    const { assent, conversation } = await runAgent(await playing({ calls: [WRITE] }, DONE, DONE, DONE));
    const journal = await assent.journalOf(conversation.id);
    const { call } = await journal.undo();
    await conversation.send({ text: "Go on." });
    assert.match(sent(), /The user undid changes that you made to ".*todo\.txt"\.\n.*\n+Go on\./);
    await journal.undo({ call });
    await (await assent.open(conversation.id)).send({ text: "And now?" });
    assert.deepEqual(sent().match(/The user (undid|took back)/g), ["The user undid", "The user took back"]);
  });

  it("is checked against today's rules and files", async () => {
    const changes = [
      { ".vscode/settings.json": '{ "assent.deny": ["edit(todo.txt)"] }' },
      { "todo.txt": "one\ntwo\nthree\n" },
    ];
    for (const [index, files] of changes.entries()) {
      const { project } = await cutOffAtRequest({ calls: [WRITE] });
      project.write(files as never);
      const again = await comeBack({ project }, DONE);
      await again.conversation.resume();
      assert.deepEqual([again.asked, project.read("todo.txt").startsWith("one")], [[], true]);
      assert.match(sent(), [/Denied/, /changed after this change was proposed/][index]);
    }
  });

  it("reports a call that was cut off midway, and does not repeat it", async () => {
    const run = await startAgent(await playing({ calls: [command("echo run >> count.txt; sleep 30")] }));
    await eventually(() => assert.equal(run.project.read("count.txt"), "run\n"));
    run.conversation.close();
    await run.result;
    const { conversation } = await comeBack({ project: run.project }, DONE);
    assert.deepEqual([conversation.state, conversation.wasWaiting], ["interrupted", false]);
    await conversation.resume();
    assert.equal(run.project.read("count.txt"), "run\n");
    assert.match(sent(), /was not run again/);
  });

  it("runs a call in only one of two windows", async () => {
    let approve!: (answer: { choice: "once" }) => void;
    const first = await startAgent(await playing({ calls: [COUNT] }), {
      ask: () => new Promise((resolve) => (approve = resolve)),
    });
    await first.request();
    const second = openWindow(await playing(DONE), { project: first.project });
    assert.equal(second.assent.abandonedRuns()[0], undefined);
    await (await second.assent.open(first.conversation.id)).resume();
    approve({ choice: "once" });
    assert.match((await first.result).error!, /another window/);
    assert.equal(first.project.read("count.txt"), "run\n");
  });

  it("is followed and stopped from a second window", async () => {
    const first = await startAgent(await playing({ calls: [COUNT] }), { ask: NEVER });
    await first.request();
    const second = await openWindow(await playing(), { project: first.project }).assent.open(first.conversation.id);
    assert.equal(second.isElsewhere, true);
    await second.takeOver(true);
    assert.match((await first.result).error!, /another window/);
    assert.deepEqual([second.isElsewhere, second.rows.at(-1)?.kind], [false, "end"]);
  });

  it("has its jobs ended from a second window, and is not going for their sake", async () => {
    const job = { tool: "execute_command", input: { command: "sleep 600", background: true } };
    const { assent, project, conversation } = await runAgent(await playing({ calls: [job] }, DONE));
    assert.deepEqual([isOwned(assent.storeFolder, conversation.id), assent.abandonedRuns()], [false, []]);
    const second = await openWindow(await playing(), { project }).assent.open(conversation.id);
    assert.equal(second.isElsewhere, true);
    await second.takeOver(true);
    await eventually(() => assert.equal(conversation.jobs, 0));
  });

  it("is private, listed, and opens whole after a torn write", async () => {
    const { assent, conversation } = await runAgent(await playing(DONE, { text: "More." }));
    const file = runFile(assent.storeFolder, conversation.id, "jsonl");
    assert.deepEqual([statSync(file).mode & 0o077, assent.earlierRuns().map(({ title }) => title)], [0, ["Do it."]]);
    appendFileSync(file, '{"type":"ta');
    await (await assent.open(conversation.id)).send({ text: "And then?" });
    const texts = (await assent.open(conversation.id)).rows.flatMap((row) => ("text" in row ? row.text : []));
    assert.deepEqual(texts, ["Do it.", "Done.", "And then?", "More."]);
  });

  it("names a later format, and leaves the file alone", async () => {
    const { assent, conversation } = await runAgent(await playing(DONE), { project: new Project() });
    const file = runFile(assent.storeFolder, conversation.id, "jsonl");
    const later = readFileSync(file, "utf8").replace('"version":1', '"version":2');
    writeFileSync(file, later);
    await assert.rejects(assent.open(conversation.id), /format 2; update Assent/);
    assert.equal(readFileSync(file, "utf8"), later);
  });
});
