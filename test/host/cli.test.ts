import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { promisify } from "node:util";
import { write } from "../support/calls";
import { Folder } from "../support/folder";
import { execute, project, useAgent } from "./assent";

describe("skills and the command, from the editor", () => {
  const agent = useAgent();

  it("runs a skill with its own list", async () => {
    const skill = "---\nauto_approve: [edit(skilled/**)]\n---\nWrite the notes.";
    new Folder(process.env.ASSENT_HOME!).write({ "skills/notes/SKILL.md": skill });
    agent.model.script({ calls: [write("skilled/a.txt", "a\n")] }, { text: "Done." });
    assert.deepEqual(await execute("assent.runSkill", "notes"), { status: "done" });
    assert.equal(project().read("skilled/a.txt"), "a\n");
  });

  it("installs a command that needs no Node, and finds the editor's ripgrep", async () => {
    await execute("assent.installCli");
    project().write({ "skilled/b.txt": "a needle\n" });
    agent.model.script({ calls: [{ tool: "grep", input: { pattern: "needle", path: "skilled" } }] }, { text: "Done." });
    const args = ["search it", "--model", "openai-compatible/scripted", "--base-url", agent.model.url];
    const env = { HOME: homedir(), PATH: "/nowhere" };
    await promisify(execFile)(`${homedir()}/.local/bin/assent`, args, { cwd: project().root, env });
    assert.match(agent.model.toolResults[0], /a needle/);
  });
});
