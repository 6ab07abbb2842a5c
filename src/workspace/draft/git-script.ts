import { findProgram, shellFor } from "../../processes/shells";
import type { CommandRun } from "../../processes/supervise";

/** Git names its folder to an alias, which would send a script's other work trees there too. */
const THROUGH_GIT = 'alias.assent-script=!unset GIT_DIR GIT_WORK_TREE; "$BASH"';

/** How to start a bash script in a repository. On Windows git has a bash of its own, and that on the PATH may be WSL's. */
export function gitScript(script: string, words: readonly string[]): Pick<CommandRun, "shell" | "program" | "args"> {
  const [shell, args] = [shellFor(process.platform), ["-c", script, ...words]];
  if (process.platform !== "win32") return { shell, program: "bash", args };
  // Given only a name, Windows would look in the draft first.
  const program = findProgram({ paths: shell.paths, programs: ["git.exe"] }, process.env.PATH);
  return { shell, program, args: ["-c", THROUGH_GIT, "assent-script", ...args] };
}
