import assert from "node:assert/strict";
import { chmodSync, linkSync, readdirSync, statSync } from "node:fs";
import { command, oneTurnEach, write } from "../../support/calls";
import { treeOf } from "../workspace/tree";
import { Cli, DONE } from "../cli/cli";
import { asOrdinaryUser, PAGE, withFreePages } from "./limits";

const RUN = ["run", "go", "--mode", "bypass", "--sandbox", "off"];
const pages = (count: number, letter: string) => `${letter.repeat(count * PAGE - 1)}\n`;

describe("a disk that takes no more", () => {
  const cli = new Cli();
  const stored = () => readdirSync(cli.home.path(".assent/workspaces"), { recursive: true, encoding: "utf8" });

  it("rolls a change set back where the workspace fills up, and names the file", async () => {
    const { project, model } = cli;
    project.write({ shrinks: pages(3, "a"), linked: pages(1, "b") });
    linkSync(project.path("linked"), project.path("twin"));
    const before = treeOf(project.root);
    const calls = [write("shrinks", pages(1, "A")), write("linked", pages(2, "B")), write("new/file", pages(9, "C"))];
    model.script({ calls }, DONE);
    await withFreePages(cli, project.root, 4, ...RUN);
    assert.match(model.toolResults[0]!, /new\/file cannot be written: no space left on device/);
    assert.deepEqual(treeOf(project.root), before);
  });

  it("changes nothing that the journal has no space to keep", async () => {
    const { project, model, home } = cli;
    project.write({ precious: pages(40, "a") });
    model.script(...oneTurnEach([write("precious", "gone"), command("rm precious")]), DONE);
    await withFreePages(cli, home.path(".assent"), 20, ...RUN);
    assert.equal(model.toolResults.length, 2);
    for (const told of model.toolResults) assert.match(told, /undo journal in .* no space left on device/);
    assert.equal(project.read("precious"), pages(40, "a"));
    assert.doesNotMatch(stored().join("\n"), /\.tmp$/m);
  });

  it("starts no run that it cannot save", async () => {
    const { code, stderr } = await withFreePages(cli, cli.home.path(".assent"), 0, ...RUN);
    assert.equal(code, 1);
    assert.match(stderr, /runs cannot be written: no space left on device/);
    assert.doesNotMatch(stored().join("\n"), /\.jsonl$/m);
  });

  it("says what file modes forbid, and leaves all as it was", async () => {
    const { project, model } = cli;
    project.write({ open: "x\n", fixed: "x\n", "sealed/a": "x\n", "shut/a": "x\n" });
    const before = treeOf(project.root);
    const usual = Object.entries({ fixed: 0o444, sealed: 0o555, shut: 0 }).map(([name, mode]) => {
      const old = statSync(project.path(name)).mode;
      chmodSync(project.path(name), mode);
      return [name, old] as const;
    });
    const searches = [undefined, "shut"].map((path) => ({ tool: "grep", input: { pattern: "y", path } }));
    const edits = [write("open", "y"), write("sealed/new", "y")];
    model.script({ calls: [write("fixed", "y"), ...searches, ...edits] }, DONE);
    await asOrdinaryUser(cli, ...RUN);
    for (const [name, mode] of usual) chmodSync(project.path(name), mode);
    const [fixed, everywhere, inShut, open] = model.toolResults;
    assert.match(fixed!, /fixed is read-only/);
    assert.match(everywhere!, /No matches.*could not be opened/s);
    assert.match(inShut!, /permission denied.*shut/);
    assert.match(open!, /sealed\/new cannot be written: permission denied/);
    assert.deepEqual(treeOf(project.root), before);
  });
});
