import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, renameSync, statSync, utimesSync } from "node:fs";
import path from "node:path";
import { hasCode } from "../base/errors";
import { hasEnded } from "../base/processes";

/** Holds a file named `PID.ID` for each apply that is under way. */
export function applyingFolder(folder: string): string {
  return path.join(folder, "applying");
}

export function applies(folder: string): string[] {
  return pathsIn(applyingFolder(folder));
}

/** Holds a folder named `PID.ID` for each command that is being watched. */
export function watchesFolder(folder: string): string {
  return path.join(folder, "watching");
}

export function watches(folder: string): string[] {
  return pathsIn(watchesFolder(folder));
}

export function pathsIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).map((name) => path.join(folder, name)) : [];
}

/** Takes over what a dead process left. Of several windows, only one can rename it. */
export function claimAbandoned(abandoned: string): string | undefined {
  const own = path.join(path.dirname(abandoned), `${process.pid}.${randomUUID()}`);
  try {
    renameSync(abandoned, own);
  } catch (error) {
    if (hasCode(error, "ENOENT")) return undefined;
    throw error;
  }
  utimesSync(own, new Date(), new Date());
  return own;
}

export function isAbandoned(file: string): boolean {
  const pid = Number.parseInt(path.basename(file));
  const touched = statSync(file, { throwIfNoEntry: false })?.mtimeMs;
  return touched !== undefined && pid > 0 && hasEnded(pid, touched);
}

/** Whether a dead process left an apply half done, or a command unrecorded. */
export function needsRecovery(folder: string): boolean {
  return [...applies(folder), ...watches(folder)].some(isAbandoned);
}
