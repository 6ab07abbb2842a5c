import type { $ZodType } from "zod/v4/core";
import type { ToolCall, ToolTraits } from "../policy/effects";
import type { Stage } from "../workspace/stage";
import type { Operation } from "./action";

type Arguments = Record<string, unknown>;

interface Described<Args extends Arguments> {
  readonly name: string;
  readonly description: string;
  /** A tool that loads with the editor takes the small `zod/mini`. */
  readonly schema: $ZodType<Args>;
  /** The JSON Schema for the model, where it is not the one that `schema` gives. */
  readonly parameters?: object;
  /** What is known of a tool that policy has no analysis for. */
  readonly traits?: ToolTraits;
  readonly actsAs?: ToolCall["actsAs"];
}

export interface ActionTool<Args extends Arguments = Arguments> extends Described<Args> {
  /** Whether such a call may run beside reads, for a tool whose effects do not tell. */
  onlyReads?(args: Args): boolean;
  /** Must have no effect: the call is not approved yet. */
  prepare(args: Args): Operation | Promise<Operation>;
}

/** It only says how files should change. The gate has that reviewed, with the turn's other edits, and writes it. */
export interface FileTool<Args extends Arguments = Arguments> extends Described<Args> {
  stage(args: Args, stage: Stage): Promise<void>;
}

export type Tool<Args extends Arguments = Arguments> = ActionTool<Args> | FileTool<Args>;

export function callOf({ name, traits, actsAs }: Tool, args: Arguments): ToolCall {
  return { tool: name, args, traits, ...(actsAs && { actsAs }) };
}
