import { uptime } from "node:os";
import { hasCode } from "./errors";

/** Whether the process is gone that had this id at the time `touched`. */
export function hasEnded(pid: number, touched = Date.now()): boolean {
  // Process ids are used again, after a restart above all. A process's uptime would leave out the machine's sleep.
  if (touched < (pid === process.pid ? performance.timeOrigin : Date.now() - 1000 * uptime())) return true;
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return hasCode(error, "ESRCH");
  }
}
