import type { PromptResponse } from "@agentclientprotocol/sdk";
import { Halt } from "../../agent/agent";
import type { Transcript } from "../../agent/transcript";
import { messageOf } from "../../base/errors";
import type { AgentContext } from "../../gate/context";
import { Gate } from "../../gate/gate";
import { reportOf } from "../../present/outcome";
import type { ToolEnvironment } from "../../tools/define";
import { announceTurn } from "../hooks/acp-turns";
import { Placement } from "./placement";
import { nextPrompt, placeNote } from "./prompt";
import { Services } from "./services";
import type { AgentSession } from "./session";
import type { Turn } from "./turn";
import { TurnLog, UNFINISHED } from "./turn-log";

const MAX_RESTARTS = 3;
const EARLY_ENDS: Partial<Record<PromptResponse["stopReason"], string>> = {
  max_tokens: "stopped at its limit of tokens",
  max_turn_requests: "stopped at its limit of steps",
  refusal: "refused to go on",
  cancelled: "cancelled the turn",
};

/** The agent's process must end, and another go on with the turn. The message completes "… starts again, as". */
class Restart extends Error {}

/** Another vendor's agent, for one run. */
export class OutsideAgent {
  private readonly placement: Placement;

  constructor(
    private readonly transcript: Transcript,
    private readonly environment: ToolEnvironment,
  ) {
    this.placement = new Placement(transcript);
  }

  /** Ends its process. The next turn starts another. */
  stop(): void {
    this.placement.close().catch(() => undefined);
  }

  /** Sends the queued tasks, or with none has it go on, and follows the agent until it has answered. */
  async takeTurn(context: AgentContext): Promise<void> {
    if (context.dryRun) throw new Error("A dry run needs Assent's own agent: another one may act without asking.");
    for (let restarts = 0; ; restarts++) {
      try {
        return await this.prompt(await this.placement.sessionFor(context), context);
      } catch (error) {
        if (!(error instanceof Halt)) await this.placement.close();
        if (!(error instanceof Restart) || context.signal.aborted) throw error;
        if (restarts === MAX_RESTARTS)
          throw new Error(`The agent had to start again too often: ${error.message}.`, { cause: error });
        this.transcript.emit({ type: "notice", text: `The agent starts again, as ${error.message}.` });
      }
    }
  }

  private async prompt(session: AgentSession, context: AgentContext): Promise<void> {
    const { transcript, environment } = this;
    const { policy, workspace } = context;
    const [{ profile }, { site }] = [session, this.placement];
    const over = new AbortController();
    const signal = AbortSignal.any([context.signal, over.signal]);
    // A process outside the sandbox gets no draft, and so none of its calls is decided as if it stayed in one.
    const probeSandbox = site && context.probeSandbox;
    const gate = new Gate({ ...context, signal, probeSandbox, agent: { name: profile.label } });
    const copy = session.copy === undefined ? undefined : site;
    const files = { root: workspace.roots[0]!, disk: site && workspace.draftDisk([]), copy };
    const log = new TurnLog(transcript, profile, files, gate.secrets);
    const turn: Turn = {
      ...{ profile, environment, gate, log, signal, files },
      fail: (outcome) => over.abort(Object.assign(new Error(reportOf(outcome).text), { needs: outcome.needs })),
      followUp: (text) => (log.save(), transcript.add({ type: "task", task: { text } })),
    };
    const services = new Services(turn);
    const followMode = (): void => {
      if (!site && policy.mode === "draft") over.abort(new Restart("it must move into the draft"));
      else session.follow(policy.mode);
    };
    // First, so that the turn is over before its process is ended for the move.
    policy.prependListener("change", followMode);
    try {
      followMode();
      signal.throwIfAborted();
      for (const id of transcript.unanswered) log.finish(id, UNFINISHED);
      const exchange = (): Promise<void> => this.exchange(session, turn, services);
      await (site ? site.during(gate, exchange) : exchange());
    } catch (error) {
      if (!site || error instanceof Halt || signal.aborted) throw error;
      if (site.fault !== undefined) throw site.fault ? new Error(site.fault) : new Restart("its sandbox had to");
      // An agent says little of why it could not connect.
      throw new Error([messageOf(error), ...site.draft.access.takeRefusals()].join("\n"), { cause: error });
    } finally {
      policy.off("change", followMode);
      over.abort();
      await services.settle();
      log.save();
    }
  }

  private async exchange(session: AgentSession, turn: Turn, services: Services): Promise<void> {
    const [{ transcript }, { profile, gate, log, files }] = [this, turn];
    const { root, disk } = files;
    const isNew = !session.isAlive;
    const place = isNew ? placeNote(root, disk !== undefined, session.copy, transcript.outside!.copy) : undefined;
    const remembers = !isNew || (await this.open(session, turn));
    const before = session.contextTokens;
    const prompt = await nextPrompt(transcript, gate, { remembers, place });
    const retract = disk ? undefined : announceTurn(this.environment.store, profile.name, session.id);
    const response = await session.prompt(prompt, turn, services).finally(retract);
    // Not every agent reports usage, which the stable protocol lacks.
    const { usage } = response as { usage?: { inputTokens?: number; outputTokens?: number } };
    const input = Number(usage?.inputTokens) || Math.max(session.contextTokens - before, 0);
    const output = Number(usage?.outputTokens) || 0;
    if (input + output > 0) log.emit({ type: "usage", input, output });
    const early = EARLY_ENDS[response.stopReason];
    if (early && transcript.queue.length === 0) throw new Halt(`${profile.label} ${early}.`);
  }

  /** Returns whether the agent knows the run so far. */
  private async open(session: AgentSession, { log, signal, profile }: Turn): Promise<boolean> {
    const { session: earlier, copy } = this.transcript.outside!;
    // A session keeps to the folder that it was opened in.
    const isLoaded = await session.open(copy === session.copy ? earlier : undefined, signal);
    const text = `${profile.label} cannot reopen its session. It starts afresh, with the messages above but not its calls.`;
    if (earlier !== undefined && !isLoaded) log.emit({ type: "notice", text });
    this.transcript.add({ type: "outside", agent: profile.name, session: session.id, copy: session.copy });
    return isLoaded;
  }
}
