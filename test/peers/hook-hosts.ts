import type { ScriptedCall } from "../support/model-wire";
import type { Peer } from "./peer";

interface Host {
  readonly modeFlag: string;
  /** The mode in which the host itself stops nothing. */
  readonly unchecked: string;
  readonly command: (command: string) => ScriptedCall;
  readonly read: (file: string) => ScriptedCall;
  readonly write: (file: string, content: string) => ScriptedCall;
  readonly edit: (file: string, old: string, fresh: string) => ScriptedCall;
}

/** The hosts whose calls and modes are alike enough to share their tests. */
export const HOSTS = ["claude", "gemini"] as const;

export type HookHost = (typeof HOSTS)[number];

export const HOOK_HOSTS: Record<HookHost, Host> = {
  claude: {
    modeFlag: "--permission-mode",
    unchecked: "bypassPermissions",
    command: (command) => ({ tool: "Bash", input: { command } }),
    read: (file_path) => ({ tool: "Read", input: { file_path } }),
    write: (file_path, content) => ({ tool: "Write", input: { file_path, content } }),
    edit: (file_path, old_string, new_string) => ({ tool: "Edit", input: { file_path, old_string, new_string } }),
  },
  gemini: {
    modeFlag: "--approval-mode",
    unchecked: "yolo",
    command: (command) => ({ tool: "run_shell_command", input: { command } }),
    read: (file_path) => ({ tool: "read_file", input: { file_path } }),
    write: (file_path, content) => ({ tool: "write_file", input: { file_path, content } }),
    edit: (file_path, old_string, new_string) => ({
      tool: "replace",
      input: { file_path, old_string, new_string, instruction: "Change it." },
    }),
  },
};

/** Has the host make these calls without a terminal. Returns what its model was told of the last one. */
export async function headless(peer: Peer, host: HookHost, mode: string, cwd: string, ...calls: ScriptedCall[]) {
  peer.model.script(...calls.map((call) => ({ calls: [call] })), { text: "Done." });
  const { stdout, stderr } = await peer.run([HOOK_HOSTS[host].modeFlag, mode, "-p", "Do the task."], cwd);
  if (!stdout.includes("Done.")) throw new Error(`${host} did not reach the end of its task.\n${stdout}${stderr}`);
  const { messages, contents } = peer.model.requests.at(-1)!.body;
  const turns = (messages ?? contents).map((turn: object) => JSON.stringify(turn));
  return turns
    .slice(turns.findLastIndex((turn: string) => /"(tool_result|functionResponse)"/.test(turn)))
    .join() as string;
}
