import type { Action } from "../gate/action";
import { failure, rejected, type Outcome } from "../gate/outcome";
import { subjectOf } from "../gate/tool-display";
import { reportOf, type Report } from "../present/outcome";
import { unmadeEdit, useTools } from "../tools/use-tools";
import { argumentsOf, type CallPart } from "../models/model";
import { askAbout, type Agent } from "./agent";
import { groupsOf, objectionTo, toolFor, type CallGroup } from "./call-groups";
import type { LoopGuard } from "./loop-guard";
import type { OpenCall, Transcript } from "./transcript";

export const MAX_SUBJECT = 2000;

const PATCH_COMMAND = /^apply_?patch\s*<<\s*(['"]?)(\w+)\1[ \t]*\r?\n([^]*)\n\2$/;
const NOT_RUN: Report = { status: "cancelled", text: "The run was stopped before this call." };
const INTERRUPTED: Outcome = { status: "failed", content: [], basis: { kind: "interrupted" } };

/** Carries out the open calls of the last reply, and leaves none without an outcome. */
export async function answerCalls(agent: Agent, guard: LoopGuard): Promise<void> {
  const { transcript, thread, signal } = agent;
  const calls = transcript.openCalls(thread);
  if (calls.length === 0) return;
  try {
    const unanswered = calls.filter(({ outcome }) => !outcome).map((call) => ({ ...call, part: asMeant(call.part) }));
    for (const group of groupsOf(unanswered, agent)) {
      signal.throwIfAborted();
      const run = (): Promise<Report[]> => runGroup(group, agent, guard);
      const reports = await (agent.turns && group.kind !== "reads" ? agent.turns.add(run) : run());
      for (const [at, { part }] of group.calls.entries()) guard.record(part, reports[at]!);
      const fatal = reports.find(({ endsRun }) => endsRun);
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

function announce(transcript: Transcript, { id, part }: OpenCall, agent: string | undefined): void {
  const subject = subjectOf({ tool: part.tool, args: part.input }).slice(0, MAX_SUBJECT);
  transcript.emit({ type: "call", id, tool: part.tool, subject, agent });
}

async function runGroup({ kind, calls }: CallGroup, agent: Agent, guard: LoopGuard): Promise<Report[]> {
  const { transcript, signal } = agent;
  signal.throwIfAborted();
  for (const call of calls) announce(transcript, call, agent.name);
  const refusal = await refusalOf(calls, agent, guard);
  const reports = new Map<string, Report>();
  const end = (id: string, outcome: Outcome): void => {
    if (reports.has(id)) return;
    const report = reportOf(outcome);
    transcript.emit({ type: "outcome", id, outcome: report });
    reports.set(id, report);
  };
  const answer = async (together: readonly OpenCall[]): Promise<void> => {
    const outcomes = refusal ? together.map(() => refusal) : await use(together, agent, end);
    for (const [at, { id }] of together.entries()) end(id, outcomes[at]!);
  };
  const answers = kind === "reads" ? calls.map((call) => answer([call])) : [answer(calls)];
  // None may still be at work when another's failure ends the run.
  await Promise.allSettled(answers);
  await Promise.all(answers);
  return calls.map(({ id }) => reports.get(id)!);
}

/** The outcome of calls that do not go to the gate. */
async function refusalOf(calls: readonly OpenCall[], agent: Agent, guard: LoopGuard): Promise<Outcome | undefined> {
  const { id, part, started } = calls[0]!;
  if (started) return INTERRUPTED;
  const objection = objectionTo(part, agent.tools);
  if (objection) return failure(objection);
  const refusal = await askAbout(agent, id, calls.map((call) => guard.concernWith(call.part)).find(Boolean));
  return refusal && rejected(refusal);
}

function use(
  calls: readonly OpenCall[],
  { gate, tools, transcript, thread }: Agent,
  onDropped: Action["onDropped"],
): Promise<Outcome[]> {
  const uses = calls.map(({ id, part }) => ({ id, tool: toolFor(part, tools)!, input: part.input }));
  const onOutput = (text: string): void => transcript.show({ type: "output", id: calls[0]!.id, text });
  const failedEdits = transcript.openCalls(thread).flatMap(({ part, outcome }) => {
    const status = outcome?.status;
    if (status !== "failed" && status !== "denied") return [];
    const { tool, input } = asMeant(part);
    return tools.some((each) => each.name === tool && "stage" in each) ? unmadeEdit(tool, input, status) : [];
  });
  return useTools(gate, uses, { onOutput, onDropped, failedEdits, base: calls.find((call) => call.base)?.base });
}
