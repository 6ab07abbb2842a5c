import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import path from "node:path";
import { scratchFolder } from "../../../scripts/project";
import { announceTurn } from "../../../src/bridges/hooks/acp-turns";
import { stagedBuild } from "../../support/builds";
import { Folder } from "../../support/folder";
import { claudeEvent, geminiEvent } from "../bridges/hook-support";

describe("the hook, in a session that runs through ACP", () => {
  let home: Folder;
  let store: string;

  async function reply(tool: string, host = "claude") {
    const eventOf = host === "claude" ? claudeEvent : geminiEvent;
    const event = eventOf(home.path("project"), tool, { command: "touch made", pattern: "*" });
    const args = [path.join(await stagedBuild(), "dist/cli.js"), "hook", host];
    const env = { ...process.env, HOME: home.root, ASSENT_HOME: store };
    return spawnSync(process.execPath, args, { env, input: JSON.stringify(event), encoding: "utf8" }).stdout;
  }

  beforeEach(() => {
    home = new Folder(scratchFolder());
    home.write({ "project/a.txt": "", ".assent/config.yaml": "deny: [run(touch *), glob]\n" });
    store = home.path(".assent");
  });

  it("leaves alone only the calls that ask there, and only during the turn", async () => {
    const retract = announceTurn(store, "claude", "s1");
    assert.equal(await reply("Bash"), "{}\n");
    assert.match(await reply("Glob"), /"deny"/);
    retract();
    assert.match(await reply("Bash"), /"deny"/);
  });

  it("decides every call that Gemini CLI brings to it", async () => {
    announceTurn(store, "gemini", "s1");
    assert.match(await reply("run_shell_command", "gemini"), /"deny"/);
  });

  it("decides for another session, and after a crash", async () => {
    announceTurn(store, "claude", "s2");
    assert.match(await reply("Bash"), /"deny"/);
    announceTurn(store, "claude", "s1");
    const gone = String(spawnSync(process.execPath, ["-e", "0"]).pid);
    for (const name of readdirSync(path.join(store, "agents/turns")))
      home.write({ [`.assent/agents/turns/${name}`]: gone });
    assert.match(await reply("Bash"), /"deny"/);
  });
});
