import type { Gate } from "../../gate/gate";
import type { Outcome } from "../../gate/outcome";
import type { ToolEnvironment } from "../../tools/define";
import type { Profile } from "./presets";
import type { Files } from "./reduce";
import type { TurnLog } from "./turn-log";

/** One prompt to an agent, until its answer. */
export interface Turn {
  readonly profile: Profile;
  readonly environment: ToolEnvironment;
  readonly gate: Gate;
  readonly log: TurnLog;
  readonly files: Files;
  /** Aborts when the turn is over, for whatever reason. */
  readonly signal: AbortSignal;
  /** Ends the run. */
  fail(cause: Outcome): void;
  /** Queues the user's words as the next prompt. */
  followUp(text: string): void;
}
