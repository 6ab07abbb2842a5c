import { quoteForPowerShell, quoteWord } from "../../policy/words";
import { HOST_TIMEOUT_SECONDS, type HookHost } from "./hosts";

const FAILED = "Blocked, as Assent did not answer. To mend the hook, run Assent: Connect an Agent.";

export const SHELL_VARIABLE = "CLAUDE_CODE_SHELL";

/** Ends the command where the installer set the variable, so that uninstalling leaves the user's own. */
export const SHELL_MARK = ` # with ${SHELL_VARIABLE}`;

/** What the host's settings hold. */
export function hookEntry(host: HookHost, launcher: string, platform: NodeJS.Platform, setsShell: boolean): object {
  const isWindows = platform === "win32";
  const command = commandLine(host, launcher, isWindows) + (setsShell ? SHELL_MARK : "");
  if (host === "gemini") return { name: "assent", type: "command", command, timeout: HOST_TIMEOUT_SECONDS * 1000 };
  if (host === "copilot")
    return { type: "command", [isWindows ? "powershell" : "bash"]: command, timeoutSec: HOST_TIMEOUT_SECONDS };
  const shell = isWindows && host === "claude" ? { shell: "powershell" } : {};
  return { type: "command", command, ...shell, timeout: HOST_TIMEOUT_SECONDS, onFailure: "block" };
}

/**
 * Each host blocks on exit code 2 with a reason. The hook replaces the shell, as it looks at its parent to know the host.
 * Gemini CLI, which starts it in bash, goes ahead after a crash, so there a denial stands in for a missing reply.
 * Codex goes ahead too, so its shell stays, to turn any failure into exit code 2.
 */
function commandLine(host: HookHost, launcher: string, isWindows: boolean): string {
  const file = isWindows ? forPowerShell(launcher) : forShell(launcher);
  const start = `${file} hook ${host} --timeout ${HOST_TIMEOUT_SECONDS}`;
  if (isWindows)
    return `try { & ${start}; if ($?) { exit 0 } } catch {}; [Console]::Error.WriteLine('${FAILED}'); exit 2`;
  if (host === "codex") return `${start} && exit 0; echo '${FAILED}' >&2; exit 2`;
  if (host !== "gemini") return `[ -x ${file} ] && exec ${start}; echo '${FAILED}' >&2; exit 2`;
  return `exec ${start} > >(grep -a . || echo '${JSON.stringify({ decision: "deny", reason: FAILED })}')`;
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
  return `(${quoteForPowerShell(file).replaceAll("$", () => "$' + '")})`;
}
