/** Variables that move settings or credentials, each with their usual place below the home folder. */
export const MOVED_PLACES: Readonly<Record<string, string>> = {
  CLAUDE_CONFIG_DIR: ".claude",
  CODEX_HOME: ".codex",
  COPILOT_HOME: ".copilot",
  CURSOR_CONFIG_DIR: ".cursor",
  OPENCODE_CONFIG: ".config/opencode/opencode.json",
  OPENCODE_CONFIG_DIR: ".config/opencode",
  GH_CONFIG_DIR: ".config/gh",
  XDG_CONFIG_HOME: ".config",
  XDG_DATA_HOME: ".local/share",
};
