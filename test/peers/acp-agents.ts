import type { PresetName } from "../../src/config/agents";
import type { ScriptedCall } from "../support/model-wire";
import type { Peer, PeerName } from "./peer";

interface Agent {
  peer: PeerName;
  args?: string[];
  run(command: string): ScriptedCall;
  read?(file: string): ScriptedCall;
  /** Calls that turn "old" into "new" in this file. */
  edit(file: string): ScriptedCall[];
}

export const AGENTS: Record<PresetName, Agent> = {
  claude: {
    peer: "claude-acp",
    read: (file_path) => ({ tool: "Read", input: { file_path } }),
    run: (command) => ({ tool: "Bash", input: { command } }),
    edit: (file_path) => [
      { tool: "Read", input: { file_path } },
      { tool: "Edit", input: { file_path, old_string: "old", new_string: "new" } },
    ],
  },
  codex: {
    peer: "codex-acp",
    run: (cmd) => ({
      tool: "exec_command",
      input: { cmd, sandbox_permissions: "require_escalated", justification: "Test" },
    }),
    edit(file) {
      const patch = `*** Begin Patch\n*** Update File: ${file}\n@@\n-old\n+new\n*** End Patch`;
      return [{ tool: "exec_command", input: { cmd: `apply_patch <<'END'\n${patch}\nEND` } }];
    },
  },
  gemini: {
    peer: "gemini",
    args: ["--acp"],
    read: (file_path) => ({ tool: "read_file", input: { file_path } }),
    run: (command) => ({ tool: "run_shell_command", input: { command } }),
    edit: (file_path) => [
      { tool: "replace", input: { file_path, old_string: "old", new_string: "new", instruction: "Renew" } },
    ],
  },
  opencode: {
    peer: "opencode",
    args: ["acp"],
    read: (filePath) => ({ tool: "read", input: { filePath } }),
    run: (command) => ({ tool: "bash", input: { command, description: "Test" } }),
    edit: (filePath) => [{ tool: "edit", input: { filePath, oldString: "old", newString: "new" } }],
  },
};

const SET_BY_PRESETS = [
  "CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR",
  "CLAUDE_CODE_SHELL",
  "INITIAL_AGENT_MODE",
  "OPENCODE_CONFIG_CONTENT",
];

/** Starts the peer with its own environment, and nothing of the editor's but what a preset adds. */
export function entryFor(peer: Peer, args: string[] = []) {
  const kept = SET_BY_PRESETS.map((name) => `\${${name}:+"${name}=$${name}"}`).join(" ");
  const variables = Object.entries(peer.env).map(([name, value]) => `${name}=${value}`);
  return { command: "sh", args: ["-c", `exec env -i ${kept} "$@"`, "sh", ...variables, ...peer.command, ...args] };
}
