import { existsSync, readdirSync, statSync } from "node:fs";
import { uptime } from "node:os";
import path from "node:path";
import { hasCode } from "../policy/errors";

/** Holds a file named `PID.ID` for each apply that is under way. */
export function applyingFolder(folder: string): string {
  return path.join(folder, "applying");
}

export function applies(folder: string): string[] {
  const applying = applyingFolder(folder);
  return existsSync(applying) ? readdirSync(applying).map((name) => path.join(applying, name)) : [];
}

export function isAbandoned(file: string): boolean {
  const pid = Number.parseInt(path.basename(file));
  const touched = statSync(file, { throwIfNoEntry: false })?.mtimeMs;
  return touched !== undefined && pid > 0 && hasEnded(pid, touched);
}

/** Whether the process is gone that had this id at the time `touched`. */
export function hasEnded(pid: number, touched: number): boolean {
  // Process ids are used again, after a restart above all.
  if (touched < Date.now() - 1000 * (pid === process.pid ? process.uptime() : uptime())) return true;
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return hasCode(error, "ESRCH");
  }
}

/** Whether a dead process left an apply half done. */
export function needsRecovery(folder: string): boolean {
  return applies(folder).some(isAbandoned);
}
