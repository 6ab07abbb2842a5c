import type { Journal } from "../workspace/journal";
import type { ToolCall } from "../policy/effects";
import { messageOf } from "../base/errors";
import type { Verdict } from "../policy/verdict";
import type { Desk, Passage } from "./desk";
import { failed } from "./outcomes";
import { occasionFor, passageFor, unapplied, type Occasion, type Rehearsed } from "./rehearsals";
import { isUnstarted, unstarted, type Outcome, type Permit, type PreparedCall } from "./tool";
import type { Writer } from "./writer";

/** A call with valid arguments, which its first verdict did not deny. */
export interface Admitted {
  readonly id: string;
  readonly call: ToolCall;
  readonly verdict: Verdict;
}

/** Has a call decided, and then runs it: directly, or in the sandbox with a review of what it changed. */
export class Actor {
  constructor(
    private readonly desk: Desk,
    private readonly writer: Writer,
    private readonly journal: Journal,
  ) {}

  async act(
    { id, call, verdict }: Admitted,
    prepare: () => PreparedCall | Promise<PreparedCall>,
    onOutput: (text: string) => void,
    resumable = false,
  ): Promise<Outcome> {
    let why: string | undefined;
    let passage: Passage | undefined;
    try {
      const prepared = await prepare();
      const rehearse = async (occasion: Occasion): Promise<Outcome | undefined> => {
        if (!prepared.rehearse) throw unstarted("it cannot take this call.");
        const rehearsal = await prepared.rehearse(this.permit(id, onOutput), occasion === "preview");
        return this.review({ id, call, occasion, rehearsal });
      };
      // Where the sandbox cannot take a call, the call is decided anew, as it would be without one.
      const decideUncontained = (): Promise<Outcome> => {
        const outside = { ...call, args: { ...call.args, uncontained: true } };
        const admitted = { id, call: outside, verdict: this.desk.check([outside])[0]! };
        return this.act(admitted, () => ({ apply: (permit) => prepared.apply(permit) }), onOutput, resumable);
      };
      if (verdict.decision === "contain" && !prepared.rehearse) return await decideUncontained();
      const detour = prepared.rehearse && "preview";
      for (;;) {
        const prepareUndo: Passage["prepareUndo"] = (effects) => this.journal.prepare(effects);
        passage = { ids: [id], calls: [call], first: [verdict], detour, drafts: new Map(), prepareUndo };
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
        if (occasion) {
          const outcome = await rehearse(occasion).catch((error: unknown) => {
            if (clearance.verdict.decision === "contain" && isUnstarted(error)) return decideUncontained();
            throw error;
          });
          return outcome!;
        }
        if (!resumable) this.desk.options.ledger.starting([id]);
        const text = await passage.recording!.around(id, (leavesJob) =>
          prepared.apply(this.permit(id, onOutput, leavesJob)),
        );
        return { status: "done", why, text };
      }
    } catch (error) {
      return failed(error, this.desk.options, why);
    } finally {
      passage?.recording?.cancel();
    }
  }

  private permit(id: string, onOutput: (text: string) => void, leavesJob?: Permit["leavesJob"]): Permit {
    const { checker } = this.desk;
    const authorize = (further: ToolCall): Promise<void> => this.authorize(id, further);
    const isHidden = (path: string): boolean => checker.isHidden(path);
    return {
      id,
      signal: this.desk.options.signal,
      onOutput,
      leavesJob,
      authorize,
      isHidden,
      hiddenKey: checker,
    } as Permit;
  }

  /** Decides what a contained call changed. There is no outcome where the person went back to the call itself. */
  private async review(rehearsed: Rehearsed): Promise<Outcome | undefined> {
    const { id, occasion, rehearsal } = rehearsed;
    let outcome: Outcome | undefined;
    try {
      if (rehearsal.changed.length === 0 && occasion !== "preview")
        return (outcome = {
          status: "done",
          why: "it ran contained, and changed no project file",
          text: rehearsal.text,
        });
      const outcomeOf = await this.writer.write(
        passageFor(rehearsed, this.desk),
        async (review) => new Map([[id, await rehearsal.apply(review, this.journal)]]),
      );
      outcome = outcomeOf?.(id);
      if (outcome?.status !== "done") return outcome && unapplied(rehearsed, outcome);
      return { ...outcome, why: `it ran contained; ${outcome.why}`, text: `${rehearsal.text}\n${outcome.text}`.trim() };
    } finally {
      // What was written stays written, so a failure here must not pass for the call's own.
      await rehearsal.end(outcome?.status === "done").catch((error: unknown) => {
        this.desk.options.approver.warn?.(`The sandbox could not tidy up after a command: ${messageOf(error)}`);
      });
    }
  }

  private tellUnpreviewed(error: unknown): undefined {
    if (!this.desk.options.signal.aborted)
      this.desk.options.approver.warn?.(
        `The preview failed, and changed nothing. ${messageOf(error).split("\n").at(-1)}`,
      );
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
}
