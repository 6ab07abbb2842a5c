import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import path from "node:path";
import { PROVIDERS } from "../../../src/models/providers";
import { eventually } from "../../support/eventually";
import { assertEnded, pidsIn, SLEEPER } from "./processes";
import { toolbox } from "./toolbox";

const run = (command: string, box = toolbox()) => box.done("execute_command", { command });

describe("execute_command", () => {
  const inherited = { ...process.env };
  afterEach(() => {
    for (const name of Object.keys(process.env)) if (!(name in inherited)) delete process.env[name];
    Object.assign(process.env, inherited);
  });

  it("gives both streams in order, live too, and the exit code", async () => {
    const box = toolbox();
    assert.equal(await run("echo a; echo b >/dev/stderr; echo é; exit 3", box), "a\nb\né\n[Exit code 3]");
    assert.equal(box.live.join(""), "a\nb\né\n");
    assert.equal(await run("true"), "[No output.]\n[Exit code 0]");
    assert.match(await run("echo 'open"), /unexpected EOF[^]*\[Exit code 2\]$/);
  });

  it("runs in the workspace, or in cwd", async () => {
    const box = toolbox();
    assert.equal(await run("pwd", box), `${box.project.root}\n[Exit code 0]`);
    assert.match(await box.done("execute_command", { command: "ls", cwd: "lib" }), /^main\.js\n/);
  });

  it("refuses a missing folder, and a command or timeout past the limit", async () => {
    const { failed } = toolbox();
    assert.match(await failed("execute_command", { command: "ls", cwd: "missing" }), /is not a folder/);
    assert.match(await failed("execute_command", { command: `: ${"é".repeat(64_000)}` }), /too long/);
    assert.match(await failed("execute_command", { command: "ls", timeout: 60_000 }), /3600/);
    assert.match(await run(`: ${"x".repeat(127_998)}`), /Exit code 0/);
  });

  it("finds programs on the user's PATH, and passes their variables on", async () => {
    const box = toolbox({ "bin/greet": '#!/bin/sh\necho "hello $WHOM"\n' });
    chmodSync(box.project.path("bin/greet"), 0o755);
    process.env.PATH = box.project.path("bin") + path.delimiter + process.env.PATH;
    process.env.WHOM = "you";
    assert.equal(await run("greet", box), "hello you\n[Exit code 0]");
  });

  it("has no input and no terminal", async () => {
    assert.equal(await run("cat; read -r line || echo closed; test -t 1"), "closed\n[Exit code 1]");
  });

  it("keeps model keys from the command", async () => {
    const names = Object.values(PROVIDERS).map((provider) => provider.keyVariable);
    assert.ok(names.includes("ANTHROPIC_API_KEY"));
    for (const name of names) process.env[name] = "dummy";
    assert.equal(await run(`echo "<${names.map((name) => `$${name}`).join("")}>"`), "<>\n[Exit code 0]");
  });

  it("reads no start-up file, and inherits no alias, function or option", async () => {
    const box = toolbox();
    const { home } = box.project;
    const startUp = "echo started; shopt -s expand_aliases; alias ls='echo alias'\n";
    home.write({ ".bashrc": startUp, ".bash_profile": startUp, ".profile": startUp });
    Object.assign(process.env, {
      HOME: home.root,
      BASH_ENV: home.path(".bashrc"),
      SHELLOPTS: "xtrace",
      "BASH_FUNC_ls%%": "() { echo function; }",
    });
    assert.equal(await run("ls lib", box), "main.js\nutil.js\n[Exit code 0]");
  });

  it("lets a program use a bare repository of its own, and keeps the user's own git variables", async () => {
    Object.assign(process.env, { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "my.own", GIT_CONFIG_VALUE_0: "kept" });
    assert.equal(await run("git init -q --bare own && cd own && git config core.bare"), "true\n[Exit code 0]");
    assert.equal(await run("git config my.own"), "kept\n[Exit code 0]");
  });

  it("keeps the start and the end of 100 MB of output", async () => {
    const box = toolbox();
    const result = await run("echo first; head -c 100000000 /dev/zero | tr '\\0' x; echo; echo last", box);
    assert.match(result, /^first\nx+\n\[99970012 characters of output cut here\.\]\nx+\nlast\n\[Exit code 0\]$/);
    assert.match(box.live.at(-1)!, /last\n$/);
    assert.ok(box.live.every((text) => text.length < 33_000));
  });

  it("kills a command that times out, and keeps its output", async () => {
    const result = await toolbox().failed("execute_command", { command: SLEEPER, timeout: 0.5 });
    assert.match(result, /Timed out after 0\.5 s/);
    await assertEnded(result, 1);
  });

  it("ends the whole tree on Stop: children, other process groups and those that ignore SIGTERM", async () => {
    const box = toolbox();
    const command = `${SLEEPER} & (trap '' TERM; ${SLEEPER}) & set -m; ${SLEEPER} & wait`;
    const outcome = box.call("execute_command", { command });
    await eventually(() => assert.equal(pidsIn(box.live.join("")).length, 3), 5000);
    box.stop.abort();
    assert.equal((await outcome).status, "cancelled");
    await assertEnded(box.live.join(""), 3);
  });

  it("neither waits for a background job nor leaves it running", async () => {
    await assertEnded(await run("sleep 30 & echo pid $!"), 1);
  });

  if (process.platform === "linux") {
    it("ends on Stop a daemon that has left its parent and session", async () => {
      const box = toolbox();
      const outcome = box.call("execute_command", { command: `setsid -f ${SLEEPER}; sleep 30` });
      await eventually(() => assert.equal(pidsIn(box.live.join("")).length, 1), 5000);
      box.stop.abort();
      await outcome;
      await assertEnded(box.live.join(""), 1);
    });

    it("ends a background job that has its own process group", async () => {
      await assertEnded(await run("set -m; sleep 30 >/dev/null 2>&1 & echo pid $!"), 1);
    });
  }
});
