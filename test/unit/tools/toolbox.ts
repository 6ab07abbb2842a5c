import assert from "node:assert/strict";
import { rgPath } from "@vscode/ripgrep";
import { utf8Documents } from "../../../src/changes/utf8-documents";
import { RunPolicy } from "../../../src/config/run-policy";
import type { ApprovalRequest } from "../../../src/gate/approver";
import { Gate } from "../../../src/gate/gate";
import { builtInTools, type ToolEnvironment } from "../../../src/tools/built-in";
import type { Files } from "../../support/folder";
import { Project } from "../project";

/** The built-in tools in a new project, behind a gate whose every request is approved once. */
export function toolbox(files: Files = {}, settings = {}, environment: Partial<ToolEnvironment> = {}) {
  const project = new Project(files);
  project.settings(settings);
  const { root, home } = project;
  const tools = builtInTools({
    roots: [root],
    home: home.root,
    documents: utf8Documents,
    ripgrep: rgPath,
    ...environment,
  });
  const asked: ApprovalRequest[] = [];
  const ask = async (request: ApprovalRequest) => {
    asked.push(request);
    return { choice: "once" as const };
  };
  const stop = new AbortController();
  const gate = new Gate(new RunPolicy(project.policy()), { ask }, stop.signal);
  const live: string[] = [];
  const call = (name: string, args: object) =>
    gate.pass(
      tools.find((tool) => tool.name === name)!,
      args,
      (text) => live.push(text),
    );
  const expecting = (expected: string) => async (name: string, args: object) => {
    const { status, text } = await call(name, args);
    assert.equal(status, expected, text);
    return text;
  };
  return { project, asked, stop, live, call, done: expecting("done"), failed: expecting("failed") };
}
