import assert from "node:assert/strict";
import { runMigration } from "../../../src/agent/run-migration";
import type { CallRow } from "../../../src/engine/call-row";
import { Rows } from "../../../src/engine/rows";
import { Progress } from "../../../src/cli/progress";
import type { ShownCall } from "../../../src/editor/conversation/protocol";
import { shownRow } from "../../../src/editor/conversation/shown-rows";
import type { Conversation } from "../../../src/engine/conversation";
import type { RunEvent } from "../../../src/agent/events";
import { command, plan } from "../../support/calls";
import { eventually } from "../../support/eventually";
import { DONE, runAgent, startAgent, useModel } from "../agent/agent";
import { Project } from "../project";

const rowOf = ({ rows }: Conversation) => shownRow(rows.find(({ kind }) => kind === "call")!) as ShownCall;
const job = (command: string) => ({ calls: [{ tool: "execute_command", input: { command, background: true } }] });

function printed(events: RunEvent[]): string {
  const lines: string[] = [];
  const say = (...spans: (string | string[])[]) =>
    lines.push(spans.map((span) => (Array.isArray(span) ? span[1] : span)).join(""));
  const progress = new Progress({ say, stream() {}, endLine() {} } as never, () => false);
  for (const event of events) progress.show(event);
  return lines.join("\n");
}

describe("how a call ended, in its row and in the terminal", () => {
  const model = useModel();
  const LINE = "echo halfway; sleep 60";

  for (const [what, turn] of [
    ["command", { calls: [command(LINE)] }],
    ["job that is starting", job(LINE)],
  ] as const) {
    it(`shows a ${what} as stopped, with its output`, async () => {
      const { conversation, result, events } = await startAgent(model.playing({ calls: [...turn.calls] }, DONE));
      await eventually(() => assert.equal(rowOf(conversation).output, "halfway"));
      conversation.stop();
      await result;
      const { status, wasStopped, output } = rowOf(conversation);
      assert.deepEqual([status, wasStopped, output], ["cancelled", true, "halfway"]);
      assert.match(printed(events), /halfway\n {2}stopped/);
    });
  }

  it("gives no reason for a read of the workspace", async () => {
    const read = { tool: "read_file", input: { path: "todo.txt" } };
    const { events } = await runAgent(model.playing({ calls: [read] }, DONE));
    assert.match(printed(events), /read_file todo\.txt\n {2}done$/);
  });

  it("gives a rejected plan no tick", async () => {
    const project = new Project();
    project.userSettings = { defaultMode: "plan" };
    const ask = async () => ({ choice: "reject" }) as const;
    const { conversation, events } = await runAgent(model.playing({ calls: [plan("# Do it")] }, DONE), {
      project,
      ask,
    });
    assert.equal(rowOf(conversation).status, "rejected");
    assert.match(printed(events), /Do it\n {2}rejected/);
  });

  it("fails a job that crashes at once", async () => {
    const { conversation, events, assent } = await runAgent(model.playing(job("node -e 'process.exit(4)'"), DONE));
    for (const { status, job } of [conversation, await assent.open(conversation.id)].map(rowOf))
      assert.deepEqual([status, job], ["failed", "the job ended with exit code 4"]);
    assert.match(printed(events), /exit code 4/);
  });

  it("follows a job that crashes after the turn, and never reopens it as running", async () => {
    const turn = job("echo up; until [ -e crash ]; do sleep 0.1; done; exit 7");
    const { conversation, project, assent } = await runAgent(model.playing(turn, DONE));
    assert.deepEqual([rowOf(conversation).job, rowOf(conversation).output], ["the job is running", "up"]);
    const changed = new Promise((resolve) => conversation.once("row", resolve));
    project.write({ crash: "" });
    await changed;
    assert.deepEqual(
      [rowOf(conversation).status, rowOf(conversation).job],
      ["failed", "the job ended with exit code 7"],
    );
    const reopened = rowOf(await assent.open(conversation.id));
    assert.deepEqual([reopened.job, reopened.output], ["the job has ended", "up"]);
  });
});

describe("the rows of a run that the first release saved", () => {
  for (const [tool, text, expected] of [
    ["execute_command", "up\n[job-0a1b2c is running.]", ["done", "the job has ended", "up"]],
    [
      "execute_command",
      "[No new output.]\n[job-0a1b2c ended with exit code 1.]",
      ["failed", "the job ended with exit code 1", ""],
    ],
    ["read_file", "up\n[job-0a1b2c is running.]", ["done", undefined, "up\n[job-0a1b2c is running.]"]],
    [
      "present_plan",
      "The user did not approve the plan.",
      ["rejected", undefined, "The user did not approve the plan."],
    ],
  ] as const) {
    it(`show ${tool} with ${JSON.stringify(text)} as ${expected[0]}`, () => {
      const [rows, migrate] = [new Rows(), runMigration()];
      const events: RunEvent[] = [
        { type: "call", id: "1", tool, subject: "" },
        { type: "outcome", id: "1", outcome: { status: "done", text } },
      ];
      for (const event of events) rows.add((migrate({ type: "event", event }) as { event: RunEvent }).event);
      const { status, job, output } = rows.all[0] as CallRow;
      assert.deepEqual([status, job, output], expected);
    });
  }
});
