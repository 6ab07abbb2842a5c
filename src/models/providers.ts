export interface Provider {
  readonly label: string;
  /** The environment variable that may hold its key. */
  readonly keyVariable: string;
  readonly needsKey: boolean;
  readonly defaultUrl?: string;
  /** Suggestions. Any other name works too. */
  readonly models: readonly string[];
}

export const PROVIDERS = {
  anthropic: {
    label: "Anthropic",
    keyVariable: "ANTHROPIC_API_KEY",
    needsKey: true,
    defaultUrl: "https://api.anthropic.com/v1",
    models: ["claude-sonnet-5-5", "claude-opus-5-5", "claude-haiku-5-5"],
  },
  openai: {
    label: "OpenAI",
    keyVariable: "OPENAI_API_KEY",
    needsKey: true,
    defaultUrl: "https://api.openai.com/v1",
    models: ["gpt-6.1-sol", "gpt-6-astra", "gpt-6-luna"],
  },
  google: {
    label: "Google",
    keyVariable: "GEMINI_API_KEY",
    needsKey: true,
    defaultUrl: "https://generativelanguage.googleapis.com/v1beta",
    models: ["gemini-pro-latest", "gemini-flash-latest"],
  },
  ollama: {
    label: "Ollama",
    keyVariable: "OLLAMA_API_KEY",
    needsKey: false,
    defaultUrl: "http://localhost:11434/v1",
    models: ["qwen3-coder", "gpt-oss"],
  },
  "openai-compatible": {
    label: "OpenAI-compatible server",
    keyVariable: "OPENAI_COMPATIBLE_API_KEY",
    needsKey: false,
    models: [],
  },
} satisfies Record<string, Provider>;

export type ProviderName = keyof typeof PROVIDERS;

export const PROVIDER_NAMES = Object.keys(PROVIDERS) as ProviderName[];

/** Names a model that the editor provides. */
export const EDITOR_PREFIX = "vscode/";
