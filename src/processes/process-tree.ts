import { execFile } from "node:child_process";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import { orUndefined } from "../base/errors";
import { markedProcesses, processTable, type ProcessRow } from "./process-table";
import type { Invocation, Shell } from "./shells";

/** Time to remove lock files between SIGTERM and SIGKILL. */
const GRACE_MS = 300;
/** Too short for process ids to come full circle. */
const SHORT_MS = 500;

/** A process that Assent started, and all that descends from it. */
export interface Tree {
  readonly pid: number;
  /** How an entry in their environment starts. It finds those that left both their parent and their session. */
  readonly mark: string;
  /** When it was started, in milliseconds since 1970. */
  readonly since: number;
}

/** What an Assent that has ended leaves to be killed. */
export interface Orphans {
  readonly trees: readonly Tree[];
  readonly mark?: string;
}

/** Never throws. */
export function killTree({ pid, mark }: Tree, shell: Shell): Promise<void> {
  return shell.killer ? runKiller(shell.killer(pid, process.env)) : terminate([pid], [mark]);
}

export async function killOrphans({ trees, mark }: Orphans, { orphanKiller }: Shell): Promise<void> {
  if (orphanKiller) {
    await Promise.all(trees.map(({ pid, since }) => runKiller(orphanKiller(pid, since, process.env))));
    return;
  }
  const [leaders, marks] = [trees.map(({ pid }) => pid), mark ? [mark] : trees.map((tree) => tree.mark)];
  await terminate(leaders, marks);
}

async function runKiller([program, args]: Invocation): Promise<void> {
  // It fails when the tree is already gone.
  await promisify(execFile)(program, args, { windowsHide: true, timeout: 30_000 }).catch(() => undefined);
}

async function terminate(leaders: readonly number[], marks: readonly string[]): Promise<void> {
  const groups = new Set(leaders);
  signalTrees(await processTable(), leaders, "SIGTERM", groups, await markedProcesses(marks));
  await delay(GRACE_MS);
  signalTrees(await processTable(), leaders, "SIGKILL", groups, await markedProcesses(marks));
}

/** Ends what a command that has exited left running. */
export async function killLeftovers({ pid, since }: Tree): Promise<void> {
  const table = await processTable(process.platform, Date.now() - since < SHORT_MS ? pid : 0);
  signalTrees(table, [pid], "SIGKILL");
}

/** A negative id names a process group. */
export function signalProcess(id: number, signal: NodeJS.Signals): void {
  // It may be gone already, or belong to another user.
  orUndefined(() => process.kill(id, signal));
}

/** Adds to `groups` those that descendants started, as `timeout` and test runners do, and signals all of them. */
function signalTrees(
  table: readonly ProcessRow[],
  leaders: readonly number[],
  signal: NodeJS.Signals,
  groups = new Set(leaders),
  marked: readonly number[] = [],
): void {
  const members = new Set(marked);
  for (let known = -1; known < members.size + groups.size;) {
    known = members.size + groups.size;
    for (const [pid = 0, parent = 0, group = 0, session = 0] of table) {
      // The session also finds a job whose parent has exited.
      const isInSession = leaders.includes(session);
      if (group <= 1 || !(isInSession || groups.has(group) || members.has(parent) || members.has(pid))) continue;
      members.add(pid);
      // A program that was already running can be handed a command's variables. Its group is not the command's.
      if (isInSession || members.has(group)) groups.add(group);
    }
  }
  for (const group of groups) signalProcess(-group, signal);
  for (const [pid = 0, , group = 0] of table) if (members.has(pid) && !groups.has(group)) signalProcess(pid, signal);
}
