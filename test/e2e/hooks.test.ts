import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import path from "node:path";
import { text } from "node:stream/consumers";
import { windowsOn } from "../../src/bridges/hooks/window-records";
import { stagedBuild } from "../support/builds";
import { eventually } from "../support/eventually";
import { useSession } from "../support/use-session";
import { claudeEvent } from "../unit/bridges/hook-support";

describe("another agent's hook", () => {
  const session = useSession();

  it("shows its edit as a diff, and gets the user's version back", async () => {
    const { editor } = session();
    const { workspace, profile } = editor;
    workspace.write({ "hooked.ini": "tries = 1\n" });
    await eventually(() => assert.equal(windowsOn(profile.assentHome, [workspace.root]).length, 1));
    const input = { file_path: workspace.path("hooked.ini"), old_string: "1", new_string: "5" };
    const cli = path.join(await stagedBuild(), "dist/cli.js");
    const hook = spawn(process.execPath, [cli, "hook", "claude"], { env: profile.env });
    try {
      hook.stdin.end(JSON.stringify(claudeEvent(workspace.root, "Edit", input)));
      const output = text(hook.stdout);
      await editor.notification(/Claude Code.*hooked\.ini/).waitFor();
      await editor.editProposal("5", "tries = 3\n");
      await editor.answer("Approve once");
      const { permissionDecision, updatedInput } = JSON.parse(await output).hookSpecificOutput;
      assert.equal(permissionDecision, "allow");
      assert.deepEqual(updatedInput, {
        ...input,
        old_string: "tries = 1\n",
        new_string: "tries = 3\n",
        replace_all: false,
      });
      assert.equal(workspace.read("hooked.ini"), "tries = 1\n", "Writing is the host's job.");
      await editor.tab("proposed").waitFor({ state: "hidden" });
    } finally {
      hook.kill();
    }
  });
});
