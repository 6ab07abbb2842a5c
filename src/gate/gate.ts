import { prettifyError } from "zod";
import type { CallResult, Review } from "../changes/apply-staged";
import type { Documents } from "../changes/documents";
import type { Journal } from "../changes/journal";
import { Stage } from "../changes/stage";
import type { ToolCall } from "../policy/effects";
import { messageOf } from "../policy/errors";
import type { Mode } from "../policy/modes";
import type { Verdict } from "../policy/verdict";
import type { Answer } from "./approver";
import { deadlineFor, type Deadline } from "./deadlines";
import { Desk, type DeskOptions, type Passage } from "./desk";
import { editsIn } from "./drafts";
import { CANCELLED, denied, isSecretInSearch, STALE, useGrepTool } from "./outcomes";
import { occasionFor, passageFor, unapplied, type Occasion, type Rehearsed } from "./rehearsals";
import { callOf, type ActionTool, type FileTool, type Outcome, type Permit, type PreparedCall } from "./tool";
import { asking } from "./verdicts";

export interface GateOptions extends DeskOptions {
  readonly journal: Journal;
  readonly documents: Documents;
}

export interface Submission<Kind> {
  readonly id: string;
  readonly tool: Kind;
  readonly input: unknown;
}

interface Admitted {
  readonly id: string;
  readonly call: ToolCall;
  readonly verdict: Verdict;
}

type OutcomeOf = (id: string) => Outcome;

const PLAN = "Plan.md";

/** The one way from a tool call to its effect: prepare, decide, ask, apply. No method that passes a call throws. */
export class Gate {
  private readonly desk: Desk;
  private readonly written: string[] = [];

  constructor(private readonly options: GateOptions) {
    this.desk = new Desk(options);
  }

  get mode(): Mode {
    return this.desk.mode;
  }

  forSubagent(name: string, mode: Mode): Gate {
    return new Gate({ ...this.options, agent: { name, mode } });
  }

  /** The files that were edited since this was last asked. */
  takeWritten(): string[] {
    return this.written.splice(0);
  }

  /** Whether the agent could read this file without asking. */
  mayRead(path: string): boolean {
    return this.desk.check([{ tool: "read_file", args: { path } }])[0]!.decision === "allow";
  }

  async pass(submission: Submission<ActionTool>, onOutput: (text: string) => void): Promise<Outcome> {
    const admitted = this.admit(submission);
    if ("status" in admitted) return admitted;
    const { tool } = submission;
    return this.act(admitted, () => tool.prepare(admitted.call.args), onOutput, tool.resumable);
  }

  /**
   * The edits of one turn: one review, and one write. `base` is what they were staged from before a restart. A call that
   * is denied, or cannot be staged, drops out alone.
   */
  async passChanges(submissions: readonly Submission<FileTool>[], base?: string): Promise<Outcome[]> {
    const stage = new Stage(this.options.documents);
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
    return submissions.map(({ id }) => outcomes.get(id) ?? outcomeOf?.(id) ?? STALE);
  }

  /** Has the person approve a plan, which ends plan mode. There is no answer where they left that mode themselves. */
  async reviewPlan(id: string, text: string): Promise<{ answer?: Answer; plan: string }> {
    const { live } = this.options.policy;
    if (this.desk.nobodyAnswers) return { answer: { choice: "reject", unseen: true }, plan: text };
    const call = { tool: "present_plan", args: {} };
    const attachment = { name: PLAN, text, editable: true };
    const subject = {
      kind: "plan",
      callIds: [id],
      calls: [call],
      verdict: asking("has a plan"),
      attachment,
      deadline: this.timeout,
    } as const;
    const { answer, drafts } = await this.desk.wait(subject, () => live.mode !== "plan");
    this.options.signal.throwIfAborted();
    if (answer?.choice === "once" && !answer.unseen) live.setMode(answer.acceptEdits ? "accept_edits" : "default");
    return { answer, plan: drafts.get(PLAN) ?? text };
  }

  /** Asks whether the run may go on. `action` completes "The agent …". */
  async askToContinue(id: string, action: string): Promise<Answer> {
    const nobodyAsks = (): boolean => this.desk.nobodyAnswers || this.options.policy.live.mode === "dont_ask";
    const subject = {
      kind: "question",
      callIds: [id],
      calls: [{ tool: "continue", args: {} }],
      verdict: asking(action),
      deadline: this.timeout,
    } as const;
    const { answer } = nobodyAsks() ? {} : await this.desk.wait(subject, nobodyAsks);
    return answer ?? { choice: "reject" };
  }

  private get timeout(): Deadline | undefined {
    return deadlineFor(asking(""), this.options.policy.live.get("timeout") ?? 0);
  }

  private admit({ id, tool, input }: Submission<ActionTool | FileTool>): Admitted | Outcome {
    const parsed = tool.schema.safeParse(input);
    if (!parsed.success) return { status: "failed", text: `Invalid arguments:\n${prettifyError(parsed.error)}` };
    const call = callOf(tool, parsed.data);
    const verdict = this.desk.check([call])[0]!;
    const { error } = this.options.policy.live;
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

  private async act(
    { id, call, verdict }: Admitted,
    prepare: () => PreparedCall | Promise<PreparedCall>,
    onOutput: (text: string) => void,
    resumable = false,
  ): Promise<Outcome> {
    const { ledger, journal } = this.options;
    let why: string | undefined;
    try {
      const prepared = await prepare();
      const rehearse = async (occasion: Occasion): Promise<Outcome | undefined> => {
        if (!prepared.rehearse) throw new Error("This call cannot run contained, so it did not run.");
        const rehearsal = await prepared.rehearse(this.permit(id, onOutput), occasion === "preview");
        return this.review({ id, call, occasion, rehearsal });
      };
      const detour = prepared.rehearse && "preview";
      for (;;) {
        const passage = { ids: [id], calls: [call], first: [verdict], detour, drafts: new Map() } as const;
        const clearance = await this.desk.clear(passage);
        if ("refusals" in clearance) {
          if (!clearance.isDetour) return clearance.refusals[0]!;
          // Where the preview fails or is dropped, the command is still to be answered.
          const outcome = await rehearse("preview").catch((error: unknown) => this.tellUnpreviewed(error));
          if (outcome) return outcome;
          continue;
        }
        why = clearance.whys[0];
        const occasion = occasionFor(clearance.verdict, prepared);
        if (occasion) return (await rehearse(occasion))!;
        if (!resumable) ledger.starting([id]);
        const apply = (): Promise<string> => prepared.apply(this.permit(id, onOutput));
        return { status: "done", why, text: await journal.around(id, clearance.verdict.effects, apply) };
      }
    } catch (error) {
      return this.failure(error, why);
    }
  }

  private permit(id: string, onOutput: (text: string) => void): Permit {
    const { checker } = this.desk;
    const authorize = (further: ToolCall): Promise<void> => this.authorize(id, further);
    const isHidden = (path: string): boolean => checker.isHidden(path);
    return { id, signal: this.options.signal, onOutput, authorize, isHidden, hiddenKey: checker } as Permit;
  }

  /** Decides what a contained call changed. There is no outcome where the person went back to the call itself. */
  private async review(rehearsed: Rehearsed): Promise<Outcome | undefined> {
    const { id, occasion, rehearsal } = rehearsed;
    let outcome: Outcome | undefined;
    try {
      if (rehearsal.changed.length === 0 && occasion !== "preview")
        return (outcome = { status: "done", why: "it ran contained, and changed no file", text: rehearsal.text });
      const outcomeOf = await this.write(
        passageFor(rehearsed, this.desk),
        async (review) => new Map([[id, await rehearsal.apply(review, this.options.journal)]]),
      );
      outcome = outcomeOf?.(id);
      if (outcome?.status !== "done") return outcome && unapplied(rehearsed, outcome);
      return { ...outcome, why: `it ran contained; ${outcome.why}`, text: `${rehearsal.text}\n${outcome.text}`.trim() };
    } finally {
      await rehearsal.end(outcome?.status === "done");
    }
  }

  private tellUnpreviewed(error: unknown): undefined {
    if (!this.options.signal.aborted)
      this.options.approver.warn?.(`The preview failed, and changed nothing. ${messageOf(error).split("\n").at(-1)}`);
  }

  private async authorize(id: string, call: ToolCall): Promise<void> {
    const clearance = await this.desk.clear({
      ids: [id],
      calls: [call],
      first: this.desk.check([call]),
      drafts: new Map(),
    });
    if ("refusals" in clearance)
      throw Object.assign(new Error(clearance.refusals[0]!.text), { needs: clearance.refusals[0]!.needs });
  }

  /** Returns nothing where the call is now part of the stage. */
  private async stage(admitted: Admitted, tool: FileTool, stage: Stage): Promise<Outcome | undefined> {
    const { id, call, verdict } = admitted;
    try {
      await stage.attempt(id, () => tool.stage(call.args, stage));
      return undefined;
    } catch (error) {
      if (verdict.decision === "allow" || !verdict.reasons.some(({ effect }) => effect.kind === "read"))
        return this.failure(error);
      // Why it failed can reveal what the file holds, so that waits until the read is approved.
      return this.act(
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
    return this.write(passage, (review) => stage.apply(review, this.options.journal));
  }

  /** Has changes decided, and writes them. Gives nothing after a detour. */
  private async write(
    passage: Passage,
    apply: (review: Review) => Promise<Map<string, CallResult>>,
  ): Promise<OutcomeOf | undefined> {
    const { ledger, signal } = this.options;
    try {
      const clearance = await this.desk.clear(passage);
      if ("refusals" in clearance) {
        if (clearance.isDetour) return undefined;
        const refusal = clearance.refusals[0]!;
        if (refusal.status === "denied") this.tellUnwritten(passage, `The change is now denied: it ${refusal.why}.`);
        else if (passage.asked?.answer?.by)
          this.tellUnwritten(passage, `The change was rejected by ${passage.asked.answer.by}.`);
        return (id) => clearance.refusals[passage.ids.indexOf(id)]!;
      }
      ledger.starting(passage.ids);
      const { checker } = this.desk;
      const results = await apply({ drafts: passage.drafts, isHidden: (path) => checker.isHidden(path) });
      for (const { path } of passage.changes?.files ?? []) this.written.push(path);
      return (id) => {
        const { text, rejected } = results.get(id)!;
        return rejected
          ? { status: "rejected", text }
          : { status: "done", why: clearance.whys[passage.ids.indexOf(id)], text };
      };
    } catch (error) {
      this.tellUnwritten(passage, signal.aborted ? CANCELLED.text : messageOf(error).split("\n")[0]!);
      return () => this.failure(error);
    }
  }

  /** Whoever approved or edited a change takes it for written. */
  private tellUnwritten({ changes, asked, drafts }: Passage, why: string): void {
    const edited = editsIn(changes, drafts);
    if (edited.length > 0 || (asked?.answer && asked.answer.choice !== "reject"))
      this.options.approver.warn?.(why, edited);
  }

  private failure(error: unknown, why?: string): Outcome {
    if (this.options.signal.aborted) return CANCELLED;
    // An approval that nobody could give a subagent, or a redirect, ends the run like any other.
    const { needs } = (error ?? {}) as Pick<Outcome, "needs">;
    return {
      status: "failed",
      why,
      text: messageOf(error),
      ...(needs && !this.options.dryRun && { needs, endsRun: true }),
    };
  }
}
