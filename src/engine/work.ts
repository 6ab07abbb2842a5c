import path from "node:path";
import { Halt } from "../agent/agent";
import { closeCalls } from "../agent/calls";
import { compact } from "../agent/compaction";
import type { RunResult, Task } from "../agent/events";
import { converse } from "../agent/loop";
import { MAIN, type Transcript } from "../agent/transcript";
import { messageOf } from "../base/errors";
import { oneLine } from "../base/text";
import { OutsideAgent } from "../bridges/acp/outside-agent";
import type { Model } from "../models/model";
import type { DraftResult } from "../workspace/draft/report";
import type { Scan } from "../workspace/draft/scan";
import { recover } from "../workspace/journal";
import type { AgentParts, AgentRun, TurnParts } from "./agent-run";
import { openReviewIn, reviewRound, type Round } from "./draft-rounds";
import { ownAgent } from "./own-agent";

export interface ReviewOptions {
  /** The agent is not started, so feedback or a conflict leaves the draft waiting. */
  readonly isFinal?: boolean;
}

/** What is done before, or in place of, a turn of the agent. */
export interface Errand {
  readonly review?: ReviewOptions;
  readonly compacts?: boolean;
}

/** A conversation's work: the agent's turns and the draft's reviews, in alternation until neither has more to do. */
export class Work {
  private outside: OutsideAgent | undefined;
  private reviewing: AbortController | undefined;
  private toldOutputs: string | undefined;
  private lastScan: Scan | undefined;

  /** `onChange` hears when a review begins or ends. */
  constructor(
    private readonly project: AgentParts,
    private readonly run: AgentRun,
    private readonly transcript: Transcript,
    private readonly onChange: () => void,
  ) {}

  get isInReview(): boolean {
    return this.reviewing !== undefined;
  }

  /** The agent then goes on. */
  endReview(): void {
    this.reviewing?.abort();
  }

  /** Ends the process of another vendor's agent. */
  endAgent(): void {
    this.outside?.stop();
  }

  /** Never throws. */
  async carryOut(model: Model | undefined, { review, compacts }: Errand): Promise<RunResult> {
    const { transcript, run } = this;
    const { signal } = run;
    let result: RunResult = { status: "done" };
    let draft: DraftResult | undefined;
    try {
      await recover(this.project.storeFolder);
      const parts = await run.beginTurn(transcript, !transcript.outside);
      if (compacts) await this.summarise(model);
      let takeTurn: (() => Promise<void>) | undefined;
      for (
        let isAgentsTurn = !review && !compacts, isAsked = review !== undefined;
        ;
        isAgentsTurn = true, isAsked = false
      ) {
        if (isAgentsTurn) await (takeTurn ??= await this.agentFor(parts, model))();
        if (transcript.queue.length > 0 && !review?.isFinal) continue;
        if (!isAsked && !(isAgentsTurn && run.workspace.draft?.holdsAll && !transcript.isAsking)) break;
        const round = await this.review(parts, review?.isFinal);
        signal.throwIfAborted();
        draft = round.result;
        if (review?.isFinal || (!round.goesOn && transcript.queue.length === 0)) break;
      }
    } catch (error) {
      const { needs } = (error ?? {}) as Pick<RunResult, "needs">;
      const status = error instanceof Halt ? "stopped" : "failed";
      result = signal.aborted ? { status: "stopped" } : { status, error: messageOf(error), ...(needs && { needs }) };
    }
    // `withLeftDraft` cannot wait for a scan, and would hold up the event loop with one of its own.
    this.lastScan = draft || signal.aborted ? undefined : await run.workspace.draft?.rescan().catch(() => undefined);
    return { ...result, ...(draft && { draft }) };
  }

  /** A draft is never left without a word. */
  withLeftDraft(result: RunResult): RunResult {
    const { draft } = this.run.workspace;
    if (result.draft || !draft?.hasChanges(this.lastScan)) return result;
    if (!draft.holdsAll && draft.outputs.join() !== this.toldOutputs) {
      this.toldOutputs = draft.outputs.join();
      const names = draft.outputs.map((top) => path.relative(draft.stored.record.trees[0]!, top)).join(", ");
      const held = names ? `git-ignored output (${oneLine(names, 300)})` : "changes of a background job";
      const text = `The sandbox holds ${held}. It is kept as a draft, to apply or discard.`;
      this.transcript.emit({ type: "notice", text });
    }
    return { ...result, draft: { id: this.run.id, status: "waiting" } };
  }

  private async agentFor(parts: TurnParts, model: Model | undefined): Promise<() => Promise<void>> {
    const { project, transcript, run } = this;
    if (transcript.outside) {
      const outside = (this.outside ??= new OutsideAgent(transcript, parts.environment));
      return () => outside.takeTurn(parts.context);
    }
    // A draft that holds nothing starts from the workspace as it is now.
    const { workspace } = run;
    const isFresh = !workspace.hasDraft;
    const agent = await ownAgent(project, transcript, parts, model);
    const { draft } = workspace;
    if (!isFresh && draft?.holdsAll && !draft.hasChanges(await draft.scan())) await draft.update();
    return () => converse(agent);
  }

  private async summarise(given: Model | undefined): Promise<void> {
    const { transcript, run, project } = this;
    if (transcript.messagesOf(MAIN).length <= 2)
      return transcript.emit({ type: "notice", text: "The conversation is too short to summarise." });
    const model = given ?? (await project.host.model());
    await compact({ transcript, thread: MAIN, signal: run.signal, model: () => Promise.resolve(model) });
  }

  private async review({ context }: TurnParts, isFinal = false): Promise<Round> {
    const ended = (this.reviewing = new AbortController());
    this.onChange();
    try {
      const signal = AbortSignal.any([context.signal, ended.signal]);
      return await reviewRound(this.transcript, { ...context, signal }, isFinal);
    } catch (error) {
      if (ended.signal.aborted) return { goesOn: true };
      throw error;
    } finally {
      this.reviewing = undefined;
      this.onChange();
    }
  }
}

/** Takes back the `unread` messages, and leaves no call or review without an outcome before the end. */
export function endTurn(transcript: Transcript, unread: readonly Task[], conclude: () => RunResult): void {
  for (const task of unread) transcript.withdraw(task);
  closeCalls(transcript, MAIN);
  const id = openReviewIn(transcript);
  if (id) transcript.emit({ type: "outcome", id, outcome: { status: "cancelled", text: "" } });
  transcript.emit({ type: "end", ...conclude() });
}
