import type { Message, Reply, ToolDescription } from "../models/model";
import { hasCode } from "../base/errors";
import { describeTool } from "../tools/describe";
import { askAbout, respond, type Agent } from "./agent";
import { CUT_OFF, objectionTo } from "./call-groups";
import { answerCalls } from "./calls";
import { compact } from "./compaction";
import { isNearlyFull, tokensIn } from "./context-size";
import { addEndedJobs, addNews, addProblems, addSituation, addUndos, takeTasks } from "./context";
import { addFolderInstructions } from "./instructions";
import { LoopGuard } from "./loop-guard";
import { systemPrompt } from "./prompt";
import { MAIN, type ContextUse } from "./transcript";

/** Replies in a row that were cut off, or held no call that could be read. */
export const MAX_UNUSABLE_REPLIES = 4;

/** Goes on from wherever the thread stands, until the model has answered and the user has said no more. */
export async function converse(agent: Agent): Promise<void> {
  const { transcript, thread, gate } = agent;
  const tokens = (): number => transcript.usage.input + transcript.usage.output;
  const { tokenBudget } = agent;
  const guard = new LoopGuard(tokenBudget, tokenBudget ? tokens() - (tokens() % tokenBudget) : 0);
  const tools = agent.tools.map(describeTool);
  const add = (message: Message): void => transcript.add({ type: "message", thread, message });
  for (let unusable = 0, hasEdited = false; ;) {
    await answerCalls(agent, guard);
    if (thread === MAIN && transcript.isAsking && transcript.queue.length === 0) return;
    const edited = gate.takeWritten();
    const isMidTask = transcript.messagesOf(thread).at(-1)?.role === "tool";
    await addFolderInstructions(agent);
    if ((hasEdited ||= edited.length > 0) && isMidTask) await addProblems(agent, edited);
    if (isMidTask || transcript.queue.length > 0) addEndedJobs(agent);
    addNews(agent);
    addUndos(agent);
    if (await takeTasks(agent)) guard.reset();
    const last = transcript.messagesOf(thread).at(-1);
    if (!last || last.role === "assistant") return;

    const refusal = await askAbout(agent, `${transcript.repliesIn(thread)}`, guard.concernWithStep(tokens()));
    if (refusal) add({ role: "user", text: refusal.feedback });

    const { parts: given, end, context } = await nextReply(agent, tools);
    if (end === "filtered") throw new Error("The provider's content filter stopped the reply.");
    const parts = given.map((part) => (part.type === "call" && end === "cut" ? { ...part, cut: true } : part));
    const calls = parts.filter((part) => part.type === "call");
    const empty = parts.every((part) => part.type === "reasoning" || (part.type === "text" && !part.text.trim()));
    if (!empty) transcript.add({ type: "message", thread, message: { role: "assistant", parts }, context });
    if (end === "cut") {
      transcript.emit({ type: "notice", text: "The reply was cut off at the model's output limit." });
      if (calls.length === 0) add({ role: "user", text: `${CUT_OFF} Go on from there, briefly.`, note: true });
    } else if (empty) {
      if (last.role === "user" && !last.note) throw new Error("The model gave an empty reply.");
      transcript.emit({ type: "notice", text: "The model ended without a final answer." });
      if (thread !== MAIN || transcript.queue.length === 0) return;
    }

    const isUsable = calls.length === 0 ? end !== "cut" : calls.some((call) => !objectionTo(call, agent.tools));
    unusable = isUsable ? 0 : unusable + 1;
    if (unusable === MAX_UNUSABLE_REPLIES) {
      await answerCalls(agent, guard);
      throw new Error(`The model's last ${unusable} replies were cut off or held no usable call. Try another model.`);
    }
  }
}

async function nextReply(agent: Agent, tools: readonly ToolDescription[]): Promise<Reply & { context?: ContextUse }> {
  const { transcript, thread, signal } = agent;
  signal.throwIfAborted();
  const model = await agent.model();
  addSituation(agent);
  const fixed = tokensIn(systemPrompt(agent) + JSON.stringify(tools));
  const ask = async (): Promise<Reply & { context?: ContextUse }> => {
    const messages = [...transcript.messagesOf(thread)];
    const request = { system: systemPrompt(agent), messages, tools, effort: agent.effort?.() };
    let said = "";
    const reply = await respond(agent, request, (type, text) => {
      if (type === "text") said += text;
      if (thread === MAIN) transcript.show({ type, text });
      // A subagent's words are the output of the call that started it.
      else if (type === "text") transcript.show({ type: "output", id: thread, text });
    }).catch((error: unknown) => {
      if (signal.aborted && thread === MAIN && said.trim()) keepStopped(agent, said);
      throw error;
    });
    if (thread !== MAIN && reply.parts.some(({ type }) => type === "text"))
      transcript.show({ type: "output", id: thread, text: "\n" });
    const { usage } = reply;
    return { ...reply, context: usage && { used: usage.input + usage.output, size: model.contextTokens, fixed } };
  };
  if (isNearlyFull(transcript.messagesOf(thread), fixed, transcript.contextOf(thread), model.contextTokens))
    await compact(agent);
  try {
    return await ask();
  } catch (error) {
    if (!hasCode(error, "CONTEXT_FULL") || transcript.messagesOf(thread).length === 1) throw error;
    await compact(agent, true);
    return ask();
  }
}

/** The user has read it, and may refer to it. */
function keepStopped({ transcript, thread }: Agent, text: string): void {
  transcript.add({ type: "message", thread, message: { role: "assistant", parts: [{ type: "text", text }] } });
  transcript.add({
    type: "message",
    thread,
    message: { role: "user", text: "The user stopped your reply there.", note: true },
  });
}
