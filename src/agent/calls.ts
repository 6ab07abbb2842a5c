import { failure, rejected, type Outcome } from "../gate/outcome";
import { subjectOf } from "../gate/tool-display";
import type { Tool } from "../gate/tool";
import { reportOf, type Report } from "../present/outcome";
import { useTools } from "../tools/use-tools";
import { argumentsOf, type CallPart } from "../models/model";
import { askAbout, type Agent } from "./agent";
import type { LoopGuard } from "./loop-guard";
import type { OpenCall, Transcript } from "./transcript";

export const MAX_SUBJECT = 2000;

export const CUT_OFF = "Your reply was cut off at the output limit.";
const PATCH_COMMAND = /^apply_?patch\s*<<\s*(['"]?)(\w+)\1[ \t]*\r?\n([^]*)\n\2$/;
const NOT_RUN: Report = { status: "cancelled", text: "The run was stopped before this call." };
const INTERRUPTED: Outcome = { status: "failed", content: [], basis: { kind: "interrupted" } };

/** Carries out the open calls of the last reply, in order, and leaves none without an outcome. */
export async function answerCalls(agent: Agent, guard: LoopGuard): Promise<void> {
  const { transcript, thread, signal } = agent;
  const calls = transcript.openCalls(thread);
  if (calls.length === 0) return;
  try {
    const unanswered = calls.filter(({ outcome }) => !outcome).map((call) => ({ ...call, part: asMeant(call.part) }));
    for (const group of groupsOf(unanswered, agent.tools)) {
      signal.throwIfAborted();
      for (const call of group) announce(transcript, call, agent.name);
      const outcomes = (await runGroup(group, agent, guard)).map(reportOf);
      for (const [at, { id, part }] of group.entries()) {
        transcript.emit({ type: "outcome", id, outcome: outcomes[at]! });
        guard.record(part, outcomes[at]!);
      }
      const fatal = outcomes.find(({ endsRun }) => endsRun);
      if (fatal) throw Object.assign(new Error(fatal.text), { needs: fatal.needs });
    }
  } finally {
    closeCalls(transcript, thread, agent.name);
  }
  signal.throwIfAborted();
}

/** Answers what is still open without running it. */
export function closeCalls(transcript: Transcript, thread: string, agent?: string): void {
  const calls = transcript.openCalls(thread);
  for (const call of calls.filter(({ outcome }) => !outcome)) {
    announce(transcript, call, agent);
    closeCalls(transcript, call.id);
    // A subagent is never marked as started, since it can be resumed.
    const hasBegun = call.started || transcript.repliesIn(call.id) > 0;
    transcript.emit({ type: "outcome", id: call.id, outcome: hasBegun ? reportOf(INTERRUPTED) : NOT_RUN });
  }
  if (calls.length > 0) transcript.add({ type: "answered", thread });
}

/** Models that were trained on another agent type a patch as a command. */
function asMeant(call: CallPart): CallPart {
  const { command, cwd = "." } = argumentsOf(call) as Record<string, unknown>;
  const patch = call.tool === "execute_command" && cwd === "." && PATCH_COMMAND.exec(String(command).trim())?.[3];
  return patch ? { ...call, tool: "apply_patch", input: { patch } } : call;
}

/** Why a call cannot even go to the gate, worded for the model. */
export function objectionTo(call: CallPart, tools: readonly Tool[]): string | undefined {
  if (call.cut) return `${CUT_OFF} None of its calls ran. Make smaller calls, one at a time.`;
  if (!toolFor(call, tools)) {
    return `There is no tool named "${call.tool}". The tools are: ${tools.map(({ name }) => name).join(", ")}.`;
  }
  return call.malformed && `The arguments could not be read (${call.malformed}). Send them as one JSON object.`;
}

function announce(transcript: Transcript, { id, part }: OpenCall, agent: string | undefined): void {
  const subject = subjectOf({ tool: part.tool, args: part.input }).slice(0, MAX_SUBJECT);
  transcript.emit({ type: "call", id, tool: part.tool, subject, agent });
}

/** Edits that follow each other are one group. Any other call may depend on those before it. */
function groupsOf(calls: readonly OpenCall[], tools: readonly Tool[]): OpenCall[][] {
  const isEdit = (call: OpenCall | undefined): boolean =>
    call !== undefined && !call.started && !objectionTo(call.part, tools) && "stage" in toolFor(call.part, tools)!;
  const groups: OpenCall[][] = [];
  for (const [at, call] of calls.entries()) {
    if (isEdit(call) && isEdit(calls[at - 1])) groups.at(-1)!.push(call);
    else groups.push([call]);
  }
  return groups;
}

async function runGroup(group: readonly OpenCall[], agent: Agent, guard: LoopGuard): Promise<Outcome[]> {
  const { gate, tools, transcript } = agent;
  const { id, part, started } = group[0]!;
  if (started) return [INTERRUPTED];
  const objection = objectionTo(part, tools);
  if (objection) return [failure(objection)];
  const concern = group.map((call) => guard.concernWith(call.part)).find(Boolean);
  const refusal = await askAbout(agent, id, concern);
  if (refusal) return group.map(() => rejected(refusal));
  const uses = group.map((call) => ({ id: call.id, tool: toolFor(call.part, tools)!, input: call.part.input }));
  const onOutput = (text: string): void => transcript.show({ type: "output", id, text });
  return useTools(gate, uses, { onOutput, base: group.find((call) => call.base)?.base });
}

function toolFor(call: CallPart, tools: readonly Tool[]): Tool | undefined {
  return tools.find(({ name }) => name === call.tool);
}
