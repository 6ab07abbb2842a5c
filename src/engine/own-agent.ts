import type { Agent } from "../agent/agent";
import { projectInstructions } from "../agent/context";
import { planTool } from "../agent/plan";
import { subagentTool } from "../agent/subagent";
import { MAIN, type Transcript } from "../agent/transcript";
import type { Journal } from "../workspace/journal";
import type { Gate } from "../gate/gate";
import type { Tool } from "../gate/tool";
import type { Model } from "../models/model";
import type { Workbench } from "./conversation";
import { idleRestrictions } from "./idle-restrictions";

export interface Parts {
  readonly transcript: Transcript;
  readonly journal: Journal;
  readonly gate: Gate;
  readonly builtIn: readonly Tool[];
  readonly signal: AbortSignal;
}

/** Assent's own agent, for one turn of a conversation. */
export async function ownAgent(workbench: Workbench, parts: Parts, given: Model | undefined): Promise<Agent> {
  const { host, policy: live, appTools } = workbench;
  const { roots, documents, approver } = host;
  const { transcript, journal, gate, builtIn, signal } = parts;
  const notify = (text: string): void => transcript.show({ type: "notice", text });
  const tools = [...builtIn, ...(host.tools?.() ?? []), ...(await appTools(signal, notify))];
  let chosen = given && Promise.resolve(given);
  const agent: Agent = {
    thread: MAIN,
    transcript,
    roots,
    home: live.location.home,
    tools,
    gate,
    journal,
    signal,
    model: () => (chosen ??= host.model()),
    instructions: await projectInstructions(roots, gate, documents, notify),
    tokenBudget: live.get("tokenBudget") || undefined,
    problems: host.watchProblems?.(),
  };
  const defaults = {
    mode: live.get("subagentMode")!,
    model: live.get("subagentModel"),
    modelNamed: (name: string) => host.model(name),
  };
  const all = [...tools, planTool(gate), subagentTool(agent, defaults)] as Tool[];
  for (const warning of live.warnings) notify(warning);
  for (const warning of idleRestrictions(live, all)) approver.warn?.(warning);
  return { ...agent, tools: all };
}
