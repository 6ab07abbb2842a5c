import assert from "node:assert/strict";
import { eventually } from "../../support/eventually";
import { Cli, DONE, runs, writes } from "./cli";

const ASKED = "Approve? [y/s/a/i/N]";

describe("the terminal's prompt", () => {
  const cli = new Cli();
  const written = () => ["src/a", "src/b"].filter((file) => cli.project.has(file));
  const twoWrites = () => {
    cli.model.script(writes("src/a"), writes("src/b"), DONE);
    return cli.inTerminal("run", "go");
  };

  it("approves once with y, and rejects with Enter", async () => {
    const terminal = twoWrites();
    await terminal.answers(ASKED, "y");
    await terminal.answers(ASKED, "");
    assert.deepEqual([await terminal.code, written()], [0, ["src/a"]]);
  });

  for (const [key, later] of [
    ["s", "ask"],
    ["a", "allow"],
  ]) {
    it(`asks no more in this run after ${key}, and a later run would ${later}`, async () => {
      const terminal = twoWrites();
      await terminal.answers(ASKED, key);
      assert.deepEqual([await terminal.code, written()], [0, ["src/a", "src/b"]]);
      assert.equal(await cli.decision("touch src/c"), later);
    });
  }

  it("passes on a message, and takes no other words for a yes", async () => {
    const terminal = twoWrites();
    await terminal.answers(ASKED, "yes but in lib");
    await terminal.answers(ASKED, "n use lib");
    await terminal.answers(ASKED, "n");
    assert.deepEqual([await terminal.code, written()], [0, []]);
    assert.match(cli.model.toolResults[0], /They said: use lib/);
  });

  it("is not answered by keys that were typed before it appeared", async () => {
    cli.model.script(runs("until [ -e go ]; do sleep 0.05; done"), writes("src/a"), DONE);
    const terminal = cli.inTerminal("run", "go");
    await terminal.sees("done");
    terminal.type("y\ra");
    await terminal.sees("y\r\na");
    cli.project.write({ go: "" });
    await terminal.answers(ASKED, "");
    assert.deepEqual([await terminal.code, written()], [0, []]);
  });

  for (const colours of [true, false]) {
    it(`shows a diff ${colours ? "in colour" : "plain under NO_COLOR"}, and no escape sequence of a model or file`, async () => {
      const hostile = "\x1b]0;title\x07\x9b2J";
      cli.variables = colours ? {} : { NO_COLOR: "1" };
      cli.project.write({ "src/a": `old\n${hostile}\n` });
      cli.model.script(
        { ...writes("src/a", "new\n"), text: hostile },
        writes(`src/${hostile}`),
        runs("cat src/a"),
        DONE,
      );
      const terminal = cli.inTerminal("run", "go");
      await terminal.answers(ASKED, "");
      await terminal.answers("Approve?", "");
      await terminal.code;
      assert.match(terminal.screen, /│ -old\r\n│ -<U\+001B>\]0;title.*\r\n│ \+new/);
      assert.equal(terminal.stdout.includes("\x1b[32m+new"), colours);
      for (const sequence of ["\x1b]", "\x07", "\x9b"]) assert.ok(!terminal.stdout.includes(sequence));
    });
  }

  it("pages a huge diff, and says how much is left", async () => {
    cli.model.script(writes("src/a", Array.from({ length: 5000 }, (_, n) => `line ${n}\n`).join("")), DONE);
    const terminal = cli.inTerminal("run", "go");
    await terminal.sees("4,988 more lines not shown");
    await terminal.answers(ASKED, "m");
    await terminal.sees("4,975 more lines not shown");
    await terminal.answers(ASKED, "v");
    await terminal.sees("+line 4999");
    await terminal.answers(ASKED, "y");
    assert.deepEqual([await terminal.code, written()], [0, ["src/a"]]);
  });

  it("shows a policy's message, and hides its code until asked", async () => {
    cli.configure("policies: [{name: P, required_tools: [bash], approval_message: Careful, show_code_preview: false}]");
    cli.model.script(runs("echo swordfish > src"), DONE);
    const terminal = cli.inTerminal("run", "go", "--sandbox", "off");
    await terminal.sees("Policy P: Careful");
    assert.doesNotMatch(terminal.screen, /swordfish/);
    await terminal.answers("Approve? [y/N]", "v");
    await terminal.sees("swordfish");
  });

  it("counts down to a policy's approval", async () => {
    cli.configure("policies: [{name: P, required_tools: [write_file], auto_approve_after: 2}]");
    cli.model.script(writes("src/a"), DONE);
    const terminal = cli.inTerminal("run", "go");
    await terminal.sees("approves itself in 1 s");
    assert.deepEqual([await terminal.code, written()], [0, ["src/a"]]);
  });

  it("stops a countdown at the first key", async () => {
    cli.configure("policies: [{name: P, required_tools: [write_file], auto_approve_after: 60}]");
    cli.model.script(writes("src/a"), DONE);
    const terminal = cli.inTerminal("run", "go");
    await terminal.sees("approves itself");
    terminal.type("n not");
    await eventually(() => assert.match(terminal.screen, /(?<!s\) )Approve\? \[y\/N\] n not/));
    terminal.type(" there\r");
    assert.deepEqual([await terminal.code, written()], [0, []]);
  });

  it("rejects after --approval-timeout", async () => {
    cli.model.script(writes("src/a"), DONE);
    const terminal = cli.inTerminal("run", "go", "--approval-timeout", "1");
    await terminal.sees("rejected: by the timeout of 1 s");
    assert.deepEqual([await terminal.code, written()], [0, []]);
  });

  it("ends with 130 on Ctrl-C, and with 3 under --daemon", async () => {
    const terminal = twoWrites();
    await terminal.sees(ASKED);
    terminal.type("y\x03");
    assert.equal(await terminal.code, 130);
    cli.model.script(writes("src/a"));
    assert.deepEqual([await cli.inTerminal("run", "go", "--daemon").code, written()], [3, []]);
  });

  it("chats: a plan, its approval, a stopped turn and a follow-up", async () => {
    const plan = { calls: [{ tool: "present_plan", input: { plan: "# Steps\nWrite a" } }] };
    cli.model.script(plan, writes("src/a"), DONE, { text: "Hm", fault: "stall" }, { text: "Bye." });
    const terminal = cli.inTerminal("chat");
    await terminal.answers("Default > ", "/mode");
    await terminal.sees("The mode is Default. /mode takes ");
    await terminal.answers("Default > ", "/mode plan");
    await terminal.answers("Plan > ", "go");
    await terminal.sees("│ Write a");
    await terminal.answers("[y/a/", "a");
    await terminal.answers("Accept Edits > ", "think");
    await terminal.sees("Hm");
    terminal.type("\x03");
    await terminal.answers("Accept Edits > ", "enough");
    await terminal.sees("Bye.");
    await terminal.sees("Accept Edits > ");
    terminal.type("\x04");
    assert.deepEqual([await terminal.code, written()], [0, ["src/a"]]);
  });

  it("asks whether a run that is past its budget may go on", async () => {
    cli.configure("token_budget: 100");
    cli.model.script(runs("ls"), DONE);
    const terminal = cli.inTerminal("run", "go");
    await terminal.answers("Go on? [y/N]", "");
    assert.deepEqual([await terminal.code, cli.model.requests.length], [1, 1]);
  });

  it("reviews a workspace's settings one by one", async () => {
    cli.project.write({ ".assent/config.yaml": "allow: [run(make one), run(make two)]" });
    const terminal = cli.inTerminal("accept");
    await terminal.answers("Accept?", "y");
    await terminal.sees("make two");
    await terminal.answers("Accept?", "");
    await terminal.code;
    await cli.run("accept", "--all");
    assert.deepEqual([await cli.decision("make one"), await cli.decision("make two")], ["allow", "ask"]);
  });

  it("gives a skill its list once accepted, for that run alone, and not after its text changes", async () => {
    const file = ".assent/skills/notes/SKILL.md";
    const unattended = async (...args: string[]) => {
      cli.model.script(writes("src/a", String(args)), DONE);
      return (await cli.run(...args)).code;
    };
    cli.project.write({ [file]: "---\nauto_approve: [edit(src/**)]\n---\nWrite the notes.\n" });
    assert.equal(await unattended("skill", "run", "notes"), 3);
    cli.model.script(DONE);
    const terminal = cli.inTerminal("skill", "run", "notes");
    await terminal.sees("│ Write the notes.");
    await terminal.answers("Accept?", "y");
    await terminal.code;
    assert.equal(await unattended("skill", "run", "notes", "--daemon"), 0);
    assert.match(JSON.stringify(cli.model.requests[0].body), /Write the notes/);
    assert.equal(await unattended("run", "go"), 3);
    cli.project.write({ [file]: `${cli.project.read(file)}And more.` });
    assert.equal(await unattended("skill", "run", "notes"), 3);
    assert.match((await cli.run("skill", "list")).stdout, /notes +edit\(src\/\*\*\) \(unreviewed\)/);
  });
});
