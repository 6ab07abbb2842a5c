import { execFile } from "node:child_process";
import { mkdirSync } from "node:fs";
import { promisify } from "node:util";
import { textOf } from "../../base/files";
import { findHostProgram } from "../host-program";
import { type Launch, NODE_VARIABLES } from "../launch";
import { type FileAccess, runtimeSettings } from "./settings";
import { WRAP_SCRIPT } from "./wrap.macro";

const TIMEOUT_MS = 30_000;

/**
 * Gives what starts a program in a sandbox of sandbox-runtime's. `scratch` is a private folder that stays empty, since
 * the library guards some names below its current folder. `roots` are folders whose programs are not to be trusted.
 */
export async function portableLauncher(
  files: FileAccess,
  proxyPort: number,
  scratch: string,
  roots: readonly string[],
): Promise<(command: readonly string[]) => Launch> {
  const settings = {
    ...runtimeSettings(files, proxyPort, process.platform),
    bwrapPath: findHostProgram("bwrap", roots),
  };
  mkdirSync(scratch, { recursive: true, mode: 0o700 });
  // The library opens some folders of the home to every sandbox, and fails for a user who has none.
  const options = { cwd: scratch, env: { ...NODE_VARIABLES, HOME: scratch }, timeout: TIMEOUT_MS };
  const wrapping = promisify(execFile)(process.execPath, ["-", JSON.stringify(settings)], options);
  wrapping.child.stdin!.on("error", () => undefined).end(WRAP_SCRIPT);
  const { stdout } = await wrapping.catch(({ stderr }: { stderr?: string }) => {
    throw new Error(stderr?.trim().slice(-500) || "sandbox-runtime did not answer");
  });
  return (command) => ({
    program: "/bin/sh",
    args: ["-c", `exec ${stdout} "$@"`, "sh", ...command],
    // Only Linux has this file, and a first process whose end is that of all others.
    firstProcess: (pid) => Number.parseInt(textOf(`/proc/${pid}/task/${pid}/children`) ?? "") || undefined,
  });
}
