import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, readdirSync, renameSync, symlinkSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import which from "which";
import manifest from "../../../package.json";
import { ROOT, scratchFolder } from "../../../scripts/project";
import { launcherIn, launcherText, writeLauncher } from "../../../src/bridges/hooks/install-launcher";
import { stagedBuild } from "../../support/builds";
import { Folder } from "../../support/folder";
import { Cli, DONE } from "./cli";

const run = promisify(execFile);
const RIPGREP = path.join(ROOT, `node_modules/@vscode/ripgrep-${process.platform}-${process.arch}`);

describe("the command outside the checkout", function () {
  this.timeout(120_000);
  const cli = new Cli();

  /** With no `rg` on the PATH. */
  const searches = async () => {
    const bin = new Folder(scratchFolder());
    symlinkSync(process.execPath, bin.path("node"));
    for (const program of ["ls", "head"]) symlinkSync(which.sync(program), bin.path(program));
    cli.variables = { PATH: bin.root };
    cli.project.write({ "a.txt": "a needle\n" });
    cli.model.script({ calls: [{ tool: "grep", input: { pattern: "needle" } }] }, DONE);
    const { code, stderr } = await cli.run("run", "search");
    assert.equal(code, 0, stderr);
    assert.match(cli.model.toolResults[0], /a needle/);
  };

  it("runs, as the library does, once installed from npm pack", async () => {
    const [source, user] = [new Folder(scratchFolder()), new Folder(scratchFolder())];
    cpSync(await stagedBuild(), source.root, { recursive: true });
    cpSync(path.join(ROOT, ".npmignore"), source.path(".npmignore"));
    // It is built already.
    source.write({ "package.json": JSON.stringify({ ...manifest, scripts: {} }), "src/a.ts": "" });
    user.write({ "package.json": "{}" });
    const npm = (...args: string[]) =>
      run("npm", [...args, "--offline", "--no-audit", "--cache", source.path(".cache")], { cwd: user.root });
    await npm("pack", source.root, RIPGREP, path.join(ROOT, "node_modules/@vscode/ripgrep"));
    await npm("install", ...readdirSync(user.root).filter((file) => file.endsWith(".tgz")));
    assert.equal(user.has("node_modules/assent/src"), false);
    cli.program = [user.path("node_modules/.bin/assent")];
    await searches();
    const check = 'createChecker({ roots: ["/w"] }).check({ tool: "execute_command", args: { command: "npm test" } })';
    for (const [type, load] of [
      ["commonjs", 'const { createChecker } = require("assent")'],
      ["module", 'import { createChecker } from "assent"'],
    ]) {
      const args = ["--input-type", type, "-e", `${load}; console.log(${check}.always[0])`];
      assert.equal((await run(process.execPath, args, { cwd: user.root })).stdout, "@checks\n");
    }
  });

  it("runs through the editor's launcher, also after an update moved the extension", async () => {
    const extensions = new Folder(cli.home.path("it's $my extensions"));
    const extension = extensions.path("assent.assent-0.1.0");
    cpSync(await stagedBuild(), extension, { recursive: true });
    const file = launcherIn(cli.home.path(".local"), process.platform);
    const ripgrep = path.join(RIPGREP, "bin/rg");
    await writeLauncher(file, launcherText({ node: process.execPath, extension, ripgrep }, process.platform));
    cli.program = [file];
    renameSync(extension, extensions.path("assent.assent-0.2.0"));
    await searches();
    renameSync(extensions.path("assent.assent-0.2.0"), extensions.path("other"));
    assert.match((await cli.run("--version")).stderr, /Assent has moved or was removed/);
  });

  it("replaces only its own launcher", async () => {
    const text = (node: string) => launcherText({ node, extension: "C:\\100%", ripgrep: "rg" }, "win32");
    await writeLauncher(cli.home.path("ours"), text("old"));
    await writeLauncher(cli.home.path("ours"), text("new"));
    assert.match(cli.home.read("ours"), /set "node=new"\r\nset "cli=C:\\100%%\\dist/);
    cli.home.write({ theirs: "#!/bin/sh\n" });
    symlinkSync("nowhere", cli.home.path("link"));
    for (const name of ["theirs", "link"])
      await assert.rejects(writeLauncher(cli.home.path(name), text("new")), /left as it is/);
  });
});
