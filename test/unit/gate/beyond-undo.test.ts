import assert from "node:assert/strict";
import { Workspace } from "../../../src/workspace/workspace";
import { utf8Documents } from "../../../src/workspace/documents";
import type { ApprovalRequest } from "../../../src/gate/approver";
import { BeyondUndo } from "../../../src/gate/beyond-undo";
import type { Mode } from "../../../src/policy/modes";
import { Project } from "../project";
import { openGate } from "./open-gate";

function withLargeFile(mode: Mode, { choice = "once" as "once" | "reject", isAbsent = false } = {}) {
  const project = new Project({ "results.csv": "x".repeat(2000), "tools/make.sh": "true\n" });
  const [asked, told]: [string[], string[]] = [[], []];
  const ask = async ({ verdict }: ApprovalRequest) => (
    asked.push(verdict.reasons.map(({ action }) => action).join("; ")),
    { choice }
  );
  const [folder, limits] = [project.home.path(".assent/journal"), { namedBytes: 1000, otherBytes: 1000 }];
  const workspace = new Workspace({
    folder,
    home: project.home.root,
    run: "run",
    roots: [project.root],
    documents: utf8Documents,
    limits,
  });
  const beyondUndo = new BeyondUndo(project.root, (text) => told.push(text));
  project.home.write({ ".assent/config.yaml": "allow: [run(bash tools/make.sh)]\n" });
  const { policy, call } = openGate(project, { ask, isAbsent }, {}, { workspace, beyondUndo });
  policy.mode.set(mode);
  const run = async (command: string) => (await call("execute_command", { command })).status;
  return { asked, told, run, size: () => project.read("results.csv").length };
}

describe("a command that undo could not take back", () => {
  const [EMPTIES, SCRIPT] = ["echo > results.csv", "bash tools/make.sh"];
  const NOTICE = "Undo keeps no copy of results.csv (it is too large to copy).";

  it("asks each time that it names the file, though the mode allows it", async () => {
    const { asked, run, size } = withLargeFile("accept_edits", { choice: "reject" });
    assert.deepEqual([await run(EMPTIES), await run(EMPTIES), size()], ["rejected", "rejected", 2000]);
    assert.deepEqual(
      asked,
      Array(2).fill("changes what undo cannot bring back: results.csv (it is too large to copy)"),
    );
  });

  it("says so in the one request that it needs anyway", async () => {
    const { asked, run, size } = withLargeFile("default");
    assert.deepEqual([await run(EMPTIES), size(), asked.length], ["done", 1, 1]);
    assert.match(asked[0], /cannot bring back: results.csv.*; edits results.csv/);
  });

  it("asks once in a run for unknown code that a rule allows", async () => {
    const { asked, told, run } = withLargeFile("default");
    assert.deepEqual([await run(SCRIPT), await run(SCRIPT), asked.length, told], ["done", "done", 1, []]);
    assert.match(asked[0], /^could change what undo cannot bring back: results.csv/);
  });

  it("does not run unattended where it names the file, and is otherwise announced once", async () => {
    const { told, run, size } = withLargeFile("accept_edits", { isAbsent: true });
    assert.deepEqual([await run(EMPTIES), await run(SCRIPT), await run(SCRIPT)], ["denied", "done", "done"]);
    assert.deepEqual([size(), told], [2000, [NOTICE]]);
  });

  it("is announced in bypass mode", async () => {
    const { asked, told, run } = withLargeFile("bypass_permissions");
    assert.deepEqual([await run(EMPTIES), asked, told], ["done", [], [NOTICE]]);
  });
});
