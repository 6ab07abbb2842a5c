import assert from "node:assert/strict";
import type { ChangedPath } from "../../../src/policy/effects";
import { Project, type Options } from "../project";

describe("the changes of a contained command", () => {
  const project = new Project();
  const write = (name: string): ChangedPath => ({ kind: "write", path: project.path(name) });
  const remove = (name: string): ChangedPath => ({ kind: "delete", path: project.path(name) });
  const judge = (changed: ChangedPath[], options?: Options) =>
    project.checker({ sandbox: "contain", ...options }).check({ tool: "apply_patch", args: { command: "a" }, changed });
  const accepting = { mode: "accept_edits" };

  it("are decided and granted as any edit", () => {
    const changed = [write("lib/main.js"), write("lib/new.js")];
    const { decision, always, containable } = judge(changed);
    assert.deepEqual([decision, always, containable], ["ask", ["edit(lib/**)"], false]);
    assert.equal(judge(changed, { allow: always }).decision, "allow");
    assert.equal(judge(changed, accepting).decision, "allow");
    assert.equal(judge(changed, { mode: "plan" }).decision, "deny");
    assert.equal(judge(changed, { deny: ["edit(new.js)"] }).decision, "deny");
    for (const change of [remove("todo.txt"), write(".env"), write(".vscode/tasks.json")]) {
      assert.equal(judge([change], accepting).decision, "ask", change.path);
    }
  });

  it("may be folders, or none", () => {
    assert.equal(judge([write("lib")], accepting).decision, "allow");
    assert.equal(judge([], { mode: "plan" }).decision, "allow");
  });

  it("lead through a link only if that link stays", () => {
    assert.equal(judge([write("away"), write("away/notes/a.md")], accepting).decision, "allow");
    assert.equal(judge([write("away/notes/a.md")], accepting).reasons[0].because, "outside the workspace");
  });

  it("may be 50,000", function () {
    this.timeout(60_000);
    const changed = Array.from({ length: 50_000 }, (_, n) => write(`lib/${n}.js`));
    assert.deepEqual(judge(changed).always, ["edit(lib/**)"]);
  });
});
