import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import which from "which";
import { Folder } from "../../support/folder";
import { Cli, DONE, runs } from "./cli";

const WRITE = `node -e 'fs.writeFileSync("made.txt", "made"); console.log("PRINTED".toLowerCase())'`;

describe("the sandbox on the command line", () => {
  const cli = new Cli();

  it("previews with p, and shows the diff and the output before anything is written", async () => {
    cli.model.script(runs(WRITE), DONE);
    const terminal = cli.inTerminal("run", "go");
    await terminal.answers("/p/N]", "p");
    await terminal.sees("made.txt (new)");
    await terminal.sees("│ printed");
    assert.equal(cli.project.has("made.txt"), false);
    await terminal.answers("[y/d/N]", "y");
    assert.deepEqual([await terminal.code, cli.project.read("made.txt")], [0, "made"]);
  });

  it("says first that a previewed command failed, and keeps the model's note off the screen", async () => {
    cli.model.script(runs(`node -e 'for (const f of "abc") fs.writeFileSync(f, ""); process.exit(4)'`), DONE);
    const terminal = cli.inTerminal("run", "go");
    await terminal.answers("/p/N]", "p");
    await terminal.sees("in the sandbox. It failed, with exit code 4.");
    await terminal.sees("It creates a, b and c");
    await terminal.answers("[y/d/N]", "y");
    await terminal.sees("exit code 4: it ran contained");
    await terminal.code;
    assert.doesNotMatch(terminal.screen, /uncontained/);
    assert.match(cli.model.toolResults[0]!, /uncontained/);
  });

  it("asks to bring git-ignored output into the workspace", async () => {
    execFileSync("git", ["init", "-q"], { cwd: cli.project.root });
    cli.project.write({ ".gitignore": "made.txt\n" });
    cli.model.script(runs(WRITE), { calls: [{ tool: "keep_output", input: {} }] }, DONE);
    const terminal = cli.inTerminal("run", "go", "--sandbox", "contain");
    await terminal.sees("asks to bring output from the sandbox into the workspace");
    assert.equal(cli.project.has("made.txt"), false);
    await terminal.answers("[y/N]", "y");
    assert.deepEqual([await terminal.code, cli.project.read("made.txt")], [0, "made"]);
  });

  it("names the edit rule that an unattended contained command needs", async () => {
    cli.model.script(runs(WRITE), runs(WRITE), DONE);
    const { code, stderr } = await cli.run("run", "go", "--sandbox", "contain");
    assert.deepEqual([code, cli.project.has("made.txt")], [3, false]);
    assert.match(stderr, /edit\(made\.txt\)/);
    assert.equal((await cli.run("run", "go", "--sandbox", "contain", "--allow", "edit(made.txt)")).code, 0);
    assert.equal(cli.project.read("made.txt"), "made");
  });

  it("says what is missing without bubblewrap, and asks in place of containing", async () => {
    assert.equal(await cli.decision(WRITE, "--sandbox", "contain"), "contain");
    assert.match((await cli.run("sandbox")).stdout, /works/);
    const bin = new Folder(cli.home.path("bin"));
    symlinkSync(which.sync("bash"), bin.path("bash"));
    cli.variables = { PATH: bin.root };
    const { code, stderr } = await cli.run("sandbox");
    assert.deepEqual([code, /bubblewrap/.test(stderr)], [1, true]);
    assert.equal(await cli.decision(WRITE, "--sandbox", "contain"), "ask");
    cli.model.script(runs(WRITE), DONE);
    assert.equal((await cli.run("run", "go", "--sandbox", "contain")).code, 3);
    assert.equal(cli.project.has("made.txt"), false);
  });
});
