import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, utimesSync } from "node:fs";
import path from "node:path";
import { eventually } from "../../support/eventually";
import { Cli, DONE, runs } from "./cli";

describe("assent undo, after a command", () => {
  const cli = new Cli();
  const texts = (...names: string[]) => names.map((name) => cli.project.has(name) && cli.project.read(name));
  beforeEach(() => {
    cli.project.write({ ".gitignore": "*.sql\n", "dump.sql": "rows\n", a: "a\n", b: "b\n" });
    execFileSync("git", ["init", "-q"], { cwd: cli.project.root });
  });

  it("brings back an ignored file, and takes the undo back in another process", async () => {
    cli.model.script(runs("gzip dump.sql"), DONE);
    await cli.run("run", "go", "--trust");
    assert.equal((await cli.run("undo", "--yes")).code, 0);
    assert.deepEqual(texts("dump.sql", "dump.sql.gz"), ["rows\n", false]);
    assert.equal((await cli.run("undo", "--redo", "--yes")).code, 0);
    assert.deepEqual([cli.project.has("dump.sql"), cli.project.has("dump.sql.gz")], [false, true]);
    assert.match((await cli.run("undo", "--redo", "--yes")).stdout, /no undo to take back/);
    await cli.run("undo", "--yes");
    assert.deepEqual(texts("dump.sql", "dump.sql.gz"), ["rows\n", false]);
  });

  it("lists apart the files that someone else may have changed, and keeps those that it is told to", async () => {
    cli.model.script(runs(`echo x > a; node -e 'fs.writeFileSync("b", "mine")'`), DONE);
    await cli.run("run", "go", "--trust");
    assert.match((await cli.run("undo")).stdout, /changed a\nThese changed while a command ran.*\n {2}changed b\n/);
    assert.match((await cli.run("undo", "--keep", "typo")).stderr, /--keep typo: the run changed nothing there/);
    assert.equal((await cli.run("undo", "--yes", "--keep", "b")).code, 0);
    assert.deepEqual(texts("a", "b"), ["a\n", "mine"]);
  });

  async function killDuring(line: string) {
    cli.model.script(runs(`${line}; touch started; sleep 60`), DONE);
    const running = cli.start(["run", "go", "--trust"]);
    await eventually(() => assert.ok(cli.project.has("started")), 15_000);
    running.child.kill("SIGKILL");
    await running.code;
  }

  it("takes back what a command did before Assent was killed", async () => {
    await killDuring(`node -e 'fs.rmSync("dump.sql"); fs.writeFileSync("a", "x")'`);
    const { code, stderr } = await cli.run("undo", "--yes");
    assert.deepEqual([code, stderr, texts("dump.sql", "a", "started")], [0, "", ["rows\n", "a\n", false]]);
  });

  it("does not take what changed long after the kill for that command's work", async () => {
    await killDuring(`node -e 'fs.rmSync("dump.sql")'`);
    cli.project.write({ a: "mine\n", c: "mine\n" });
    const stored = readdirSync(cli.home.path(".assent"), { recursive: true, encoding: "utf8" });
    const lastAlive = new Date(Date.now() - 60_000);
    utimesSync(
      cli.home.path(
        path.join(
          ".assent",
          stored.find((name) => name.endsWith("baseline.json"))!,
        ),
      ),
      lastAlive,
      lastAlive,
    );
    assert.match((await cli.run("undo", "--yes")).stderr, /later edits overlap in a\./);
    await cli.run("undo", "--yes", "--skip-conflicts");
    assert.deepEqual(texts("dump.sql", "a", "c"), ["rows\n", "mine\n", "mine\n"]);
  });
});
