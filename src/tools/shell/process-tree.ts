import { execFile } from "node:child_process";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import { HELPER_OPTIONS, processTable } from "./process-table";
import type { Shell } from "./shells";

/** Time to remove lock files between SIGTERM and SIGKILL. */
const GRACE_MS = 300;

/** Ends a shell and all that descends from it. Never throws. */
export async function killTree(pid: number, shell: Shell): Promise<void> {
  if (shell.killer) {
    // It fails when the tree is already gone.
    await promisify(execFile)(...shell.killer(pid, process.env), HELPER_OPTIONS).catch(() => undefined);
    return;
  }
  const groups = new Set([pid]);
  await signalTree(pid, "SIGTERM", groups);
  await delay(GRACE_MS);
  await signalTree(pid, "SIGKILL", groups);
}

const living = new Set<number>();
const killLiving = (): void => living.forEach((group) => signalGroup(group, "SIGKILL"));

/** Kills a process group if this process exits first. Returns what calls that off. */
export function killAtExit(group: number): () => void {
  if (living.size === 0) process.once("exit", killLiving);
  living.add(group);
  return () => {
    living.delete(group);
    if (living.size === 0) process.off("exit", killLiving);
  };
}

function signalGroup(group: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-group, signal);
  } catch {
    // It is gone already, or belongs to another user.
  }
}

/** Adds to `groups` those that descendants started, as `timeout` and test runners do, and signals all of them. */
export async function signalTree(leader: number, signal: NodeJS.Signals, groups = new Set([leader])): Promise<void> {
  const table = await processTable();
  const members = new Set<number>();
  for (let known = -1; known < members.size;) {
    known = members.size;
    for (const [pid = 0, parent = 0, group = 0, session] of table) {
      // The session also finds a job whose parent has exited.
      if (group <= 1 || !(groups.has(group) || members.has(parent) || session === leader)) continue;
      members.add(pid);
      groups.add(group);
    }
  }
  for (const group of groups) signalGroup(group, signal);
}
