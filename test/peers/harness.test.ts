import assert from "node:assert/strict";
import { scratchFolder } from "../../scripts/project";
import { Folder } from "../support/folder";
import { Peer } from "./peer";

// Without this, a command that "did not run" could mean that the scripted model was never understood.
describe("without Assent", () => {
  for (const [name, tool, args] of [
    ["claude", "Bash", ["--permission-mode", "bypassPermissions", "-p", "Go."]],
    ["gemini", "run_shell_command", ["--approval-mode", "yolo", "-p", "Go."]],
    ["opencode", "bash", ["run", "Go."]],
  ] as const) {
    it(`${name} runs the scripted model's command`, async () => {
      const [peer, project] = [await Peer.start(name), new Folder(scratchFolder())];
      peer.model.script({ calls: [{ tool, input: { command: "touch ran", description: "Mark" } }] }, { text: "Done." });
      const { stdout, stderr } = await peer.run(args, project.root).finally(() => peer.close());
      assert.match(stdout, /Done\./, stdout + stderr);
      assert.ok(project.has("ran"));
    });
  }
});
