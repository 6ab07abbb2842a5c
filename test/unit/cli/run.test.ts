import assert from "node:assert/strict";
import { readdirSync, rmSync } from "node:fs";
import { eventually } from "../../support/eventually";
import { Cli, DONE, runs, writes } from "./cli";

describe("assent run, with no terminal", () => {
  const cli = new Cli();

  it("ends with 3 and the rule that would allow the call, and that rule does", async () => {
    cli.model.script(writes("src/a.txt"), DONE);
    const refused = await cli.run("run", "write it");
    assert.deepEqual([refused.code, cli.project.has("src")], [3, false]);
    assert.match(refused.stderr, /Allow it with edit\(src\/\*\*\)\.\nAdd --allow 'RULE'/);
    cli.model.script(writes("src/a.txt"), DONE);
    const { code, stdout } = await cli.run("write it", "--allow", "edit(src/**)");
    assert.deepEqual([code, stdout, cli.project.read("src/a.txt")], [0, "All done.\n", "new\n"]);
  });

  it("ends with 1 where the model fails", async () => {
    cli.model.script({ error: { status: 400, message: "No such model" } });
    const { code, stderr } = await cli.run("run", "go");
    assert.equal(code, 1);
    assert.match(stderr, /No such model/);
  });

  for (const [args, message] of [
    [["run"], /missing required argument/],
    [["run", " "], /The task is empty/],
    [["run", "go", "--allow", "run(("], /--allow: .*cannot be read/],
    [["run", "go", "--mode", "fast"], /--mode: "fast" cannot be read/],
    [["check", "git", "push", "--force"], /Put the whole line in quotes/],
    [["run", "go", "--deny", ""], /--deny needs a value/],
    [["run", "go", "--mode", "pln"], /--mode: .*Did you mean plan/],
    [["run", "go", "--approval", "slak"], /Did you mean slack/],
    [["run", "go", "--approval-timeout", "soon"], /not a number of seconds/],
    [["run", "go", "--config", "none.yaml"], /none.yaml does not exist/],
    [["run", "go", "--model", "vscode/auto"], /only in the editor/],
    [["run", "go", "--model", "anthropic/x"], /Set ANTHROPIC_API_KEY/],
    [["chek", "rm -r build"], /Did you mean check/],
    [["--trust", "check", "rm -r build"], /Options go after the command/],
    [["lgo"], /Did you mean log\?/],
    [["run", "go", "--continue"], /no run to continue/],
    [["chat"], /needs a terminal/],
  ] as const) {
    it(`ends with 2 for ${args.join(" ")}`, async () => {
      const { code, stderr } = await cli.run(...args);
      assert.match(stderr, message);
      assert.deepEqual([code, cli.model.requests.length], [2, 0]);
    });
  }

  it("lists what a dry run would need, and changes nothing", async () => {
    cli.model.script(writes("src/a.txt"), runs("npm test"), writes(".env"), DONE);
    const { code, stdout } = await cli.run("run", "go", "--dry-run");
    assert.deepEqual([code, readdirSync(cli.project.root)], [0, []]);
    assert.match(stdout, /rules:\n {2}edit\(src\/\*\*\)\n {2}@checks\n1 call would ask whatever/);
  });

  it("prints a line of JSON for each event, with nothing that a terminal obeys", async () => {
    const text = "a\x1b[2J\x9b2J\u202e";
    cli.model.script({ ...runs("echo hi"), text }, DONE);
    const { stdout } = await cli.run("run", "go", "--json");
    const events = stdout
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
    assert.match(stdout, /^[ -~\n]+$/);
    assert.equal(events.map((event) => (event.type === "text" ? event.text : "")).join(""), `${text}All done.`);
    assert.deepEqual(events.at(-1), { type: "end", status: "done" });
  });

  it("takes a key from ~/.assent/.env, never the project's, and sends it only where the user chose", async () => {
    const keyOf = async (...flags: string[]) => {
      cli.model.script(DONE);
      const { code } = await cli.run("run", "go", ...flags);
      return code === 0 ? cli.model.requests[0].headers.authorization : code;
    };
    cli.project.write({ ".env": "OPENAI_COMPATIBLE_API_KEY=project" });
    assert.equal(await keyOf(), undefined);
    const keys = { ".assent/.env": "OPENAI_COMPATIBLE_API_KEY=mine\nOPENAI_API_KEY=paid" };
    cli.configure("", keys);
    assert.equal(await keyOf(), "Bearer mine");
    cli.home.write({ ".assent/config.yaml": "" });
    cli.project.write({ ".assent/config.yaml": `base_url: ${cli.model.url}` });
    await cli.run("accept", "--all");
    assert.equal(await keyOf("--model", "openai-compatible/x"), 2);
    assert.equal(await keyOf("--model", "openai/x"), 2);
    assert.equal(await keyOf("--model", "openai/x", "--base-url", cli.model.url), "Bearer paid");
  });

  const SLEEPER = "echo $$ > pid; exec sleep 600";
  const sleeper = () => eventually(() => Number(/^\d+/.exec(cli.project.read("pid"))![0]));
  const hasEnded = (pid: number) => eventually(() => assert.throws(() => process.kill(pid, 0)));

  it("ends with 130 on SIGINT, and leaves no process", async () => {
    cli.model.script(runs(SLEEPER), DONE);
    const running = cli.start(["run", "go", "--trust"]);
    const pid = await sleeper();
    running.child.kill("SIGINT");
    assert.equal(await running.code, 130);
    await hasEnded(pid);
  });

  it("ends background jobs with the run", async () => {
    cli.model.script(runs(SLEEPER, true), DONE);
    assert.equal((await cli.run("run", "go", "--trust")).code, 0);
    await hasEnded(await sleeper());
  });

  it("stops quietly once nobody reads its output", async () => {
    cli.model.script({ text: "Thinking", fault: "stall" });
    const running = cli.start(["run", "go"]);
    running.child.stdout.destroy();
    assert.deepEqual([await running.code, running.stderr], [141, ""]);
  });

  it("reports a policy's misspelt tool in lint and at the start of a run", async () => {
    cli.configure("policies: [{name: P, required_tools: [bash, delete_fil, shred_all]}]");
    cli.model.script(DONE);
    assert.match((await cli.run("permissions", "lint")).stdout, /Did you mean delete_file\?/);
    assert.deepEqual((await cli.run("run", "go")).stderr.match(/lists "\w+"/g), ['lists "shred_all"']);
  });

  it("goes on with the last run under --continue", async () => {
    cli.model.script({ text: "First reply." });
    await cli.run("run", "remember walrus");
    cli.model.script(DONE);
    assert.equal((await cli.run("run", "and now", "--continue")).stdout.trim(), "All done.");
    assert.match(JSON.stringify(cli.model.requests.at(-1)!.body), /remember walrus.*First reply.*and now/);
  });

  it("goes on planning under --continue", async () => {
    cli.model.script(DONE);
    await cli.run("run", "think", "--mode", "plan");
    cli.model.script(writes("planned.txt"), DONE);
    const { stderr } = await cli.run("run", "more", "--continue", "--allow", "edit(**)");
    assert.match(stderr, /goes on in Plan mode/);
    assert.ok(!cli.project.has("planned.txt"));
  });

  it("words a risk that waits for consent", async () => {
    cli.project.write({ ".assent/config.yaml": "risk: { db_select: low }" });
    assert.match((await cli.run("accept")).stdout, /risk: db_select is low/);
  });

  it("undoes the last run only, and only when told to", async () => {
    cli.project.write({ "a.txt": "old\n" });
    for (const content of ["first\n", "second\n"]) {
      cli.model.script(writes("a.txt", content), DONE);
      await cli.run("run", "go", "--mode", "accept-edits");
    }
    assert.deepEqual([(await cli.run("undo")).code, cli.project.read("a.txt")], [3, "second\n"]);
    assert.deepEqual([(await cli.run("undo", "--yes")).code, cli.project.read("a.txt")], [0, "first\n"]);
    const [, id] = /--run (\S+)/.exec((await cli.run("undo", "--yes")).stdout)!;
    cli.project.write({ "a.txt": "mine\n" });
    assert.match((await cli.run("undo", "--run", id)).stderr, /later edits overlap in a.txt/);
    assert.match((await cli.run("undo", "--run", id, "--overwrite")).stdout, /a.txt. Those edits will be overwritten/);
    assert.deepEqual([(await cli.run("undo", "-y", "--run", id)).code, cli.project.read("a.txt")], [1, "mine\n"]);
    await cli.run("undo", "-y", "--run", id, "--overwrite");
    assert.equal(cli.project.read("a.txt"), "old\n");
  });

  it("ends an undo with 1 while a file cannot be restored, and finishes it later", async () => {
    cli.project.write({ "a.txt": "old\n", "b.txt": "old\n" });
    cli.model.script(writes("a.txt"), writes("b.txt"), DONE);
    await cli.run("run", "go", "--mode", "accept-edits");
    rmSync(cli.project.path("b.txt"));
    cli.project.write({ "b.txt/mine": "" });
    const { code, stderr } = await cli.run("undo", "--yes", "--overwrite");
    assert.deepEqual([code, cli.project.read("a.txt")], [1, "old\n"]);
    assert.match(stderr, /b.txt cannot be undone[^]*not wholly undone/);
    rmSync(cli.project.path("b.txt"), { recursive: true });
    assert.deepEqual([(await cli.run("undo", "--yes", "--overwrite")).code, cli.project.read("b.txt")], [0, "old\n"]);
  });

  describe("assent check", () => {
    for (const [flags, command, decision] of [
      ["", "ls", "allow"],
      ["", "touch a", "ask"],
      ["--trust", "make deploy", "allow"],
      ["--no-safe", "make deploy", "allow"],
      ["--dangerously-skip-approval", "make deploy", "allow"],
      ["--approve-level critical", "make deploy", "allow"],
      ["--approve-level high", "make deploy", "ask"],
      ["--approve-all-tools", "cat a", "ask"],
      ["--trust --deny run(make)", "make", "deny"],
      ["--trust --mode plan", "touch a", "deny"],
      ["--mode accept-edits", "touch a", "allow"],
    ]) {
      it(`says ${decision} to ${command} ${flags}`, async () => {
        assert.equal(await cli.decision(command, ...flags.split(" ").filter(Boolean)), decision);
      });
    }

    it("uses the project above the current folder, but never the home folder", async () => {
      cli.home.write({ "notes.txt": "", ".git/HEAD": "" });
      assert.equal(await cli.decision("cat ../notes.txt"), "ask");
      cli.project.write({ ".assent/config.yaml": "deny: [read(src/a)]", "src/a": "", b: "" });
      cli.cwd = cli.project.path("src");
      assert.deepEqual([await cli.decision("cat a"), await cli.decision("cat ../b")], ["deny", "allow"]);
    });

    it("counts a workspace's rule once it is accepted", async () => {
      cli.project.write({ ".assent/config.yaml": "allow: [run(make deploy)]" });
      assert.deepEqual([(await cli.run("accept")).code, await cli.decision("make deploy")], [3, "ask"]);
      assert.equal(await cli.decision("make deploy", "--config", ".assent/config.yaml"), "allow");
      assert.match((await cli.run("accept", "--all")).stdout, /allow: run\(make deploy\)/);
      assert.equal(await cli.decision("make deploy"), "allow");
    });
  });
});
