import { quoteWord } from "../../policy/words";
import { HOST_TIMEOUT_SECONDS, type HookHost } from "./hosts";

const FAILED =
  "Assent did not answer, so this call is blocked. To mend or remove the hook, run Assent: Connect an Agent.";

export const SHELL_VARIABLE = "CLAUDE_CODE_SHELL";

/** Ends the command where the installer set the variable, so that uninstalling leaves the user's own. */
export const SHELL_MARK = ` # with ${SHELL_VARIABLE}`;

/** What the host's settings hold. Exit code 2 with a reason is the one failure on which both hosts block. */
export function hookEntry(host: HookHost, launcher: string, platform: NodeJS.Platform, setsShell: boolean): object {
  const words = `hook ${host} --timeout ${HOST_TIMEOUT_SECONDS}`;
  const isWindows = platform === "win32";
  const line = isWindows
    ? `try { & ${forPowerShell(launcher)} ${words}; if ($?) { exit 0 } } catch {}; [Console]::Error.WriteLine('${FAILED}'); exit 2`
    : `${forShell(launcher)} ${words} || { echo '${FAILED}' >&2; exit 2; }`;
  const command = line + (setsShell ? SHELL_MARK : "");
  if (host === "gemini") return { name: "assent", type: "command", command, timeout: HOST_TIMEOUT_SECONDS * 1000 };
  const shell = isWindows ? { shell: "powershell" } : {};
  return { type: "command", command, ...shell, timeout: HOST_TIMEOUT_SECONDS, onFailure: "block" };
}

/** Also one that a user wrote by hand, which would otherwise ask a second time. */
export function isAssentCommand(command: unknown, host: HookHost): command is string {
  const start = new RegExp(`(^|[\\s/\\\\'"])assent(\\.cmd)?['")]* hook ${host}(\\s|$)`);
  return typeof command === "string" && start.test(command);
}

// Hosts fill in $NAME before any shell sees the quotes, so a quote must follow each dollar sign.
function forShell(file: string): string {
  return quoteWord(file).replaceAll("$", () => "$''");
}

function forPowerShell(file: string): string {
  return `('${file.replace(/['\u2018-\u201B]/g, "$&$&").replaceAll("$", () => "$' + '")}')`;
}
