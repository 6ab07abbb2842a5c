import { toJSONSchema } from "zod";
import type { RunGate } from "../gate/run-gate";
import type { Outcome, Tool } from "../gate/tool";
import type { CallPart, CallResult, Message, Model, Reply, ToolDescription } from "../models/model";
import { untilAborted } from "../models/until-aborted";
import { messageOf } from "../policy/errors";
import type { RunEvent, RunResult, Task } from "./events";
import { systemPrompt, taskPrompt } from "./prompt";

export const MAX_STEPS = 200;
/** Replies in a row that were cut off, or held no call that could be read. */
export const MAX_UNUSABLE_REPLIES = 4;

const CUT_OFF = "Your reply was cut off at the output limit.";

export interface AgentOptions {
  readonly task: Task;
  readonly roots: readonly string[];
  readonly model: Model;
  readonly tools: readonly Tool[];
  readonly gate: RunGate;
  readonly signal: AbortSignal;
  readonly onEvent: (event: RunEvent) => void;
  /** The conversation so far. The run appends to it, and leaves no call without a result, however it ends. */
  readonly messages?: Message[];
}

/** Never rejects: a failure is in the result. */
export async function runAgent(options: AgentOptions): Promise<RunResult> {
  try {
    await converse(options);
    return { status: "done" };
  } catch (error) {
    return options.signal.aborted ? { status: "stopped" } : { status: "failed", error: messageOf(error) };
  }
}

async function converse(options: AgentOptions): Promise<void> {
  const { task, signal, onEvent, messages = [] } = options;
  const tools = options.tools.map(describe);
  messages.push({ role: "user", text: taskPrompt(task) });
  let unusable = 0;
  for (let step = 1; step <= MAX_STEPS; step++) {
    const { parts, end } = await nextReply(options, messages, tools);
    if (end === "filtered") throw new Error("The provider's content filter stopped the reply.");
    const calls = parts.filter((part) => part.type === "call");
    const empty = parts.every((part) => part.type === "reasoning" || (part.type === "text" && !part.text.trim()));
    if (!empty) messages.push({ role: "assistant", parts });

    if (end === "cut") onEvent({ type: "notice", text: "The reply was cut off at the model's output limit." });
    if (calls.length > 0) {
      const results: CallResult[] = [];
      for (const [index, call] of calls.entries()) results.push(await carry(call, `${step}.${index}`, end, options));
      messages.push({ role: "tool", results });
      signal.throwIfAborted();
      const fatal = results.find(({ endsRun }) => endsRun);
      if (fatal) throw new Error(fatal.text);
    } else if (end === "cut") {
      messages.push({ role: "user", text: `${CUT_OFF} Go on from there, briefly.` });
    } else {
      if (empty && step === 1) throw new Error("The model gave an empty reply.");
      if (empty) onEvent({ type: "notice", text: "The model ended without a final answer." });
      return;
    }

    unusable = calls.some((call) => !objection(call, end, options.tools)) ? 0 : unusable + 1;
    if (unusable === MAX_UNUSABLE_REPLIES) {
      throw new Error(`The model's last ${unusable} replies were cut off or held no usable call. Try another model.`);
    }
  }
  throw new Error(`The run reached its limit of ${MAX_STEPS} steps. Start another run to go on.`);
}

async function nextReply(options: AgentOptions, messages: Message[], tools: ToolDescription[]): Promise<Reply> {
  const { model, roots, gate, signal, onEvent } = options;
  signal.throwIfAborted();
  const relay = (type: "text" | "notice") => (text: string) => {
    if (!signal.aborted) onEvent({ type, text });
  };
  const request = { system: systemPrompt(roots, gate.mode), messages: [...messages], tools, signal };
  const replying = model.respond({ ...request, onText: relay("text"), onNotice: relay("notice") });
  const reply = await untilAborted(replying, signal);
  if (reply.usage) onEvent({ type: "usage", ...reply.usage });
  return reply;
}

/** Events get an `id` of ours, since some servers repeat theirs. */
async function carry(call: CallPart, id: string, end: Reply["end"], options: AgentOptions): Promise<CallResult> {
  const { tools, gate, signal, onEvent } = options;
  onEvent({ type: "call", id, tool: call.tool, input: call.input });
  const problem = objection(call, end, tools);
  let outcome: Outcome;
  if (signal.aborted) outcome = { status: "cancelled", text: "The run was stopped before this call." };
  else if (problem) outcome = { status: "failed", text: problem };
  else outcome = await gate.pass(toolFor(call, tools)!, call.input, (text) => onEvent({ type: "output", id, text }));
  onEvent({ type: "outcome", id, outcome });
  const { status, text, endsRun } = outcome;
  return { id: call.id, tool: call.tool, status, text, ...(endsRun && { endsRun }) };
}

/** Why a call cannot even go to the gate, worded for the model. */
function objection(call: CallPart, end: Reply["end"], tools: readonly Tool[]): string | undefined {
  if (end === "cut") return `${CUT_OFF} None of its calls ran. Make smaller calls, one at a time.`;
  if (!toolFor(call, tools)) {
    return `There is no tool named "${call.tool}". The tools are: ${tools.map(({ name }) => name).join(", ")}.`;
  }
  return call.malformed && `The arguments could not be read (${call.malformed}). Send them as one JSON object.`;
}

function toolFor(call: CallPart, tools: readonly Tool[]): Tool | undefined {
  return tools.find(({ name }) => name === call.tool);
}

function describe({ name, description, schema }: Tool): ToolDescription {
  return { name, description, parameters: toJSONSchema(schema, { target: "draft-7", io: "input" }) };
}
