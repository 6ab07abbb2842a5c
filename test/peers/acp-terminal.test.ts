import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import path from "node:path";
import { stagedBuild } from "../support/builds";
import { Folder } from "../support/folder";
import { Running } from "../unit/cli/cli";
import { AGENTS, entryFor } from "./acp-agents";
import { Peer } from "./peer";

describe("Claude through ACP in the terminal, with the hook installed too", () => {
  const { run } = AGENTS.claude;
  let peer: Peer;
  let project: Folder;

  async function assent(...args: string[]) {
    const cli = path.join(await stagedBuild(), "dist/cli.js");
    const running = new Running(spawn(process.execPath, [cli, ...args], { env: peer.env, cwd: project.root }));
    const code = await running.code;
    return { code, screen: running.screen };
  }

  beforeEach(async () => {
    peer = await Peer.start("claude-acp");
    project = new Folder(peer.home.path("project"));
    project.write({ "mark.sh": "touch marked\n" });
    peer.home.write({ ".assent/config.yaml": JSON.stringify({ agents: { claude: entryFor(peer) }, sandbox: "off" }) });
    assert.equal((await assent("hook", "install", "claude", "--yes")).code, 0);
  });
  afterEach(() => peer.close());

  it("runs what a flag allows, and logs it once", async () => {
    peer.model.script({ calls: [run("sh mark.sh")] }, { text: "Done." });
    assert.equal((await assent("run", "Mark it.", "--agent", "claude", "--allow", "run(sh mark.sh)")).code, 0);
    assert.ok(project.has("marked"));
    assert.equal((await assent("log", "--json")).screen.trim().split("\n").length, 1);
  });

  it("denies a subagent's command", async () => {
    const input = {
      description: "Mark",
      prompt: "Mark it.",
      subagent_type: "general-purpose",
      run_in_background: false,
    };
    const turns = [{ calls: [{ tool: "Agent", input }] }, { calls: [run("touch marked")] }];
    peer.model.script(...turns, { text: "Refused." }, { text: "Done." });
    await assent("run", "Mark it.", "--agent", "claude", "--mode", "bypass", "--deny", "run(touch *)");
    assert.ok(!project.has("marked"));
    assert.match((await assent("log", "--result", "denied")).screen, /touch marked/);
  });
});
