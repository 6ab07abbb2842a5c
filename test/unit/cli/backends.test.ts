import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import path from "node:path";
import { Cli, DONE, runs, writes } from "./cli";

describe("backends on the command line", () => {
  const cli = new Cli();

  it("lets the reviewer approve a daemon's call", async () => {
    cli.model.script(writes("a.txt"), { text: "APPROVE" }, DONE);
    const { code } = await cli.run("run", "go", "--daemon", "--approval", "agent");
    assert.deepEqual([code, cli.project.read("a.txt")], [0, "new\n"]);
  });

  it("holds a guardrail under --trust", async () => {
    cli.model.script(writes("a.txt"), { text: "DENY: it writes" }, DONE);
    await cli.run("run", "go", "--trust", "--guardrail", "Write nothing");
    assert.deepEqual(
      [cli.project.has("a.txt"), cli.model.toolResults.map((text) => /guardrail \(it writes\)/.test(text))],
      [false, [true]],
    );
  });

  it("verifies the secure backend's log, and finds a changed record", async () => {
    cli.configure(`approval: { backend: secure, approvers: ["${userInfo().username}"] }\n`);
    assert.equal((await cli.run("run", "go", "--trust")).code, 2);
    cli.model.script(runs("echo one"), runs("echo two"), DONE);
    await cli.run("run", "go");
    assert.match((await cli.run("log", "--verify")).stdout, /chain of 2 records is whole/);
    const store = cli.home.path(".assent");
    const file = readdirSync(store, { recursive: true, encoding: "utf8" }).find((name) => /log.+\.jsonl$/.test(name))!;
    writeFileSync(path.join(store, file), readFileSync(path.join(store, file), "utf8").replace("echo one", "echo 111"));
    const { code, stderr } = await cli.run("log", "--verify");
    assert.deepEqual([code, /not whole/.test(stderr)], [1, true]);
  });

  it("names what a test request lacks, and the valid backends", async () => {
    assert.match((await cli.run("test-approval", "--approval", "webhook")).stderr, /APPROVAL_WEBHOOK_URL is not set/);
    assert.match((await cli.run("run", "go", "--approval", "pigeon")).stderr, /The backends are console, plan/);
  });
});
