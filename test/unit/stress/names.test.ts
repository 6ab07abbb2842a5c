import assert from "node:assert/strict";
import { edit, read } from "../../support/calls";
import { treeOf } from "../workspace/tree";
import { Cli, DONE } from "../cli/cli";

const PLAIN = [" a b ", "日本語/ファイル", "עברית", "e\u0301😀", "-rf", `"'$(x)*[a]\\`];
const BROKEN = ["new\nline", "cr\r", "\nin/side"];
const NAMES = [...PLAIN, ...BROKEN];

describe("odd file names", () => {
  const cli = new Cli();

  it("pass through each file tool, the log and undo", async () => {
    const { project, model } = cli;
    project.write(Object.fromEntries(NAMES.map((name) => [name, "old\n"])));
    const before = treeOf(project.root);
    const looks = [
      { tool: "glob", input: { pattern: "*" } },
      { tool: "grep", input: { pattern: "old" } },
      { tool: "grep", input: { pattern: "old", path: "new\nline" } },
      { tool: "list_files", input: {} },
    ];
    const steps = [
      read,
      (name: string) => edit(name, "old", "new"),
      (name: string) => ({ tool: "copy_file", input: { src: name, dst: `copy/${name}` } }),
      (name: string) => ({ tool: "move_file", input: { src: `copy/${name}`, dst: `moved/${name}` } }),
      (name: string) => ({ tool: "delete_file", input: { path: name } }),
    ];
    model.script({ calls: looks }, ...steps.map((step) => ({ calls: NAMES.map(step) })), DONE);
    assert.equal((await cli.run("run", "go", "--mode", "bypass", "--sandbox", "off")).code, 0);

    const [globbed, grepped, inOne, listed] = model.toolResults;
    assert.deepEqual(globbed!.split("\n"), [...PLAIN, ...BROKEN.map((name) => JSON.stringify(name))].sort());
    assert.match(grepped!, /Skipped 2 paths with a line break/);
    assert.equal(inOne, '"new\\nline":1:old');
    assert.equal(listed!.split("\n").length, NAMES.length);
    for (const name of NAMES) assert.deepEqual([project.has(name), project.read(`moved/${name}`)], [false, "new\n"]);

    const { stdout } = await cli.run("log", "--tool", "delete_file");
    assert.equal(stdout.trim().split(/[\r\n]/).length, 1 + NAMES.length);
    assert.equal((await cli.run("undo", "--yes")).code, 0);
    assert.deepEqual(treeOf(project.root), before);
  });
});
