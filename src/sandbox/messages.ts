import type { Ending } from "../processes/ending";
import type { ProgramLaunch } from "../processes/program";
import type { CommandRun } from "../processes/supervise";
import type { Inside } from "./inside";

/** The argument that the supervisor starts with. */
export interface Setup extends Inside {
  /** Further ports of its loopback that lead to the proxy. */
  readonly registryPorts: readonly number[];
}

/** A line of JSON from Assent to the sandbox's supervisor. */
export type Order =
  | { readonly id: number; readonly start: Pick<CommandRun, "program" | "args" | "input" | "folder" | "variables"> }
  /** A program that is spoken to, and more of its input. */
  | { readonly id: number; readonly open: ProgramLaunch }
  | { readonly id: number; readonly input: string }
  | { readonly id: number; readonly stop: true }
  /** The ports that are to lead to the host's. */
  | { readonly forward: readonly number[] }
  /** The port of a server inside, for which a connection of the host waits. */
  | { readonly id: number; readonly dial: number };

/** A line in return. What runs in the sandbox could forge one, so it proves nothing. The id 0 says that it is ready. */
export interface Notice {
  readonly id: number;
  readonly output?: string;
  /** The standard error of a program that is spoken to. */
  readonly log?: string;
  readonly ending?: Ending;
  readonly error?: string;
}
