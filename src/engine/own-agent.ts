import type { Agent } from "../agent/agent";
import { instructionsAtStart } from "../agent/instructions";
import { planTool } from "../agent/plan";
import { questionTool } from "../agent/question";
import { skillList } from "../agent/skill-list";
import { subagentTool } from "../agent/subagent";
import { todoTool } from "../agent/todos";
import { MAIN, type Transcript } from "../agent/transcript";
import { Gate } from "../gate/gate";
import type { Tool } from "../gate/tool";
import type { Model } from "../models/model";
import { unfinishedTour } from "../models/tour";
import { builtInTools } from "../tools/built-in";
import type { AgentParts, TurnParts } from "./agent-run";
import { idleRestrictions } from "./idle-restrictions";

/** Assent's own agent, for one turn of a conversation. */
export async function ownAgent(
  project: AgentParts,
  transcript: Transcript,
  { context, environment }: TurnParts,
  given: Model | undefined,
): Promise<Agent> {
  const { host, config, mcpTools } = project;
  const { workspace, signal } = context;
  const gate = new Gate(context);
  if (workspace.hasDraft) await gate.followMode();
  const notify = (text: string): void => transcript.show({ type: "notice", text });
  const [own, added] = [builtInTools(environment), [...(host.tools ?? []), ...(await mcpTools(signal, notify))]];
  const { text, names } = await instructionsAtStart(gate, config.location, notify);
  if (names.length > 0 && transcript.tasks === 0) notify(`Instructions: ${names.join(", ")}`);
  const known = given ?? unfinishedTour(transcript.messagesOf(MAIN));
  let chosen = known && Promise.resolve(known);
  const agent: Agent = {
    thread: MAIN,
    transcript,
    workspace,
    tools: [...own, ...added],
    jobs: environment.jobs,
    gate,
    signal,
    model: () => (chosen ??= host.model()),
    instructions: [text, await skillList(gate, config.location)].filter(Boolean).join("\n\n"),
    effort: () => config.get("effort"),
    tokenBudget: config.get("tokenBudget") || undefined,
    problems: host.watchProblems?.(),
  };
  // A new draft is copied while the model works on its first reply. The first call waits for it, and meets any failure.
  gate.followMode().catch(() => undefined);
  const defaults = {
    mode: config.get("subagentMode")!,
    model: config.get("subagentModel"),
    modelNamed: (name: string) => host.model(name),
  };
  // Assent's own come first, for a model that takes only so many.
  const toUser = [planTool(gate), todoTool(transcript), ...(host.takesFollowUps ? [questionTool(transcript)] : [])];
  const all = [...own, ...toUser, subagentTool(agent, defaults), ...added] as Tool[];
  for (const warning of [...config.warnings, ...(transcript.tasks === 0 ? config.unusedServers : [])]) notify(warning);
  for (const warning of idleRestrictions(config, all)) host.approver.warn?.(warning);
  return { ...agent, tools: all };
}
