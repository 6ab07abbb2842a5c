import assert from "node:assert/strict";
import { appendFileSync, readdirSync } from "node:fs";
import { Cli, DONE, runs } from "./cli";

describe("assent log, permissions and import", () => {
  const cli = new Cli();
  const records = async (...args: string[]) =>
    (await cli.run(...args, "--json")).stdout.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
  const logTwoCalls = async () => {
    cli.model.script(runs("ls"), runs("make deploy"), DONE);
    await cli.run("run", "go");
  };

  it("filters the log", async () => {
    assert.match((await cli.run("log")).stdout, /has no logged call/);
    await logTwoCalls();
    const subjects = async (...args: string[]) => (await records("log", ...args)).map(({ subject }) => subject);
    assert.deepEqual(await subjects(), ["ls", "make deploy"]);
    assert.deepEqual(await subjects("--result", "allowed"), ["ls"]);
    assert.deepEqual(await subjects("DEPLOY"), ["make deploy"]);
    assert.deepEqual(await subjects("-n", "1"), ["make deploy"]);
    assert.match((await cli.run("log")).stdout, /unanswered +execute_command +make deploy +no rule allows it/);
    assert.equal((await cli.run("log", "--result", "alowed")).code, 2);
  });

  it("says where nothing was written, and which files were left out", async () => {
    await logTwoCalls();
    const [entry] = await records("log");
    const [store] = readdirSync(cli.home.path(".assent/workspaces"));
    const more = [
      { ...entry, result: "unwritten", feedback: "a.txt has changed." },
      { ...entry, result: "approved", leftOut: [cli.project.path("b.txt")] },
    ];
    const lines = more.map((each) => `${JSON.stringify(each)}\n`).join("");
    appendFileSync(cli.home.path(`.assent/workspaces/${store}/log/000001.jsonl`), lines);
    assert.match(
      (await cli.run("log")).stdout,
      /unwritten .* nothing was written: a.txt has changed.*\n.*approved .* left out: b.txt/,
    );
  });

  it("says how many damaged lines it skipped, whatever the filter", async () => {
    await logTwoCalls();
    assert.equal((await cli.run("log")).stderr, "");
    const [store] = readdirSync(cli.home.path(".assent/workspaces"));
    appendFileSync(cli.home.path(`.assent/workspaces/${store}/log/000001.jsonl`), '{"format":1,"ti\n\r\n\0\0\n');
    for (const args of [[], ["--json"], ["deploy"]]) {
      const { code, stdout, stderr } = await cli.run("log", ...args);
      assert.match(stderr, /^Skipped 2 damaged lines in .*log, so calls may be missing/);
      assert.deepEqual([code, stdout.includes("make deploy")], [0, true]);
    }
  });

  it("names the file in which a rule cannot be saved", async () => {
    cli.project.write({ ".vscode": "not a folder" });
    const { code, stderr } = await cli.run("permissions", "add", "allow", "run(make)", "--yes");
    assert.equal(code, 1);
    assert.match(stderr, /project\/.vscode\/settings.json cannot be written: not a directory/);
  });

  it("replays a rule before it saves it, lists it and revokes it", async () => {
    await logTwoCalls();
    const rule = "run(make deploy)";
    const preview = await cli.run("permissions", "add", "allow", rule);
    assert.match(preview.stdout, /Of 2 logged calls, 1 would be allowed instead of asking/);
    assert.deepEqual([preview.code, await cli.decision("make deploy")], [3, "ask"]);
    await cli.run("permissions", "add", "allow", rule, "--yes");
    assert.equal(await cli.decision("make deploy"), "allow");
    const [{ source, state }] = await records("permissions");
    assert.deepEqual([source, state], [".vscode/settings.json", "active"]);
    await cli.run("permissions", "revoke", rule);
    assert.equal(await cli.decision("make deploy"), "ask");
  });

  it("lists accepted settings, and revokes each by its name", async () => {
    cli.project.write({
      ".assent/config.yaml":
        "mode: accept_edits\napproval: {approve_level: high}\nmcp_servers: {a: {command: a}, b: {command: b}}\n",
    });
    await cli.run("accept", "--all");
    assert.match((await cli.run("permissions")).stdout, /approveLevel +high +.assent.config.yaml +active/);
    assert.equal((await cli.run("permissions", "revoke", "mcp_servers")).code, 2);
    for (const name of ["approve_level", "mode: accept_edits", "a", "a"])
      assert.equal((await cli.run("permissions", "revoke", name)).code, 0, name);
    assert.equal(await cli.decision("touch x"), "ask");
    assert.match(
      (await cli.run("permissions")).stdout,
      /^List.*\nmcpServers +\["b".* active .*(\n.* declined .*){3}\n$/,
    );
  });

  it("revokes all copies of a rule, but no restriction with a grant", async () => {
    cli.configure("allow: [run(make a), run(make b), run(make a)]\ndeny: [run(make a)]");
    assert.equal((await cli.run("permissions", "revoke", "run(make a)")).code, 2);
    assert.equal((await cli.run("permissions", "revoke", "run(make a)", "--list", "allow")).code, 0);
    const left = (await records("permissions")).map(({ list, rule }) => `${list} ${rule}`);
    assert.deepEqual(left, ["allow run(make b)", "deny run(make a)"]);
  });

  it("lints, and exits with 1 on a problem", async () => {
    assert.equal((await cli.run("permissions", "lint")).code, 0);
    cli.configure("allow: [run(make a)]\ndeny: [run(make *)]");
    const { code, stdout } = await cli.run("permissions", "lint");
    assert.equal(code, 1);
    assert.match(stdout, /allow run\(make a\)\n {2}shadowed/);
  });

  it("imports only after --yes", async () => {
    cli.project.write({ ".claude/settings.json": JSON.stringify({ permissions: { allow: ["Bash(make deploy)"] } }) });
    assert.match((await cli.run("import")).stdout, /\+ allow .*make deploy[^]*Add --yes/);
    assert.equal(await cli.decision("make deploy"), "ask");
    await cli.run("import", "claude", "--yes");
    assert.equal(await cli.decision("make deploy"), "allow");
  });
});
