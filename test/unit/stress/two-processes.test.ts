import assert from "node:assert/strict";
import { edit, oneTurnEach } from "../../support/calls";
import { ModelServer } from "../../support/model-server";
import { Cli, DONE } from "../cli/cli";

const EDITS = Number(process.env.ASSENT_STRESS_EDITS ?? 20);

describe("two processes on one workspace", () => {
  const cli = new Cli();

  it("lose no edit of the same file, and no record of the log", async () => {
    cli.project.write({ list: "END\n" });
    const linesOf = (who: string) => Array.from({ length: EDITS }, (_, index) => `${who}${index}`);
    const outcomes = await Promise.all(
      [linesOf("a"), linesOf("b")].map(async (lines) => {
        const edits = lines.map((line) => edit("list", "END", `${line}\nEND`));
        const model = await ModelServer.start(...oneTurnEach(edits), DONE);
        const { code, stderr } = await cli.run("run", "go", "--mode", "accept_edits", "--base-url", model.url);
        await model.close();
        assert.equal(code, 0, stderr);
        return model.toolResults.map((told, index) => ({ line: lines[index]!, told }));
      }),
    );
    const written = outcomes.flat().filter(({ told }) => !/changed after this change was proposed/.test(told));
    assert.notEqual(written.length, 0);
    assert.deepEqual(cli.project.read("list").split("\n").slice(0, -2).sort(), written.map(({ line }) => line).sort());
    assert.equal((await cli.run("log", "--json")).stdout.trim().split("\n").length, 2 * EDITS);
  });
});
