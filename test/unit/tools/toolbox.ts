import assert from "node:assert/strict";
import type { ApprovalRequest } from "../../../src/gate/approver";
import type { ToolEnvironment } from "../../../src/tools/built-in";
import type { Files } from "../../support/folder";
import { openGate } from "../gate/open-gate";
import { Project } from "../project";

/** The built-in tools in a new project, behind a gate whose every request is approved once. */
export function toolbox(files: Files = {}, settings = {}, environment: Partial<ToolEnvironment> = {}) {
  const project = new Project(files);
  project.settings(settings);
  const asked: ApprovalRequest[] = [];
  const ask = async (request: ApprovalRequest) => {
    asked.push(request);
    return { choice: "once" as const };
  };
  const opened = openGate(project, { ask }, environment);
  const expecting = (expected: string) => async (name: string, args: object) => {
    const { status, text } = await opened.call(name, args);
    assert.equal(status, expected, text);
    return text;
  };
  return { ...opened, project, asked, done: expecting("done"), failed: expecting("failed") };
}
