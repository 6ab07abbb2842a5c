import type { PromptResponse } from "@agentclientprotocol/sdk";
import { Halt } from "../../agent/agent";
import { promptFor } from "../../agent/context";
import { MAIN, type Transcript } from "../../agent/transcript";
import type { AgentContext } from "../../gate/context";
import { Gate } from "../../gate/gate";
import { reportOf } from "../../present/outcome";
import type { ToolEnvironment } from "../../tools/define";
import { announceTurn } from "../hooks/acp-turns";
import { profileOf } from "./presets";
import { Services } from "./services";
import type { Turn } from "./turn";
import { AgentSession } from "./session";
import { TurnLog, UNFINISHED } from "./turn-log";

const GO_ON = "You were interrupted. Go on with the task.";
const PLANNING = "This is plan mode: read what you need and propose a plan. Changes will be refused.";
const EARLY_ENDS: Partial<Record<PromptResponse["stopReason"], string>> = {
  max_tokens: "stopped at its limit of tokens",
  max_turn_requests: "stopped at its limit of steps",
  refusal: "refused to go on",
  cancelled: "cancelled the turn",
};

/** Another vendor's agent, for one run. Its process lasts from turn to turn, until the run is stopped or closed. */
export class OutsideAgent {
  private session: AgentSession | undefined;

  constructor(
    private readonly transcript: Transcript,
    private readonly environment: ToolEnvironment,
    stopped: AbortSignal,
  ) {
    stopped.addEventListener("abort", () => void this.session?.close());
  }

  /** Sends the queued tasks, or with none has it go on, and follows the agent until it has answered. */
  async takeTurn(options: AgentContext): Promise<void> {
    const { transcript, environment } = this;
    const { config } = options.policy;
    const root = environment.workspace.roots[0]!;
    if (options.dryRun) throw new Error("A dry run needs Assent's own agent: another one may act without asking.");
    options.signal.throwIfAborted();
    const isRunning = this.session?.isAlive;
    const session = (this.session = isRunning
      ? this.session!
      : new AgentSession(profileOf(transcript.outside!.agent, config.entries, root, environment.store), root));
    const { profile } = session;
    const over = new AbortController();
    const signal = AbortSignal.any([options.signal, over.signal]);
    const gate = new Gate({ ...options, signal, agent: { name: profile.label } });
    const log = new TurnLog(transcript, profile, root, gate.secrets);
    const turn: Turn = {
      profile,
      environment,
      gate,
      log,
      signal,
      fail: (outcome) => over.abort(Object.assign(new Error(reportOf(outcome).text), { needs: outcome.needs })),
      followUp: (text) => (log.save(), transcript.add({ type: "task", task: { text } })),
    };
    const services = new Services(turn);
    const followMode = (): void => session.follow(options.policy.mode);
    options.policy.on("change", followMode);
    try {
      for (const id of transcript.unanswered) log.finish(id, UNFINISHED);
      const remembers = isRunning || (await this.open(session, turn));
      const before = session.contextTokens;
      const prompt = await this.nextPrompt(gate, remembers);
      const retract = announceTurn(config.location.store, profile.name, session.id);
      const response = await session.prompt(prompt, turn, services).finally(retract);
      // Not every agent reports usage, which the stable protocol lacks.
      const { usage } = response as { usage?: { inputTokens?: number; outputTokens?: number } };
      const input = Number(usage?.inputTokens) || Math.max(session.contextTokens - before, 0);
      const output = Number(usage?.outputTokens) || 0;
      if (input + output > 0) log.emit({ type: "usage", input, output });
      const early = EARLY_ENDS[response.stopReason];
      if (early && transcript.queue.length === 0) throw new Halt(`${profile.label} ${early}.`);
    } catch (error) {
      over.abort();
      if (!(error instanceof Halt)) await session.close();
      throw error;
    } finally {
      options.policy.off("change", followMode);
      over.abort();
      await services.settle();
      log.save();
    }
  }

  /** Returns whether the agent knows the run so far. */
  private async open(session: AgentSession, { log, signal, profile }: Turn): Promise<boolean> {
    const earlier = this.transcript.outside!.session;
    const isLoaded = await session.open(earlier, signal);
    const text = `${profile.label} cannot reopen its session. It starts afresh, and knows nothing of the above.`;
    if (earlier !== undefined && !isLoaded) log.emit({ type: "notice", text });
    this.transcript.add({ type: "outside", agent: profile.name, session: session.id });
    return isLoaded;
  }

  private async nextPrompt(gate: Gate, remembers: boolean): Promise<string> {
    const { transcript } = this;
    const texts: string[] = [];
    for (let task; (task = transcript.nextTask());) {
      const text = await promptFor(task, transcript, gate);
      transcript.add({ type: "message", thread: MAIN, message: { role: "user", text }, taken: true });
      texts.push(text);
    }
    const last = transcript.messagesOf(MAIN).findLast((message) => message.role === "user");
    if (texts.length === 0) texts.push(remembers || !last ? GO_ON : last.text);
    return [...texts, ...(gate.mode === "plan" ? [PLANNING] : [])].join("\n\n");
  }
}
