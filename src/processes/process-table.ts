import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { promisify } from "node:util";
import { orUndefined } from "../base/errors";

const PS_OPTIONS = { timeout: 5000, maxBuffer: 64 * 1024 * 1024 };

/** The ids of a process, its parent, its group and, but for the `ps` of macOS, its session. */
export type ProcessRow = readonly (number | undefined)[];

/**
 * Linux is read directly: that is faster than `ps`, which slim containers also lack. With `first`, processes that are
 * older than that one may be left out. Never throws.
 */
export async function processTable(platform = process.platform, first = 0): Promise<ProcessRow[]> {
  try {
    if (platform === "linux") return idsFrom(first).flatMap(rowOf);
    const columns = ["pid", "ppid", "pgid"].flatMap((column) => ["-o", `${column}=`]);
    return (await ps(...columns)).map((row) => row.trim().split(/\s+/).map(Number));
  } catch {
    return [];
  }
}

/** The processes that were started with one of these texts in their environment. Never throws. */
export async function markedProcesses(marks: readonly string[], platform = process.platform): Promise<number[]> {
  const isMarked = (text: string): boolean => marks.some((mark) => text.includes(mark));
  try {
    if (platform === "linux")
      return linuxIds().flatMap((pid) => (isMarked(procFile(pid, "environ") ?? "") ? Number(pid) : []));
    // On macOS, -E adds the environment to the command.
    return (await ps("-E", "-ww", "-o", "pid=", "-o", "command=")).filter(isMarked).map((row) => parseInt(row, 10));
  } catch {
    return [];
  }
}

async function ps(...options: string[]): Promise<string[]> {
  return (await promisify(execFile)("ps", ["-A", ...options], PS_OPTIONS)).stdout.split("\n");
}

/** Linux gives out ids in order, and starts again from the lowest once they run out. */
function idsFrom(first: number): string[] {
  const last = Number(readFileSync("/proc/loadavg", "latin1").split(" ")[4]);
  return last >= first ? linuxIds().filter((pid) => Number(pid) >= first) : linuxIds();
}

function linuxIds(): string[] {
  return readdirSync("/proc").filter((name) => /^\d/.test(name));
}

/** `undefined` where the process has ended meanwhile, or belongs to another user. */
function procFile(pid: string, name: string): string | undefined {
  return orUndefined(() => readFileSync(`/proc/${pid}/${name}`, "latin1"));
}

function rowOf(pid: string): ProcessRow[] {
  const stat = procFile(pid, "stat");
  // The name, in parentheses, can hold any character. The state follows it.
  const ids = stat?.slice(stat.lastIndexOf(")") + 4).split(" ", 3);
  return ids ? [[pid, ...ids].map(Number)] : [];
}
