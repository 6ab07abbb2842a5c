import type { Workspace } from "../workspace/workspace";
import type { Gate } from "../gate/gate";
import type { Tool } from "../gate/tool";
import type { Model } from "../models/model";
import type { Transcript } from "./transcript";

/** What the loop works with, for the agent or for a subagent. */
export interface Agent {
  readonly thread: string;
  /** A subagent's. */
  readonly name?: string;
  readonly transcript: Transcript;
  readonly workspace: Workspace;
  /** Asked for at the first reply, so that a resumed request shows before any model is needed. */
  readonly model: () => Promise<Model>;
  readonly tools: readonly Tool[];
  readonly gate: Gate;
  readonly signal: AbortSignal;
  /** The project's own guidance, from `AGENTS.md`. */
  readonly instructions: string;
  readonly tokenBudget?: number;
  readonly problems?: Problems;
}

/** The editor's diagnostics. */
export interface Problems {
  /** The errors that appeared since it was last asked, each with its file. It may wait a moment for those of `edited`. */
  news(edited: readonly string[], signal: AbortSignal): Promise<{ path: string; text: string }[]>;
}

/** The person chose not to let the run go on. */
export class Halt extends Error {}
