import { safeParse } from "zod";
import { onlyLooks } from "../policy/effects";
import { callOf, type Tool } from "../gate/tool";
import type { CallPart } from "../models/model";
import type { Agent } from "./agent";
import type { OpenCall } from "./transcript";

const MAX_SIDE_BY_SIDE = 8;

export const CUT_OFF = "Your reply was cut off at the output limit.";

/** Calls that go together: `edits` are reviewed as one, and `reads` run side by side. */
export interface CallGroup {
  readonly kind: "edits" | "reads" | "other";
  readonly calls: readonly OpenCall[];
}

/** Any other call may depend on those before it, so a group is made only when those have ended. */
export function* groupsOf(calls: readonly OpenCall[], agent: Agent): Generator<CallGroup> {
  for (let from = 0, to; from < calls.length; from = to) {
    const kind = calls.length === 1 && !agent.turns ? "other" : kindOf(calls[from]!, agent);
    const most = { edits: calls.length, reads: MAX_SIDE_BY_SIDE, other: 1 }[kind];
    for (to = from + 1; to < Math.min(calls.length, from + most) && kindOf(calls[to]!, agent) === kind;) to++;
    yield { kind, calls: calls.slice(from, to) };
  }
}

function kindOf({ part, started }: OpenCall, { tools, gate }: Agent): CallGroup["kind"] {
  if (started || objectionTo(part, tools)) return "other";
  const tool = toolFor(part, tools)!;
  if ("stage" in tool) return "edits";
  const { data: args } = safeParse(tool.schema, part.input);
  if (!args) return "other";
  if (tool.onlyReads) return tool.onlyReads(args) ? "reads" : "other";
  // A command may leave a job behind, and a harmless tool may still act on the run.
  const { decision, effects } = gate.verdictOn(callOf(tool, args));
  const isRead = effects.every((effect) => effect.kind !== "tool" && effect.kind !== "run" && onlyLooks(effect));
  return decision === "allow" && isRead ? "reads" : "other";
}

/** Why a call cannot even go to the gate, worded for the model. */
export function objectionTo(call: CallPart, tools: readonly Tool[]): string | undefined {
  if (call.cut) return `${CUT_OFF} None of its calls ran. Make smaller calls, one at a time.`;
  if (!toolFor(call, tools)) {
    return `There is no tool named "${call.tool}". The tools are: ${tools.map(({ name }) => name).join(", ")}.`;
  }
  return call.malformed && `The arguments could not be read (${call.malformed}). Send them as one JSON object.`;
}

export function toolFor(call: CallPart, tools: readonly Tool[]): Tool | undefined {
  return tools.find(({ name }) => name === call.tool);
}
