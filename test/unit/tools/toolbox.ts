import assert from "node:assert/strict";
import type { Answer, ApprovalRequest } from "../../../src/gate/approver";
import type { Tool } from "../../../src/gate/tool";
import type { Files } from "../../support/folder";
import { openGate, type Surroundings } from "../gate/open-gate";
import { Project } from "../project";

type Answering = (request: ApprovalRequest) => Answer["choice"] | Promise<Answer["choice"]>;

/** The built-in tools in a new project, behind a gate whose every request is approved once. */
export function toolbox(files: Files = {}, settings = {}, environment: Surroundings = {}) {
  const project = new Project(files);
  project.settings(settings);
  return gated([], undefined, project, environment);
}

/** `tools` behind the real gate, with scripted answers. Each takes the place of a built-in tool of its name. */
export function gated(
  tools: readonly Tool[],
  answer: Answering = () => "once",
  project = new Project(),
  environment: Surroundings = {},
) {
  const asked: ApprovalRequest[] = [];
  const ask = async (request: ApprovalRequest) => {
    asked.push(request);
    return { choice: await answer(request) };
  };
  const opened = openGate(project, { ask }, environment);
  opened.tools.unshift(...tools);
  const expecting = (expected: string) => async (name: string, args?: object) => {
    const { status, text } = await opened.call(name, args);
    assert.equal(status, expected, text);
    return text;
  };
  return { ...opened, project, asked, done: expecting("done"), failed: expecting("failed") };
}
