import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import { isPreset, labelOf, PRESET_LABELS, type PresetName } from "../../config/agents";
import { itemsOf, type Entry } from "../../config/entries";
import { findProgram, shellFor } from "../../tools/shell/shells";
import { commandVariables, MODEL_KEY } from "../../tools/shell/variables";
import { inputOf, textIn, textOf } from "./reports";

export interface Command {
  readonly command: string;
  readonly cwd?: string;
}

/** How to start an agent, and what is known of its ways. */
interface Ways {
  readonly command: string;
  readonly args?: readonly string[];
  readonly install?: string;
  /** Its mode in which it asks, and the one for plan mode, each by the ids that it may have. */
  readonly asking: readonly string[];
  readonly planning?: readonly string[];
  /** Variables that make it ask, and run commands in this bash. */
  variables?(bash: string | undefined): NodeJS.ProcessEnv;
  readonly sessionMeta?: Record<string, unknown>;
  /** The command, where it is certain that bash runs it, and in which folder. */
  exactCommand?(report: ToolCallUpdate, root: string): Command | undefined;
  /** `delegated`: it has us write its edits in the workspace. `echoed`: it sends them, but writes them itself. */
  readonly writes?: "delegated" | "echoed";
}

export interface Profile extends Ways {
  readonly name: string;
  readonly label: string;
  readonly env: NodeJS.ProcessEnv;
  /** Seconds of silence that end the run. */
  readonly timeout?: number;
}

const CLAUDE_TOOLS = ["Bash", "PowerShell", "Monitor", "Read", "Edit", "Write", "NotebookEdit", "Grep", "WebFetch"];

const PRESETS: Record<PresetName, Ways> = {
  claude: {
    command: "claude-agent-acp",
    install: "@agentclientprotocol/claude-agent-acp",
    asking: ["default"],
    planning: ["plan"],
    // Otherwise a `cd` holds for later commands.
    variables: (bash) => ({ CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: "1", CLAUDE_CODE_SHELL: bash }),
    // Its ask rules win over the allow rules of its settings files.
    sessionMeta: { claudeCode: { options: { settings: { permissions: { ask: CLAUDE_TOOLS } } } } },
    exactCommand(report) {
      const command = textIn(inputOf(report), "command");
      return report.name === "Bash" && command !== undefined ? { command } : undefined;
    },
  },
  gemini: {
    command: "gemini",
    args: ["--acp"],
    install: "@google/gemini-cli",
    asking: ["default"],
    // It sends no input. Its shell tool alone has this kind, with the command as its title and the folder in a note.
    exactCommand(report, root) {
      const [command, note] = [report.title, textOf(report)];
      if (!command) return undefined;
      if (note.startsWith(`[current working directory ${root}]`)) return { command };
      // With a second bracket, the folder's name could end at either.
      const cwd = /^\[in ([^\]~][^\]]*)\][^\]]*$/.exec(note)?.[1];
      return cwd === undefined ? undefined : { command, cwd };
    },
    writes: "delegated",
  },
  opencode: {
    command: "opencode",
    args: ["acp"],
    install: "opencode-ai",
    asking: ["build"],
    variables(bash) {
      // Each tool asks, so a question about the folder would be a second one.
      const permission = { "*": "ask", external_directory: "allow", todowrite: "allow", question: "deny" };
      const agent = { build: { permission }, general: { permission } };
      // The explore subagent allows itself bash, and the plan agent more.
      const unasking = { explore: { disable: true }, plan: { disable: true } };
      return { OPENCODE_CONFIG_CONTENT: JSON.stringify({ shell: bash, permission, agent: { ...agent, ...unasking } }) };
    },
    exactCommand(report) {
      const input = inputOf(report);
      const [command, cwd] = [textIn(input, "command"), textIn(input, "workdir")];
      return command === undefined || cwd?.startsWith("~") ? undefined : { command, cwd };
    },
    writes: "echoed",
  },
};

const UNKNOWN = { asking: ["default", "ask", "read-only"], planning: ["plan"] };

export function profileOf(name: string, entries: readonly Entry[], root: string): Profile {
  const own = itemsOf(entries, "agents").findLast(({ key }) => key === name)?.parsed;
  const preset = isPreset(name) ? PRESETS[name] : undefined;
  const command = own?.command ?? preset?.command;
  if (command === undefined) {
    const known = Object.keys(PRESET_LABELS).join(", ");
    throw new Error(`No agent is named "${name}". Choose ${known}, or give that name a command under agents.`);
  }
  const ways: Omit<Ways, "command"> = preset ?? UNKNOWN;
  const bash = process.platform === "win32" ? undefined : findProgram(shellFor(process.platform), process.env.PATH);
  const keys = Object.entries(process.env).filter(([key]) => MODEL_KEY.test(key) && !/^ASSENT_/i.test(key));
  return {
    ...ways,
    name,
    label: labelOf(name),
    command,
    args: own?.args ?? ways.args,
    asking: own?.mode ? [own.mode] : ways.asking,
    timeout: own?.timeout,
    env: {
      ...commandVariables(process.env, root),
      ...Object.fromEntries(keys),
      ...own?.env,
      ...ways.variables?.(bash),
    },
    // On Windows an agent's shell need not be the one that Assent analyses for.
    ...(bash === undefined && { exactCommand: undefined }),
  };
}
