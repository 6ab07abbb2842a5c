import path from "node:path";
import { CHANNEL_NAMES, CHAT_NAMES } from "../config/channels";

export const MODEL_KEY =
  /^(ANTHROPIC|OPENAI|OPENAI_COMPATIBLE|AZURE_OPENAI|OPENROUTER|GOOGLE|GOOGLE_GENERATIVE_AI|GEMINI|OLLAMA|ASSENT)_(API_KEY|AUTH_TOKEN)$/i;

/** Ignoring case, as Windows does. */
const REMOVED = [
  // They make bash run, or mean, something other than the command that was judged.
  /^(BASH_ENV|ENV|CDPATH|GLOBIGNORE|SHELLOPTS|BASHOPTS|BASH_COMPAT|POSIXLY_CORRECT|OLDPWD)$/i,
  /^(__)?BASH_FUNC/i,
  // Likewise for programs whose options were judged.
  /^(RIPGREP_CONFIG_PATH|GREP_OPTIONS|BAT_(OPTS|PAGER)|LESS(OPEN|CLOSE)?|(TAR|ZIP|UNZIP|GZIP)(_OPTIONS)?|GIT_(DIR|WORK_TREE|INDEX_FILE|EXTERNAL_DIFF))$/i,
  MODEL_KEY,
  // With these, a command could answer its own request.
  new RegExp(`^((${CHAT_NAMES.join("|")})_(BOT|APP)_TOKEN|APPROVAL_(${CHANNEL_NAMES.join("|")})_\\w+)$`, "i"),
  // The editor sets it for its extension host; it would turn the user's Electron programs into Node.
  /^ELECTRON_RUN_AS_NODE$/i,
];

/** Nobody is there to leave a pager, close an editor or type a password. */
const UNATTENDED = {
  TERM: "dumb",
  NO_COLOR: "1",
  PAGER: "cat",
  GIT_PAGER: "cat",
  GH_PAGER: "cat",
  MANPAGER: "cat",
  AWS_PAGER: "",
  EDITOR: "false",
  VISUAL: "false",
  // Git then keeps the message that it prepared.
  GIT_EDITOR: ":",
  GIT_SEQUENCE_EDITOR: ":",
  GIT_TERMINAL_PROMPT: "0",
  GIT_ASKPASS: "",
  SSH_ASKPASS_REQUIRE: "never",
  GCM_INTERACTIVE: "never",
  GH_PROMPT_DISABLED: "1",
};

export function commandVariables(
  inherited: NodeJS.ProcessEnv,
  folder: string,
  paths: path.PlatformPath = path,
): NodeJS.ProcessEnv {
  const kept = Object.entries(inherited).filter(
    // Old versions of bash take any variable with such a value for a function.
    ([name, value]) => !REMOVED.some((pattern) => pattern.test(name)) && !value?.startsWith("() {"),
  );
  // With `.` on the PATH, a file in the workspace could stand in for `ls`.
  const absolute = (list = ""): string =>
    list
      .split(paths.delimiter)
      .filter((entry) => paths.isAbsolute(entry.replace(/^"/, "")))
      .join(paths.delimiter);
  const safe = kept.map(([name, value]) => [name, /^PATH$/i.test(name) ? absolute(value) : value] as const);
  return { ...Object.fromEntries(safe), ...UNATTENDED, PWD: folder };
}
