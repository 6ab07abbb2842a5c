import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { HookCli } from "../bridges/hook-cli";

describe("the compiled code that the command keeps", () => {
  const cli = new HookCli();
  const filesIn = (folder: string) =>
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => path.join(parentPath, name));
  const cached = () => filesIn(cli.home.path(".assent/cache"));
  const stamps = () => cached().map((file) => statSync(file).mtimeMs);

  it("is private, and is written once", async () => {
    await cli.bash("ls");
    const first = stamps();
    assert.ok(first.length > 0);
    assert.equal(statSync(cli.home.path(".assent/cache")).mode & 0o077, 0);
    assert.equal((await cli.bash("ls")).decision, "allow");
    assert.deepEqual(stamps(), first);
  });

  it("does not stop a denial when it is damaged, or cannot be written", async () => {
    cli.rules({ deny: ["run(rm *)"] });
    await cli.bash("ls");
    for (const damage of [(bytes: Buffer) => bytes.fill(7, 200), (bytes: Buffer) => bytes.subarray(0, 9)]) {
      for (const file of cached()) writeFileSync(file, damage(readFileSync(file)));
      assert.match((await cli.bash("rm a")).reason, /run\(rm \*\)/);
    }
    cli.home.write({ "other/cache": "not a folder" });
    cli.variables.ASSENT_HOME = cli.home.path("other");
    assert.equal((await cli.bash("ls")).decision, "allow");
  });

  it("is not used for another build of the same length", async () => {
    const dist = cli.home.path("dist");
    cpSync(path.dirname(cli.program[1]!), dist, { recursive: true });
    cli.program = [process.execPath, path.join(dist, "cli.js")];
    assert.match((await cli.run("check", "ls")).stdout, /a workspace read/);
    for (const file of filesIn(dist))
      writeFileSync(file, readFileSync(file, "utf8").replaceAll("a workspace read", "A WORKSPACE READ"));
    assert.match((await cli.run("check", "ls")).stdout, /A WORKSPACE READ/);
  });
});
