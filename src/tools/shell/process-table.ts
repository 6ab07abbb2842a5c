import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { promisify } from "node:util";

export const HELPER_OPTIONS = { timeout: 5000, maxBuffer: 16 * 1024 * 1024, windowsHide: true };

/** The ids of a process, its parent, its group and, but for the `ps` of macOS, its session. */
type ProcessRow = readonly (number | undefined)[];

/** Linux is read directly: that is faster than `ps`, which slim containers also lack. Never throws. */
export async function processTable(platform = process.platform): Promise<ProcessRow[]> {
  try {
    if (platform === "linux") return readdirSync("/proc").flatMap((name) => (/^\d/.test(name) ? rowOf(name) : []));
    const columns = ["pid", "ppid", "pgid"].flatMap((column) => ["-o", `${column}=`]);
    const { stdout } = await promisify(execFile)("ps", ["-A", ...columns], HELPER_OPTIONS);
    return stdout.split("\n").map((row) => row.trim().split(/\s+/).map(Number));
  } catch {
    return [];
  }
}

function rowOf(pid: string): ProcessRow[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    // The name, in parentheses, can hold any character. The state follows it.
    const [parent, group, session] = stat
      .slice(stat.lastIndexOf(")") + 4)
      .split(" ", 3)
      .map(Number);
    return [[Number(pid), parent, group, session]];
  } catch {
    // It has ended meanwhile.
    return [];
  }
}
