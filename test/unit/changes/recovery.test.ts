import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { linkSync } from "node:fs";
import path from "node:path";
import { buildSync } from "esbuild";
import { Journal, recover } from "../../../src/changes/journal";
import { needsRecovery } from "../../../src/changes/needs-recovery";
import { utf8Documents as documents } from "../../../src/changes/utf8-documents";
import { Folder } from "../../support/folder";
import { Project } from "../project";
import { treeOf } from "./tree";

describe("a 50-file apply whose process is killed", function () {
  this.timeout(180_000);
  let scratch: Project;
  let count = 0;

  before(() => {
    scratch = new Project();
    const entryPoints = [path.join(__dirname, "killed-apply.ts")];
    const outfile = scratch.path("apply.js");
    buildSync({ entryPoints, outfile, bundle: true, platform: "node", mainFields: ["module", "main"] });
  });

  function start(step: number, signal = "SIGKILL") {
    const [work, folder] = [new Folder(scratch.path(`work${++count}`)), scratch.path(`store${count}`)];
    for (let index = 0; index < 50; index++) work.write({ [index]: `the file ${index}\n` });
    // With a second name, a file is written in place.
    for (const name of ["5", "6"]) linkSync(work.path(name), scratch.path(`twin${count}-${name}`));
    const nothing = treeOf(work.root);
    const child = spawn(process.execPath, [scratch.path("apply.js"), work.root, folder, `${step}`, signal]);
    return { work, folder, nothing, child, said: once(child.stdout, "data"), ended: once(child, "close") };
  }

  it("leaves all or nothing after recovery, at every step", async () => {
    const whole = start(0);
    const steps = Number(String(await whole.said));
    await whole.ended;
    const all = treeOf(whole.work.root);
    const outcomes = new Set<boolean>();
    async function killAt(step: number) {
      const { work, folder, nothing, ended } = start(step);
      assert.deepEqual(await ended, [null, "SIGKILL"]);
      assert.ok(needsRecovery(folder));
      await Promise.all([recover(folder), recover(folder)]);
      const isApplied = (await new Journal({ folder, run: "run", roots: [], documents }).undoable()).length > 0;
      assert.deepEqual(treeOf(work.root), isApplied ? all : nothing, `killed at step ${step}`);
      assert.equal(needsRecovery(folder), false);
      outcomes.add(isApplied);
    }
    for (let step = 1; step <= steps; step += 2) await Promise.all([step, Math.min(step + 1, steps)].map(killAt));
    assert.deepEqual([steps > 100, outcomes.size], [true, 2]);
  });

  it("keeps an edit that was made before recovery", async () => {
    const { work, folder, nothing, ended } = start(100);
    await ended;
    assert.match(work.read("0"), /^changed/);
    work.write({ 0: "mine\n" });
    await recover(folder);
    assert.deepEqual(treeOf(work.root), { ...nothing, 0: nothing[0]!.replace("the file 0", "mine") });
  });

  it("is left alone while the process lives", async () => {
    const { work, folder, child, said, ended } = start(100, "SIGSTOP");
    try {
      await said;
      const halfDone = treeOf(work.root);
      assert.equal(needsRecovery(folder), false);
      await recover(folder);
      assert.deepEqual(treeOf(work.root), halfDone);
    } finally {
      child.kill("SIGKILL");
      await ended;
    }
  });
});
