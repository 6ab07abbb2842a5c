import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import type { RunEvent } from "../../../src/agent/events";
import type { ModelRequest } from "../../../src/models/model";
import { command, edit, read, write } from "../../support/calls";
import { eventually } from "../../support/eventually";
import { Project } from "../project";
import { runAgent, startAgent } from "./agent";
import { calling, saying, standIn } from "./stand-in";

const subagent = (task: string, permission_mode?: string) => ({ tool: "subagent", input: { task, permission_mode } });
const taskOf = ({ messages: [first] }: ModelRequest) => (first!.role === "user" ? first!.text : "");
const order = (events: RunEvent[]) =>
  events.flatMap(({ type }) => (type === "call" ? "(" : type === "outcome" ? ")" : [])).join("");

describe("the calls of one turn", () => {
  const once = (...calls: Parameters<typeof calling>) => standIn((_, at) => (at ? saying("Done.") : calling(...calls)));

  it("read side by side, but never past a write", async () => {
    const grep = { tool: "grep", input: { pattern: "one" } };
    const model = once(read("todo.txt"), grep, write("todo.txt", "new\n"), read("todo.txt"), read("README.md"));
    const { events } = await runAgent(model);
    assert.equal(order(events), "(())()(())");
    const last = model.requests[1]!.messages.at(-1)!;
    assert.ok(last.role === "tool");
    const texts = last.results.map(({ text }) => text);
    assert.deepEqual([texts[0], texts[3], texts[4]], ["1\tone\n2\ttwo", "1\tnew", "1\thello"]);
  });

  it("name an edit that failed in each later request of that turn, and of no other", async () => {
    const turns = [calling(edit("todo.txt", "absent", "x"), command("npm test")), calling(command("rm todo.txt"))];
    const model = standIn((_, at) => turns[at] ?? saying("Done."));
    const { asked } = await runAgent(model, { ask: async () => ({ choice: "reject" }) });
    assert.deepEqual(
      asked.map(({ failedEdits }) => failedEdits),
      [[{ tool: "edit_file", paths: ["todo.txt"], status: "failed" }], undefined],
    );
  });

  it("end an edit that failed, was denied or is not valid before the others' request is answered", async () => {
    const project = new Project();
    project.userSettings = { deny: ["edit(no.txt)"] };
    const dropped = [edit("todo.txt", "absent", "x"), write("no.txt", "x"), { tool: "move_file", input: {} }];
    let approve = () => {};
    const ask = () => new Promise<{ choice: "once" }>((resolve) => (approve = () => resolve({ choice: "once" })));
    const run = await startAgent(once(write("new.txt", "x"), ...dropped), { project, ask });
    const statuses = () => run.conversation.rows.flatMap((row) => (row.kind === "call" ? row.status : []));
    await eventually(() => assert.equal(run.asked.length, 1));
    assert.deepEqual(statuses(), ["running", "failed", "denied", "failed"]);
    approve();
    await run.result;
    assert.deepEqual([statuses(), order(run.events)], [["done", "failed", "denied", "failed"], "(((())))"]);
  });

  it("ask one at a time", async () => {
    const { events, asked } = await runAgent(once(read(".env"), read("away/diary.txt"), read("README.md")));
    assert.deepEqual([order(events), asked.length], ["()()()", 2]);
  });

  it("run read-only subagents side by side, whose requests take turns", async () => {
    let [arrived, open, mostOpen] = [0, 0, 0];
    let release: () => void;
    const both = new Promise<void>((resolve) => (release = resolve));
    const model = standIn(async (request) => {
      if (request.messages.length > 1) return saying(`Report of ${taskOf(request)}`);
      if (taskOf(request) === "Do it.") return calling(subagent("a"), subagent("b"));
      if (++arrived === 2) release();
      await both;
      return calling(read("away/diary.txt"));
    });
    const ask = async () => {
      mostOpen = Math.max(mostOpen, ++open);
      await setTimeout(20);
      open--;
      return { choice: "once" as const };
    };
    const { status, asked } = await runAgent(model, { ask });
    assert.deepEqual([status, asked.length, mostOpen], ["done", 2, 1]);
    assert.match(JSON.stringify(model.requests.at(-1)!.messages), /Report of a.*Report of b/);
  });

  it("never call a subagent that was stopped after it wrote one that did not run", async () => {
    const turns = [calling(subagent("a", "default")), calling(write("new.txt", "x\n"))];
    const model = standIn((_, at) => turns[at] ?? (run.conversation.stop(), saying("Late.")));
    const run = await startAgent(model);
    assert.deepEqual([(await run.result).status, run.statuses()], ["stopped", ["done", "failed"]]);
  });

  it("run subagents that may write one after the other", async () => {
    const project = new Project();
    project.userSettings = { subagentMode: "default" };
    const model = standIn((_, at) => (at ? saying("Done.") : calling(subagent("a"), subagent("b", "accept_edits"))));
    assert.equal(order((await runAgent(model, { project })).events), "()()");
  });
});
