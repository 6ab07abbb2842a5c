export const HOSTS = ["claude", "gemini", "codex", "copilot"] as const;

export type HookHost = (typeof HOSTS)[number];

export const HOST_NAMES: Readonly<Record<HookHost, string>> = {
  claude: "Claude Code",
  gemini: "Gemini CLI",
  codex: "Codex",
  copilot: "Copilot CLI",
};

/** What each host calls the moment before a tool call. */
export const EVENTS: Readonly<Record<HookHost, string>> = {
  claude: "PreToolUse",
  gemini: "BeforeTool",
  codex: "PreToolUse",
  copilot: "preToolUse",
};

/** How long the installed hook has a host wait, so that a request outlasts a night. */
export const HOST_TIMEOUT_SECONDS = 86_400;

/** How long each host waits where its settings say nothing. */
export const DEFAULT_TIMEOUT_SECONDS: Readonly<Record<HookHost, number>> = {
  claude: 600,
  gemini: 60,
  codex: 600,
  copilot: 30,
};

/** For the guests, which run Claude Code's hooks too, and may not read its timeout. */
export const OTHER_TIMEOUT_SECONDS = 30;
