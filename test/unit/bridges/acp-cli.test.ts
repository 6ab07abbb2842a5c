import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { Cli, DONE } from "../cli/cli";
import { diff, ScriptedAgent } from "./acp-scripted";

describe("assent run --agent", () => {
  const cli = new Cli();
  let agent: ScriptedAgent;

  beforeEach(() => {
    agent = new ScriptedAgent();
    const write = { path: cli.project.path("src/a.txt"), content: "new\n" };
    const steps = [{ ask: diff(write.path, null, write.content), then: [{ write }] }, { say: "Written." }];
    agent.script({ write: steps }, { loads: true });
  });

  it("needs no model, ends with 3 for want of a rule, and keeps its agent when continued", async () => {
    cli.home.write({ ".assent/config.yaml": JSON.stringify({ agents: { mine: agent.entry } }) });
    assert.equal((await cli.run("run", "write", "--agent", "mine")).code, 3);
    const { code, stdout } = await cli.run("run", "write", "--continue", "--allow", "edit(src/**)");
    assert.deepEqual([code, stdout, cli.project.read("src/a.txt")], [0, "Written.\n", "new\n"]);
    assert.deepEqual(agent.heard("session"), ["new", "load s1"]);
  });

  it("leaves what it wrote unasked in a draft, without its sign-in", async function () {
    if (process.platform !== "linux") this.skip();
    agent.script({ write: [{ writeItself: ["b.txt", "new\n"] }] });
    cli.configure(`agents: ${JSON.stringify({ claude: { ...agent.entry, files: [agent.root] } })}`);
    cli.home.write({ ".claude/.credentials.json": JSON.stringify({ claudeAiOauth: { accessToken: "dummy" } }) });
    const { code } = await cli.run("run", "write", "--agent", "claude", "--mode", "draft");
    assert.deepEqual([code, cli.project.has("b.txt")], [0, false]);
    assert.doesNotMatch(readdirSync(cli.home.path(".assent"), { recursive: true }).join(), /credentials/);
    assert.equal((await cli.run("draft", "apply", "--yes")).code, 0);
    assert.equal(cli.project.read("b.txt"), "new\n");
  });

  it("does not start for a dry run, for --model, or at a workspace's word", async () => {
    const settings = JSON.stringify({ agent: "mine", agents: { mine: agent.entry } });
    cli.model.script(DONE, DONE);
    cli.project.write({ ".assent/config.yaml": settings });
    const unaccepted = await cli.run("run", "write");
    assert.equal(unaccepted.stdout, "All done.\n");
    assert.match(unaccepted.stderr, /assent accept/);
    cli.configure(`agent: mine\nagents: ${JSON.stringify({ mine: agent.entry })}`);
    assert.equal(
      (await cli.run("run", "write", "--model", "openai-compatible/scripted", "--base-url", cli.model.url)).stdout,
      "All done.\n",
    );
    assert.match((await cli.run("run", "write", "--dry-run")).stderr, /A dry run needs Assent's own agent/);
    assert.deepEqual(agent.heard("session"), []);
  });
});
