import { prettifyError } from "zod";
import type { ReviewerEdits } from "../workspace/change-set";
import type { Documents } from "../workspace/documents";
import type { Journal } from "../workspace/journal";
import { Stage } from "../workspace/stage";
import { messageOf } from "../base/errors";
import type { Mode } from "../policy/modes";
import type { Verdict } from "../policy/verdict";
import { Actor, type Admitted } from "./actor";
import type { Answer } from "./approver";
import { Desk, type DeskOptions, type Passage } from "./desk";
import { denied, failed, isSecretInSearch, STALE, useGrepTool } from "./outcomes";
import { vouchFor, type CarryOut, type OutsideAction } from "./outside";
import { Questions } from "./questions";
import { objectionToMasks, Secrets } from "./secrets";
import { callOf, type ActionTool, type FileTool, type Outcome } from "./tool";
import { combined, onlyReads } from "./verdicts";
import { Writer, type OutcomeOf } from "./writer";

export interface GateOptions extends DeskOptions {
  readonly journal: Journal;
  readonly documents: Documents;
}

export interface Submission<Kind> {
  readonly id: string;
  readonly tool: Kind;
  readonly input: unknown;
}

/** The one way from a tool call to its effect: prepare, decide, ask, apply. No method that passes a call throws. */
export class Gate {
  /** Every outcome is masked here. Any other text for a model must be passed through this. */
  readonly secrets: Secrets;
  private readonly desk: Desk;
  private readonly writer: Writer;
  private readonly actor: Actor;
  private readonly questions: Questions;

  constructor(private readonly options: GateOptions) {
    this.secrets = Secrets.of(options.policy, options.run);
    this.desk = new Desk(options);
    this.writer = new Writer(this.desk);
    this.actor = new Actor(this.desk, this.writer, options.journal);
    this.questions = new Questions(this.desk);
  }

  get mode(): Mode {
    return this.desk.mode;
  }

  forSubagent(name: string, mode: Mode): Gate {
    return new Gate({ ...this.options, agent: { name, mode } });
  }

  /** The files that were edited since this was last asked. */
  takeWritten(): string[] {
    return this.writer.written.splice(0);
  }

  /** Whether the agent could read this file without asking. */
  mayRead(path: string): boolean {
    return this.desk.check([{ tool: "read_file", args: { path } }])[0]!.decision === "allow";
  }

  async pass(submission: Submission<ActionTool>, onOutput: (text: string) => void): Promise<Outcome> {
    const admitted = this.admit(submission);
    if ("status" in admitted) return admitted;
    const { tool } = submission;
    const { call, verdict } = admitted;
    const objection = verdict.effects.every(onlyReads) ? undefined : objectionToMasks(call.args);
    if (objection) return { status: "failed", text: objection };
    await this.secrets.learn(verdict);
    const outcome = await this.actor.act(admitted, () => tool.prepare(call.args), onOutput, tool.resumable);
    await this.secrets.learn(verdict);
    return this.masked(outcome, verdict);
  }

  /**
   * The edits of one turn: one review, and one write. `base` is what they were staged from before a restart. A call that
   * is denied, or cannot be staged, drops out alone.
   */
  async passChanges(submissions: readonly Submission<FileTool>[], base?: string): Promise<Outcome[]> {
    await this.secrets.learn();
    const stage = new Stage(this.options.documents, this.secrets.restore);
    const outcomes = new Map<string, Outcome>();
    const staged: Admitted[] = [];
    for (const submission of submissions) {
      const admitted = this.admit(submission);
      const outcome = "status" in admitted ? admitted : await this.stage(admitted, submission.tool, stage);
      if (outcome) outcomes.set(submission.id, outcome);
      else staged.push(admitted as Admitted);
    }
    const isStale = staged.length > 0 && base !== undefined && base !== stage.base;
    if (isStale) this.options.approver.warn?.("A proposal was dropped: its files changed while the window was closed.");
    const outcomeOf = staged.length === 0 || isStale ? undefined : await this.writeStage(staged, stage);
    if (outcomeOf) await this.secrets.learn(combined(staged.map(({ verdict }) => verdict)));
    return submissions.map(({ id }) => this.masked(outcomes.get(id) ?? outcomeOf?.(id) ?? STALE));
  }

  /** `carryOut` lets the other agent go ahead, and ends when it is done. What it changes meanwhile can be undone. */
  async passOutside(action: OutsideAction, carryOut: CarryOut): Promise<Outcome> {
    const held = action.changes?.files.map(({ before = "" }) => before);
    const objection = objectionToMasks([action.calls.map(({ args }) => args), action.changes], held);
    if (objection) return { status: "failed", text: objection };
    let why: string | undefined;
    let used: ReviewerEdits | undefined;
    try {
      const vouched = await vouchFor(this.desk, action, (effects) => this.options.journal.prepare(effects));
      if ("status" in vouched) return vouched;
      why = vouched.why;
      const text = await vouched.recording!.around(action.id, async () => {
        await this.secrets.learn(vouched.verdict);
        return carryOut(vouched.drafts, vouched.verdict, () => (used = vouched.drafts));
      });
      await this.secrets.learn(vouched.verdict);
      return this.masked({ status: "done", why, text }, vouched.verdict);
    } catch (error) {
      return this.masked(failed(error, this.options, why));
    } finally {
      this.options.approver.concluded?.([action.id], used);
    }
  }

  reviewPlan(id: string, text: string): Promise<{ answer?: Answer; plan: string }> {
    return this.questions.reviewPlan(id, text);
  }

  askToContinue(id: string, action: string): Promise<Answer> {
    return this.questions.askToContinue(id, action);
  }

  /** Only a call that was let through has a `why` beside its result. */
  private masked(outcome: Outcome, verdict?: Verdict): Outcome {
    const { status, why, text } = outcome;
    const hasPassed = why !== undefined && (status === "done" || status === "failed");
    return { ...outcome, text: this.secrets.mask(text, hasPassed ? verdict : undefined) };
  }

  private admit({ id, tool, input }: Submission<ActionTool | FileTool>): Admitted | Outcome {
    const parsed = tool.schema.safeParse(input);
    if (!parsed.success) return { status: "failed", text: `Invalid arguments:\n${prettifyError(parsed.error)}` };
    const call = callOf(tool, parsed.data);
    const verdict = this.desk.check([call])[0]!;
    const { error } = this.options.policy.config;
    if (error) return { status: "failed", text: error, endsRun: true };
    const isSearch = verdict.decision === "ask" && verdict.reasons.some(isSecretInSearch);
    if (verdict.decision !== "deny" && !isSearch) return { id, call, verdict };
    try {
      this.desk.record({ id, call, verdict, result: "denied" });
    } catch {
      // The call does not run either way.
    }
    return isSearch ? useGrepTool(verdict) : denied(verdict);
  }

  /** Returns nothing where the call is now part of the stage. */
  private async stage(admitted: Admitted, tool: FileTool, stage: Stage): Promise<Outcome | undefined> {
    const { id, call, verdict } = admitted;
    try {
      await stage.attempt(id, () => tool.stage(call.args, stage));
      return undefined;
    } catch (error) {
      if (verdict.decision === "allow" || !verdict.reasons.some(({ effect }) => effect.kind === "read"))
        return failed(error, this.options);
      // Why it failed can reveal what the file holds, so that waits until the read is approved.
      return this.actor.act(
        admitted,
        () => ({ apply: () => Promise.reject(new Error(messageOf(error))) }),
        () => undefined,
      );
    }
  }

  private writeStage(staged: readonly Admitted[], stage: Stage): Promise<OutcomeOf | undefined> {
    const passage: Passage = {
      ids: staged.map(({ id }) => id),
      calls: staged.map(({ call }) => call),
      first: staged.map(({ verdict }) => verdict),
      changes: stage.changes,
      base: stage.base,
      drafts: new Map(),
    };
    return this.writer.write(passage, (review) => stage.apply(review, this.options.journal));
  }
}
