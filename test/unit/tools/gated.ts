import assert from "node:assert/strict";
import { Journal } from "../../../src/changes/journal";
import { utf8Documents as documents } from "../../../src/changes/utf8-documents";
import { RunPolicy } from "../../../src/config/run-policy";
import type { Answer, ApprovalRequest } from "../../../src/gate/approver";
import { Gate } from "../../../src/gate/gate";
import type { ActionTool, Tool } from "../../../src/gate/tool";
import { Project } from "../project";

type Answering = (request: ApprovalRequest) => Answer["choice"] | Promise<Answer["choice"]>;

/** Any tools behind the real gate, with scripted answers. */
export function gated(tools: readonly Tool[], answer: Answering = () => "once", project = new Project()) {
  const asked: ApprovalRequest[] = [];
  const ask = async (request: ApprovalRequest) => {
    asked.push(request);
    return { choice: await answer(request) };
  };
  const stop = new AbortController();
  const gate = new Gate({
    run: "run",
    policy: new RunPolicy(project.policy()),
    approver: { ask },
    ledger: { waiting() {}, starting() {} },
    signal: stop.signal,
    journal: new Journal({ folder: project.home.path(".assent/undo"), run: "run", roots: [project.root], documents }),
    documents,
  });
  const live: string[] = [];
  let calls = 0;
  const call = (name: string, input: object = {}) => {
    const tool = tools.find((each) => each.name === name) as ActionTool;
    return gate.pass({ id: String(++calls), tool, input }, (text) => live.push(text));
  };
  const expecting = (expected: string) => async (name: string, args?: object) => {
    const { status, text } = await call(name, args);
    assert.equal(status, expected, text);
    return text;
  };
  return { project, asked, stop, live, call, done: expecting("done"), failed: expecting("failed") };
}
