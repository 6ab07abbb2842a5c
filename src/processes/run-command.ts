import type { Ending } from "./ending";
import { spawnOwned } from "./reaper";
import { type CommandRun, supervise } from "./supervise";

/** Runs a command on the host. It ends with this process at the latest. */
export function runCommand(run: CommandRun): Promise<Ending> {
  return supervise(run, spawnOwned);
}
