import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, renameSync, rmSync, statSync, utimesSync } from "node:fs";
import path from "node:path";
import { messageOf, unlessMissing } from "../base/errors";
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

/** Holds a folder for each draft, named as its run is. */
export function draftFolder(folder: string, id: string): string {
  if (!/^\w[\w.-]*$/.test(id)) throw new Error(`There is no draft ${id}.`);
  return path.join(folder, "drafts", id);
}

export function draftsIn(folder: string): string[] {
  return pathsIn(path.join(folder, "drafts"));
}

export function pathsIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).map((name) => path.join(folder, name)) : [];
}

/** Takes over each of these that a dead process left, and removes it once it is recovered. */
export async function recoverAbandoned(
  files: string[],
  failure: string,
  recover: (file: string) => Promise<void>,
): Promise<void> {
  for (const abandoned of files.filter(isAbandoned)) {
    const own = path.join(path.dirname(abandoned), `${process.pid}.${randomUUID()}`);
    // Of several windows, only one can rename it.
    unlessMissing(() => renameSync(abandoned, own));
    if (!existsSync(own)) continue;
    utimesSync(own, new Date(), new Date());
    await recover(own).catch((cause: unknown) => {
      // As old as this, it counts as abandoned, and the next recovery tries again.
      utimesSync(own, 0, 0);
      throw new Error(`${failure} (${own}): ${messageOf(cause)}`, { cause });
    });
    rmSync(own, { recursive: true, force: true, maxRetries: 3 });
  }
}

export function isAbandoned(file: string): boolean {
  const pid = Number.parseInt(path.basename(file));
  const touched = statSync(file, { throwIfNoEntry: false })?.mtimeMs;
  return touched !== undefined && pid > 0 && hasEnded(pid, touched);
}

/** Whether a dead process left an apply half done, or a command unrecorded. */
export function needsRecovery(folder: string): boolean {
  const isApplying = (draft: string): boolean => existsSync(path.join(draft, "applying"));
  return [...applies(folder), ...watches(folder)].some(isAbandoned) || draftsIn(folder).some(isApplying);
}
