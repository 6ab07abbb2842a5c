import type { Ending } from "../processes/ending";
import type { CommandRun } from "../processes/supervise";

/** A line of JSON from Assent to the sandbox's supervisor. */
export type Order =
  | { readonly id: number; readonly start: Pick<CommandRun, "program" | "args" | "input" | "folder" | "variables"> }
  | { readonly id: number; readonly stop: true }
  /** The ports that are to lead to the host's. */
  | { readonly forward: readonly number[] }
  /** The port of a server inside, for which a connection of the host waits. */
  | { readonly id: number; readonly dial: number };

/** A line in return. What runs in the sandbox could forge one, so it proves nothing. The id 0 says that it is ready. */
export interface Notice {
  readonly id: number;
  readonly output?: string;
  readonly ending?: Ending;
  readonly error?: string;
}
