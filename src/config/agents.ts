import * as z from "zod/mini";
import { texts, word, type ServerOptions } from "./mcp-servers";
import { fields, seconds, text } from "./shapes";

/** The agents that need no entry in `agents`, with their labels. */
export const PRESET_LABELS = { claude: "Claude", codex: "Codex", gemini: "Gemini CLI", opencode: "opencode" } as const;
export type PresetName = keyof typeof PRESET_LABELS;

export function isPreset(name: string): name is PresetName {
  return Object.hasOwn(PRESET_LABELS, name);
}

export function labelOf(agent: string): string {
  return isPreset(agent) ? PRESET_LABELS[agent] : agent;
}

export interface AgentOptions extends Pick<ServerOptions, "command" | "args" | "env"> {
  mode?: string;
  timeout?: number;
  /** What it needs of the host in a draft, besides its program. */
  files?: string[];
}

export const agentSchema = (): z.ZodMiniType<AgentOptions> =>
  fields({
    command: z.optional(text().check(z.minLength(1, "it is empty"))),
    args: z.optional(z.array(word(), "it is not a list")),
    env: z.optional(texts()),
    files: z.optional(z.array(text(), "it is not a list")),
    mode: z.optional(text()),
    timeout: z.optional(seconds().check(z.refine((wait) => wait > 0, "it is 0"))),
  });
