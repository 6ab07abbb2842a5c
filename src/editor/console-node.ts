import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import { orUndefined } from "../base/errors";
import { findProgram } from "../processes/shells";

/**
 * On Windows the editor's Node is Code.exe, which gets no console input and so cannot prompt.
 * This finds a Node 20.19 or newer to use in its place, behind any version manager's shim.
 */
export async function consoleNode(searchPath: string | undefined): Promise<string | undefined> {
  const program = orUndefined(() => findProgram({ paths: path, programs: ["node.exe", "node"] }, searchPath));
  if (!program) return undefined;
  const args = ["-p", "process.versions.node + ' ' + process.execPath"];
  const { stdout } = await promisify(execFile)(program, args, { timeout: 10_000, windowsHide: true }).catch(() => ({
    stdout: "",
  }));
  const [, major, minor, file] = /^(\d+)\.(\d+)\.\S+ (.+)/.exec(stdout) ?? [];
  return Number(major) > 20 || (Number(major) === 20 && Number(minor) >= 19) ? file : undefined;
}
