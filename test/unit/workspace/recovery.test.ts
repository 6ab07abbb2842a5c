import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { linkSync, renameSync } from "node:fs";
import path from "node:path";
import { buildSync } from "esbuild";
import { Journal, recover } from "../../../src/workspace/journal";
import { needsRecovery } from "../../../src/workspace/needs-recovery";
import { utf8Documents as documents } from "../../../src/workspace/documents";
import { Folder } from "../../support/folder";
import { Project } from "../project";
import { treeOf } from "./tree";

describe("an apply whose process is killed", function () {
  this.timeout(60_000);
  let scratch: Project;
  let count = 0;

  before(() => {
    scratch = new Project();
    const entryPoints = [path.join(__dirname, "killed-apply.ts")];
    const outfile = scratch.path("apply.js");
    buildSync({
      entryPoints,
      outfile,
      bundle: true,
      platform: "node",
      mainFields: ["module", "main"],
      external: ["esbuild"],
    });
  });

  /** With a second name, a file is written in place. */
  function addTwins(work: Folder) {
    for (const name of ["5", "6"]) linkSync(work.path(name), scratch.path(`twin${++count}`));
  }

  function start(files: number, ...interruption: string[]) {
    const base = scratch.path(`apply${++count}`);
    const [work, folder] = [new Folder(path.join(base, "work")), path.join(base, "store")];
    for (let index = 0; index < files; index++) work.write({ [index]: `the file ${index}\n` });
    addTwins(work);
    const nothing = treeOf(work.root);
    const child = spawn(process.execPath, [scratch.path("apply.js"), base, ...interruption]);
    return { base, work, folder, nothing, child, said: once(child.stdout, "data"), ended: once(child, "close") };
  }

  it("leaves all or nothing after recovery, at every step", async () => {
    // Each kind of change twice. The work grows with the square of this.
    const files = 10;
    const whole = start(files);
    const steps = Number(String(await whole.said));
    await whole.ended;
    const all = treeOf(whole.work.root);
    async function recovers({ work, folder, nothing }: typeof whole, step: number) {
      assert.ok(needsRecovery(folder));
      await Promise.all([recover(folder), recover(folder)]);
      const isApplied = (await new Journal({ folder, run: "run", roots: [], documents }).undoable()).length > 0;
      assert.deepEqual(treeOf(work.root), isApplied ? all : nothing, `killed at step ${step}`);
      assert.equal(needsRecovery(folder), false);
      return isApplied;
    }
    const outcomes = new Map<number, boolean>();
    for (let step = 1; step <= steps; step++) {
      // The journal holds absolute paths, so each copy is recovered where it was made.
      renameSync(whole.base, scratch.path(`spent${step}`));
      renameSync(`${whole.base}-${step}`, whole.base);
      addTwins(whole.work);
      outcomes.set(step, await recovers(whole, step));
    }
    assert.deepEqual([steps > 2 * files, new Set(outcomes.values()).size], [true, 2]);
    // A process for each step would be slow. These show that the copies stand for real kills.
    for (const step of [1, steps >> 1, steps - 1, steps]) {
      const killed = start(files, `${step}`, "SIGKILL");
      assert.deepEqual(await killed.ended, [null, "SIGKILL"]);
      assert.equal(await recovers(killed, step), outcomes.get(step));
    }
  });

  it("keeps an edit that was made before recovery", async () => {
    const { work, folder, nothing, ended } = start(50, "100", "SIGKILL");
    await ended;
    assert.match(work.read("0"), /^changed/);
    work.write({ 0: "mine\n" });
    await recover(folder);
    assert.deepEqual(treeOf(work.root), { ...nothing, 0: nothing[0]!.replace("the file 0", "mine") });
  });

  it("is left alone while the process lives", async () => {
    const { work, folder, child, said, ended } = start(50, "100", "SIGSTOP");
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
