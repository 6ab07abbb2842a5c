import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { hookEntry, isAssentCommand } from "../../../src/bridges/hooks/install-command";
import { stagedBuild } from "../../support/builds";
import { Folder } from "../../support/folder";
import { askPowerShell } from "../../support/powershell";
import { Cli } from "../cli/cli";

const AWKWARD = `it's "$HOME" ‘&’ \`x\``;

describe("assent hook install", function () {
  this.timeout(120_000);
  const cli = new Cli();

  it("shows the change, and makes it only when told to", async () => {
    const preview = await cli.run("hook", "install", "claude");
    assert.match(preview.stdout, /^\+\s+"onFailure": "block"$/m);
    assert.deepEqual([preview.code, cli.home.has(".claude"), cli.home.has(".assent/bin")], [3, false, false]);
    const running = cli.inTerminal("hook", "install", "claude", "--project");
    await running.answers("Make this change?", "y");
    await running.sees("Connected Claude Code.");
    assert.ok(running.stdout.includes("\x1b[32m+"));
    assert.match((await cli.run("hook", "install", "claude", "--project")).stdout, /already connected/);
    assert.match((await cli.run("hook", "uninstall", "claude")).stdout, /not connected/);
    assert.match((await cli.run("hook", "uninstall", "claude", "--project", "--yes")).stdout, /^-.*hook claude/m);
    assert.deepEqual(JSON.parse(cli.project.read(".claude/settings.local.json")), {});
  });

  for (const [host, event, tool_name] of [
    ["claude", "PreToolUse", "Bash"],
    ["gemini", "BeforeTool", "run_shell_command"],
  ]) {
    it(`gives ${host} a hook that outlives an update, and blocks once Assent is gone`, async () => {
      const place = new Folder(cli.home.path(AWKWARD));
      cpSync(await stagedBuild(), place.path("assent.assent-0.1.0"), { recursive: true });
      place.write({ "store/config.yaml": "deny: [run(touch *)]\n" });
      cli.program = [process.execPath, place.path("assent.assent-0.1.0/dist/cli.js")];
      cli.variables = { ASSENT_HOME: place.path("store") };
      assert.equal((await cli.run("hook", "install", host, "--yes")).stderr, "");
      const { command } = JSON.parse(cli.home.read(`.${host}/settings.json`)).hooks[event][0].hooks[0];
      assert.doesNotMatch(command, /\$HOME/);
      assert.match((await cli.run("hook", "install", host)).stdout, /already connected/);

      const cwd = cli.project.root;
      const call = { session_id: "s", cwd, hook_event_name: event, tool_name, tool_input: { command: "touch a" } };
      const env = { PATH: "/usr/bin:/bin", HOME: cli.home.root, NODE_OPTIONS: "--require=./missing.js" };
      const denial = () => {
        const ran = spawnSync("bash", ["-c", command], { input: JSON.stringify(call), env, encoding: "utf8" });
        assert.ok(ran.stdout.includes('"deny"') || ran.status === 2, JSON.stringify(ran));
        return ran.stdout + ran.stderr;
      };
      renameSync(place.path("assent.assent-0.1.0"), place.path("assent.assent-0.2.0"));
      assert.match(denial(), /run\(touch \*\)/);
      rmSync(place.path("assent.assent-0.2.0"), { recursive: true });
      assert.match(denial(), /Assent has moved or was removed/);
      rmSync(place.path("store/bin/assent"));
      assert.match(denial(), /Assent did not answer/);
    });
  }

  it("writes a line for Windows that PowerShell runs, and that blocks on failure", () => {
    const launcher = new Folder(cli.home.path(AWKWARD)).path("assent.cmd");
    const { command } = hookEntry("gemini", launcher, "win32", false) as { command: string };
    assert.ok(isAssentCommand(command, "gemini"));
    cli.home.write({ "hook.ps1": `\uFEFF${command}` });
    const run = () => askPowerShell(cli.home.path("hook.ps1"), { a: "é" });
    const blocks = { status: 2, message: /Assent did not answer/ };
    assert.throws(run, blocks);
    writeFileSync(launcher, "#!/bin/sh\nexit 1\n", { mode: 0o755 });
    assert.throws(run, blocks);
    writeFileSync(launcher, "#!/bin/sh\ncat\n");
    assert.deepEqual(run(), { a: "é" });
  });
});
