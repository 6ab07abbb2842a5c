import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, readdirSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { connect } from "node:net";
import path from "node:path";
import { windowsOn } from "../../../src/bridges/hooks/window-records";
import { eventually } from "../../support/eventually";
import { HookCli } from "./hook-cli";
import { claudeEvent } from "./hook-support";

describe("a hook with a window", function () {
  this.timeout(60_000);
  const cli = new HookCli();
  const records = (store = ".assent") => windowsOn(cli.home.path(store), [cli.project.root]);
  const install = (...flags: string[]) =>
    cli.send("claude", claudeEvent(cli.cwd, "Bash", { command: "npm install" }), ...flags);

  it("asks there in the host's name, and keeps a grant for that session alone", async () => {
    const window = await cli.window();
    const reply = cli.bash("npm install");
    const { request, answer } = await window.next();
    assert.deepEqual([request.agent, request.isOutside], ["Claude Code", true]);
    answer({ choice: "always", grants: request.otherOffers[0]!.grants });
    assert.equal((await reply).decision, "allow");
    assert.equal((await cli.bash("npm install")).decision, "allow");
    const other = cli.bash("npm install", { session_id: "s2" });
    (await window.next()).answer({ choice: "reject", feedback: "Use pnpm." });
    assert.match((await other).reason, /rejected.*Use pnpm/);
    assert.deepEqual(
      window.log.map(({ result }) => result),
      ["approved", "allowed", "rejected"],
    );
  });

  it("counts a person's approval where a rule's allow is left to the host", async () => {
    cli.variables.CLAUDE_CODE_SHELL_PREFIX = "wrapper";
    const window = await cli.window();
    const reply = cli.bash("npm install");
    (await window.next()).answer({ choice: "always" });
    assert.equal((await reply).decision, "allow");
    assert.equal((await cli.bash("npm install")).decision, "pass");
  });

  it("follows the window's mode, and the remembered one once it is closed", async () => {
    const window = await cli.window();
    window.assent.config.mode.set("plan");
    await eventually(() => assert.ok(readdirSync(window.assent.storeFolder).includes("choices.json")));
    window.assent.config.mode.set("bypass_permissions");
    assert.match((await cli.bash("npm install")).reason, /bypass mode/);
    await window.close();
    assert.deepEqual(readdirSync(cli.home.path(".assent/windows")), []);
    assert.match((await cli.bash("npm install")).reason, /plan mode only reads/);
  });

  it("sends the reviewer's edits back, and denies a file that changed meanwhile", async () => {
    const window = await cli.window();
    cli.project.write({ "a.ini": "tries = 1\r\nwait = 2\r\n" });
    const input = { file_path: cli.project.path("a.ini"), old_string: "1", new_string: "5" };
    const [whole, edited] = ["tries = 1\nwait = 2\n", "tries = 7\nwait = 2\n"];
    const claude = cli.claude("Edit", input);
    (await window.next()).answer({ choice: "once" }, edited);
    assert.deepEqual((await claude).updatedInput, {
      ...input,
      old_string: whole,
      new_string: edited,
      replace_all: false,
    });
    assert.match((await claude).additionalContext, /\+tries = 7/);
    const gemini = cli.gemini("replace", input);
    (await window.next()).answer({ choice: "once" }, edited);
    assert.deepEqual((await gemini).hookSpecificOutput.tool_input, { ...input, old_string: whole, new_string: edited });

    const inexact = cli.gemini("replace", input);
    (await window.next()).answer({ choice: "once" }, "no final ending");
    assert.match((await inexact).reason, /cannot write the reviewed text exactly[^]*no final ending/);
    const stale = cli.claude("Edit", input);
    const { answer } = await window.next();
    cli.project.write({ "a.ini": "tries = 10\n" });
    answer({ choice: "once" });
    assert.equal((await stale).decision, "deny");
  });

  it("asks in only one of two windows: the one that had the focus last", async () => {
    const windows = [await cli.window(), await cli.window()];
    for (const window of windows) {
      for (const { file } of records()) utimesSync(file, 1, 1);
      window.listener.focus();
      const reply = cli.bash("npm install");
      (await window.next()).answer({ choice: "once" });
      assert.equal((await reply).decision, "allow");
    }
    assert.deepEqual(
      windows.map(({ asked }) => asked.length),
      [1, 1],
    );
  });

  it("finds the window through links, subfolders and further roots, but not across projects", async () => {
    cli.home.write({ "other/a": "", "project/.git/HEAD": "", "project/sub/a": "", "project/vendored/.git/HEAD": "" });
    symlinkSync(cli.project.root, cli.home.path("link"));
    (await cli.window(["other", "link"])).assent.config.mode.set("bypass_permissions");
    const from = async (folder: string) => (await cli.bash("npm install", { cwd: cli.home.path(folder) })).decision;
    assert.deepEqual(
      [await from("project"), await from("link/sub"), await from("project/vendored")],
      ["allow", "allow", "ask"],
    );
  });

  it("passes over a window that crashed, and a record that is empty", async () => {
    const window = await cli.window();
    const { file, ...record } = records()[0]!;
    await window.close();
    cli.home.write({ [path.relative(cli.home.root, file)]: JSON.stringify(record), ".assent/windows/1-a.json": "" });
    assert.equal((await cli.bash("npm install")).decision, "ask");
    assert.deepEqual(records(), []);
  });

  it("denies when the window closes while the request waits", async () => {
    const window = await cli.window();
    const reply = cli.bash("npm install");
    await window.next();
    await window.close();
    assert.equal((await reply).decision, "deny");
    assert.match((await reply).reason, /window closed/);
  });

  it("withdraws the request when the host ends the hook", async () => {
    const window = await cli.window();
    for (const signal of ["SIGKILL", "SIGTERM"] as const) {
      const { child, output } = install();
      const { settled } = await window.next();
      child.kill(signal);
      await once(settled, "abort");
      if (signal === "SIGTERM") assert.equal((await output()).hookSpecificOutput.permissionDecision, "deny");
    }
    await eventually(() =>
      assert.deepEqual(
        window.log.map(({ result }) => result),
        ["unanswered", "unanswered"],
      ),
    );
  });

  it("listens where only this user can reach, also under a long path", async () => {
    const store = "s".repeat(120);
    cli.variables.ASSENT_HOME = cli.home.path(store);
    const window = await cli.window(undefined, store);
    const { address, file } = records(store)[0]!;
    assert.ok(address.length < 104);
    for (const each of [address, file]) assert.equal(statSync(path.dirname(each)).mode & 0o777, 0o700);
    assert.equal((await cli.bash("ls")).decision, "allow");

    const stranger = connect(address).resume();
    stranger.write("wrong secret\n{}\n");
    await once(stranger, "close");
    assert.deepEqual([stranger.bytesRead, window.log.length], [0, 1]);
    chmodSync(path.dirname(file), 0o777);
    assert.match((await cli.bash("ls")).reason, /closed to other users/);
  });
});
