import assert from "node:assert/strict";
import { RunPolicy } from "../../../src/config/run-policy";
import type { Answer, ApprovalRequest } from "../../../src/gate/approver";
import { Gate } from "../../../src/gate/gate";
import type { Tool } from "../../../src/gate/tool";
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
  const gate = new Gate(new RunPolicy(project.policy()), { ask }, stop.signal);
  const call = (name: string, args: object = {}) =>
    gate.pass(
      tools.find((tool) => tool.name === name)!,
      args,
      () => {},
    );
  const expecting = (expected: string) => async (name: string, args?: object) => {
    const { status, text } = await call(name, args);
    assert.equal(status, expected, text);
    return text;
  };
  return { project, asked, stop, call, done: expecting("done"), failed: expecting("failed") };
}
