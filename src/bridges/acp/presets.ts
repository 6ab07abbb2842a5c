import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import { isSamePath } from "../../base/files";
import { type AgentOptions, isPreset, labelOf, PRESET_LABELS, type PresetName } from "../../config/agents";
import { itemsOf, type ConfigEntry } from "../../config/entries";
import type { ProgramLaunch } from "../../processes/program";
import { findProgram, shellFor } from "../../processes/shells";
import { CLAUDE_TOOLS } from "../hooks/acp-turns";
import { geminiPolicyArguments } from "./gemini-policy";
import { type Copied, type Needs, needsOf } from "./needs";
import { askingConfig, opencodeConfig } from "./opencode-config";
import { inputOf, textIn, textOf } from "./reports";
import type { Site } from "./site";

export interface Command {
  readonly command: string;
  readonly cwd?: string;
}

type Additions = Partial<Pick<ProgramLaunch, "args" | "env">>;

interface Means {
  /** The shell that it should run commands in. */
  readonly bash: string | undefined;
  readonly site: Site;
  readonly signal: AbortSignal;
}

/** How to start an agent, and what is known of its ways. */
interface Ways {
  readonly command: string;
  readonly args?: readonly string[];
  readonly install?: string;
  /** Its mode in which it asks, and the one for plan mode, each by the ids that it may have. */
  readonly asking: readonly string[];
  readonly planning?: readonly string[];
  /** In place of `asking`, where its process runs in a draft's sandbox. */
  readonly modeInDraft?: string;
  /** It serves itself on a port of its own. */
  readonly listens?: boolean;
  /** Further arguments and variables that make it ask. */
  toAsk?(launch: ProgramLaunch, means: Means): Additions | Promise<Additions>;
  readonly sessionMeta?: Record<string, unknown>;
  /** The command, where it is certain that bash runs it, and in which folder. */
  exactCommand?(report: ToolCallUpdate, root: string): Command | undefined;
  /** A request may overtake the update that has the call's whole input, and a call's first title is its tool's name. */
  readonly reportsLate?: boolean;
  /** It cannot tell "no such file" from any other error, and so could create no file. */
  readonly readsMissingAsEmpty?: boolean;
  /** `delegated`: it has us write its edits in the workspace. `echoed`: it sends them, but writes them itself. */
  readonly writes?: "delegated" | "echoed";
}

export interface Profile extends Ways {
  readonly name: string;
  readonly label: string;
  readonly args: readonly string[];
  /** The user's, under `agents`. */
  readonly entry: AgentOptions | undefined;
  launch(site: Site, folder: string, signal: AbortSignal): Promise<ProgramLaunch>;
  /** In the sandbox, by its files as they are now. */
  needs(home: string, copy?: Copied): Needs;
  /** Seconds of silence that end the run. */
  readonly timeout?: number;
}

const PRESETS: Record<PresetName, Ways> = {
  claude: {
    command: "claude-agent-acp",
    install: "@agentclientprotocol/claude-agent-acp",
    asking: ["default"],
    planning: ["plan"],
    toAsk: ({ env, folder }, { bash, site }) => ({
      env: {
        // Otherwise a `cd` holds for later commands.
        CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: "1",
        CLAUDE_CODE_SHELL: bash,
        // On macOS it would use /tmp, which the portable sandbox closes.
        ...(site.cwd !== folder && { CLAUDE_CODE_TMPDIR: env.TMPDIR }),
      },
    }),
    // Its ask rules win over the allow rules of its settings files.
    sessionMeta: { claudeCode: { options: { settings: { permissions: { ask: CLAUDE_TOOLS } } } } },
    exactCommand(report) {
      const command = textIn(inputOf(report), "command");
      return report.name === "Bash" && command !== undefined ? { command } : undefined;
    },
  },
  // It runs commands in the user's login shell, so none is exact.
  codex: {
    command: "codex-acp",
    install: "@agentclientprotocol/codex-acp",
    asking: ["read-only"],
    // In every other mode it runs commands in a sandbox of its own, which cannot start within Assent's.
    modeInDraft: "agent-full-access",
    toAsk: () => ({ env: { INITIAL_AGENT_MODE: "read-only" } }),
  },
  gemini: {
    command: "gemini",
    args: ["--acp"],
    install: "@google/gemini-cli",
    asking: ["default"],
    toAsk: (launch, { site }) => ({ args: geminiPolicyArguments(launch, site.folder) }),
    // It sends no input. Its shell tool alone has this kind, with the command as its title and the folder in a note.
    exactCommand(report, root) {
      const [command, note] = [report.title, textOf(report)];
      if (!command) return undefined;
      const here = /^\[current working directory (.*)/s.exec(note)?.[1]?.slice(0, root.length + 1);
      if (here !== undefined && isSamePath(here, `${root}]`)) return { command };
      // With a second bracket, the folder's name could end at either.
      const cwd = /^\[in ([^\]~][^\]]*)\][^\]]*$/.exec(note)?.[1];
      return cwd === undefined ? undefined : { command, cwd };
    },
    readsMissingAsEmpty: true,
    writes: "delegated",
  },
  opencode: {
    command: "opencode",
    args: ["acp"],
    install: "opencode-ai",
    asking: ["build"],
    listens: true,
    toAsk: async (launch, { bash, site, signal }) => ({
      env: { OPENCODE_CONFIG_CONTENT: askingConfig(await opencodeConfig(launch, site, signal), bash) },
    }),
    exactCommand(report) {
      const input = inputOf(report);
      const [command, cwd] = [textIn(input, "command"), textIn(input, "workdir")];
      return command === undefined || cwd?.startsWith("~") ? undefined : { command, cwd };
    },
    reportsLate: true,
    writes: "echoed",
  },
};

const UNKNOWN = { asking: ["default", "ask", "read-only"], planning: ["plan"] };

export function profileOf(name: string, entries: readonly ConfigEntry[], isInDraft = false): Profile {
  const own = itemsOf(entries, "agents").findLast(({ key }) => key === name)?.parsed;
  const preset = isPreset(name) ? PRESETS[name] : undefined;
  const command = own?.command ?? preset?.command;
  if (command === undefined) {
    const known = Object.keys(PRESET_LABELS).join(", ");
    throw new Error(`No agent is named "${name}". Choose ${known}, or give that name a command under agents.`);
  }
  const ways: Omit<Ways, "command"> = preset ?? UNKNOWN;
  const mode = own?.mode || (isInDraft && ways.modeInDraft);
  const bash = process.platform === "win32" ? undefined : findProgram(shellFor(process.platform), process.env.PATH);
  const args = own?.args ?? ways.args ?? [];
  return {
    ...ways,
    name,
    label: labelOf(name),
    command,
    asking: mode ? [mode] : ways.asking,
    timeout: own?.timeout,
    args,
    entry: own,
    needs: (home, copy) => needsOf(isPreset(name) ? name : undefined, own?.env ?? {}, home, copy),
    async launch(site, folder, signal) {
      const env = { ...site.variables, ...own?.env };
      const plain = { command, args, env, folder };
      const more = await ways.toAsk?.(plain, { bash, site, signal });
      return { ...plain, args: [...args, ...(more?.args ?? [])], env: { ...env, ...more?.env } };
    },
    // On Windows an agent's shell need not be the one that Assent analyses for.
    ...(bash === undefined && { exactCommand: undefined }),
  };
}
