import { once } from "node:events";
import type { ChangeSet, ReviewerEdits } from "../workspace/change-set";
import type { Recording, Uncovered } from "../workspace/journal";
import type { Checker } from "../check/checker";
import type { RunPolicy } from "../config/run-policy";
import { onlyLooks, type Effect, type ToolCall } from "../policy/effects";
import { messageOf } from "../base/errors";
import { isLooser, type Mode } from "../policy/modes";
import type { Verdict } from "../policy/verdict";
import type { Answer, ApprovalRequest, Approver, Attachment, Detour } from "./approver";
import type { BeyondUndo } from "./beyond-undo";
import { deadlineFor, type Deadline } from "./deadlines";
import { isEdited, isFromElsewhere } from "./reviewer-edits";
import { withOmissions } from "./omissions";
import { CANCELLED, denied, notRunInDryRun, rejected, unattended, whyAllowed, whyApproved } from "./outcomes";
import type { DecisionRecord, Recorder } from "./recorder";
import { createRequest } from "./request";
import type { Outcome } from "./tool";
import { asksNoMore, combined, insisted, onlyReads, sameFiles, tightened } from "./verdicts";
import { WaitingRoom } from "./waiting-room";

/** Hears how far each call got, so that a run that is cut off can go on without doing anything twice. */
export interface Ledger {
  /** `base` stands for the files that the proposal was made from. */
  waiting(ids: readonly string[], base: string | undefined): void;
  /** The calls do not run if this throws. */
  starting(ids: readonly string[]): void;
}

export interface DeskOptions {
  readonly run: string;
  readonly policy: RunPolicy;
  readonly approver: Approver;
  readonly ledger: Ledger;
  readonly record?: Recorder;
  readonly beyondUndo?: BeyondUndo;
  /** Checks a call against guardrails, if there are any, and gives its objection. */
  readonly screen?: (request: () => ApprovalRequest, signal: AbortSignal) => Promise<string | undefined> | undefined;
  readonly signal: AbortSignal;
  /** Only allowed reads run, and nothing is asked. */
  readonly dryRun?: boolean;
  /** A subagent, and the most that it may do, which the person's mode caps in turn. Or another vendor's agent, with no mode. */
  readonly agent?: { readonly name: string; readonly mode?: Mode };
}

/** Calls on their way to one decision. Each list has an item for each call. */
export interface Passage {
  readonly ids: readonly string[];
  readonly calls: readonly ToolCall[];
  /** The verdicts from which the changes were prepared. */
  readonly first: readonly Verdict[];
  readonly changes?: ChangeSet;
  readonly base?: string;
  readonly attachment?: Attachment;
  /** It is reviewed even where rules allow it. */
  readonly isAlwaysAsked?: boolean;
  /** What the person may do in place of answering. */
  readonly detour?: Detour["kind"];
  /** Set for a call that changes files by itself, so that undo must look at them first. */
  readonly prepareUndo?: (effects: readonly Effect[]) => Promise<Recording>;
  /** Made anew after each wait. */
  recording?: Recording;
  /** What undo could not take back, and the person must agree to. */
  uncovered?: readonly Uncovered[];
  /** The verdicts that were shown, and what was said to them. */
  asked?: { readonly verdicts: readonly Verdict[]; answer?: Answer };
  drafts: ReviewerEdits;
  /** Set once the guardrails were checked. */
  screened?: { readonly objection?: string };
}

/** For each call, why it may go ahead, or else its outcome. Where the person took a detour, nothing was approved. */
export type Clearance =
  | { readonly verdict: Verdict; readonly whys: readonly string[] }
  | { readonly refusals: readonly Outcome[]; readonly isDetour?: boolean };

/** Decides calls, and asks where policy says so. */
export class Desk {
  readonly room: WaitingRoom = new WaitingRoom(this);

  constructor(readonly options: DeskOptions) {}

  get mode(): Mode {
    const { agent, policy } = this.options;
    return agent?.mode && isLooser(policy.config.mode, agent.mode) ? agent.mode : policy.config.mode;
  }

  get checker(): Checker {
    return this.options.policy.checkerIn(this.mode);
  }

  /** Whether a request can only wait for a countdown. */
  get nobodyAnswers(): boolean {
    return this.options.approver.isAbsent === true || this.options.dryRun === true;
  }

  check(calls: readonly ToolCall[]): Verdict[] {
    this.options.policy.config.refresh();
    return calls.map((call) => this.options.policy.check(call, this.mode));
  }

  record(decided: Omit<DecisionRecord, "run" | "agent" | "mode">): void {
    const { record, run, agent, dryRun } = this.options;
    if (!dryRun) record?.({ ...decided, run, agent: agent?.name, mode: this.mode });
  }

  /** A request that a stop or an error cuts short is logged too. */
  async clear(passage: Passage): Promise<Clearance> {
    try {
      const clearance = await this.decide(passage);
      if ("refusals" in clearance) passage.recording?.cancel();
      return clearance;
    } catch (error) {
      passage.recording?.cancel();
      const answer = { choice: "reject", by: "an error", feedback: messageOf(error), unseen: true } as const;
      const asked = passage.asked && { ...passage.asked, answer };
      const result = this.options.signal.aborted ? "unanswered" : "rejected";
      if (asked) this.recordAll({ ...passage, asked }, asked.verdicts, result);
      throw error;
    }
  }

  /** Files, rules and the mode may change during each wait, so its last step is always a decision. */
  private async decide(passage: Passage): Promise<Clearance> {
    const { policy, approver, signal, dryRun } = this.options;
    const { calls, first, changes } = passage;
    for (let noted = false; ;) {
      signal.throwIfAborted();
      const checked = this.check(calls);
      const verdicts = this.verdictsOn(passage, checked);
      const verdict = combined(verdicts);
      const refuse = (result: DecisionRecord["result"], refusal: Outcome): Clearance => {
        this.recordAll(passage, verdicts, result);
        return { refusals: calls.map(() => refusal) };
      };
      if (policy.config.error && !this.nobodyAnswers) {
        // Failing now would lose the review, for what is most often a slip in typing a rule.
        approver.warn?.(`The call waits until the settings load. ${policy.config.error}`);
        while (policy.config.error) await once(policy.config, "change", { signal });
        continue;
      }
      if (verdict.decision === "deny") return refuse("denied", denied(verdict));
      if (dryRun && !(verdict.decision === "allow" && verdict.effects.every(onlyLooks)))
        return { refusals: verdicts.map(notRunInDryRun) };
      if (changes && !sameFiles(combined(first), verdict)) throw new Error("A path now leads elsewhere. Try again.");
      const screening =
        passage.screened || verdict.effects.every(onlyReads) ? undefined : this.screen(passage, verdict);
      if (screening) {
        passage.screened = { objection: await screening };
        continue;
      }
      if (verdict.decision === "contain") {
        this.recordAll(passage, verdicts, "contained");
        return { verdict, whys: ["it ran contained"] };
      }
      if (passage.prepareUndo && !passage.recording) {
        passage.recording = await passage.prepareUndo(verdict.effects);
        const asks = this.mode === "bypass_permissions" ? "never" : this.mayAsk ? "all" : "named";
        passage.uncovered = this.options.beyondUndo?.sort(passage.recording.uncovered, asks);
        continue;
      }
      const { answer, verdicts: shown = [] } = passage.asked ?? {};
      const approved = answer && combined(shown);
      const isApproved = approved && asksNoMore(verdict, approved, answer.unseen);
      if (verdict.decision === "allow" || isApproved) {
        // What a countdown or a model approved, no person has seen.
        const noting: Promise<void> | undefined = noted
          ? undefined
          : policy.config.noteScripts(verdict, answer?.unseen ? undefined : approved);
        if (noting) {
          noted = await noting.then(() => true);
          continue;
        }
        if (answer) this.options.beyondUndo?.accept(passage.uncovered ?? []);
        this.recordAll(passage, answer ? shown : verdicts, answer ? "approved" : "allowed");
        return {
          // Overruling a guardrail lets a contained call go on, and does not let it out.
          verdict: passage.screened?.objection === undefined ? verdict : combined(checked),
          whys: verdicts.map((own, at) =>
            answer && shown[at]!.decision === "ask" ? whyApproved(shown[at]!, answer) : whyAllowed(own),
          ),
        };
      }
      const deadline = deadlineFor(verdict, policy.config.get("timeout") ?? 0, this.mayCountDown);
      if (this.nobodyAnswers && deadline?.choice !== "once") return refuse("unanswered", unattended(verdict));
      passage.recording?.cancel();
      passage.recording = undefined;
      const detoured = new AbortController();
      const given = await this.ask(passage, verdicts, deadline, detoured);
      if (detoured.signal.aborted && !given) {
        if (passage.detour === "preview") this.recordAll(passage, verdicts, "contained");
        return { refusals: calls.map(() => CANCELLED), isDetour: true };
      }
      if (given?.choice === "reject" && given.isFault) return refuse("unanswered", unattended(verdict, given.feedback));
      if (given?.choice === "reject") return refuse("rejected", rejected(given));
    }
  }

  private get mayCountDown(): boolean {
    return this.options.policy.config.get("backend") !== "secure";
  }

  private get mayAsk(): boolean {
    return this.mode !== "dont_ask" && this.mode !== "bypass_permissions" && !this.nobodyAnswers;
  }

  private verdictsOn(passage: Passage, checked = this.check(passage.calls)): Verdict[] {
    const { screened, isAlwaysAsked, uncovered = [] } = passage;
    const decision = this.mode === "dont_ask" ? "deny" : "ask";
    const given = checked
      .map((verdict) => (isAlwaysAsked ? insisted(verdict, decision) : verdict))
      .map((verdict) => this.options.beyondUndo?.tightened(verdict, uncovered, decision) ?? verdict);
    const verdicts = this.mode === "bypass_permissions" ? checked : withOmissions(given, passage, this.mayAsk);
    const objection = screened?.objection;
    return objection === undefined
      ? verdicts
      : verdicts.map((verdict) => tightened(verdict, objection, this.mayAsk ? "ask" : "deny"));
  }

  private screen({ ids, calls, changes }: Passage, verdict: Verdict): Promise<string | undefined> | undefined {
    const { screen, agent, policy, signal } = this.options;
    const subject = { kind: "call", callIds: ids, calls, verdict, changes } as const;
    return screen?.(() => createRequest("", agent, subject, this.checker, policy.config), signal);
  }

  private async ask(
    passage: Passage,
    verdicts: readonly Verdict[],
    deadline: Deadline | undefined,
    detoured: AbortController,
  ): Promise<Answer | undefined> {
    const { policy, approver } = this.options;
    const { ids, calls, changes, attachment, base, detour: kind } = passage;
    const verdict = combined(verdicts);
    const isOffered = kind === "back" || (kind === "preview" && verdict.containable);
    const detour = isOffered ? { kind, take: () => detoured.abort() } : undefined;
    const isDecided = (): boolean => {
      const now = combined(this.verdictsOn(passage));
      // A restriction that came meanwhile ends a countdown.
      const stopsCountdown = deadline?.choice === "once" && deadlineFor(now, 0, this.mayCountDown)?.choice !== "once";
      return (now.decision !== "ask" || stopsCountdown) && !policy.config.error;
    };
    passage.asked = { verdicts };
    const { answer: given, drafts } = await this.room.wait(
      { kind: "call", callIds: ids, calls, verdict, changes, attachment, deadline, detour },
      isDecided,
      { base, detoured: detoured.signal, onFault: (edits) => (passage.drafts = edits) },
    );
    // Without a watcher on the files, nothing has looked at them since the countdown began.
    const answer = given?.unseen && given.choice !== "reject" && isDecided() ? undefined : given;
    const isElsewhere = isFromElsewhere(answer) && answer.choice !== "reject" && isEdited(changes, drafts);
    if (isElsewhere) approver.warn?.(`The proposal was approved by ${answer.by}.`);
    passage.drafts = isElsewhere ? new Map() : drafts;
    passage.asked.answer = answer;
    if (answer?.choice === "always") {
      await policy.grant(answer.grants ?? verdict.grants).catch((error: unknown) => {
        approver.warn?.(`The call goes ahead once, but its grant was not saved: ${messageOf(error)}`);
      });
    }
    return answer;
  }

  private recordAll(
    { ids, calls, changes, drafts, asked }: Passage,
    verdicts: readonly Verdict[],
    result: DecisionRecord["result"],
  ): void {
    const answer = result === "approved" || result === "rejected" ? asked?.answer : undefined;
    for (const [at, id] of ids.entries())
      this.record({ id, call: calls[at]!, verdict: verdicts[at]!, result, answer, changes, drafts });
  }
}
