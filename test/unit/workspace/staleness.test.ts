import assert from "node:assert/strict";
import { chmodSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { outsideChange } from "../../../src/bridges/proposals";
import { checkUnchanged } from "../../../src/workspace/staleness";
import { Project } from "../project";

describe("another agent's edit", () => {
  function proposed() {
    const project = new Project({ a: Buffer.from([0xfe]), twin: Buffer.from([0xfe]) });
    symlinkSync("a", project.path("link"));
    const { original } = outsideChange(project.path("link"), false, () => "new");
    return { project, check: () => checkUnchanged(original) };
  }

  it("stands where only the file's mode changed", () => {
    const { project, check } = proposed();
    chmodSync(project.path("a"), 0o600);
    assert.doesNotThrow(check);
  });

  it("is stale where the bytes changed, though they read as the same text", () => {
    const { project, check } = proposed();
    writeFileSync(project.path("a"), Buffer.from([0xfd]));
    assert.throws(check, /link changed after/);
  });

  it("is stale where its path now leads to another file with the same content", () => {
    const { project, check } = proposed();
    rmSync(project.path("link"));
    symlinkSync("twin", project.path("link"));
    assert.throws(check, /link changed after/);
  });
});
