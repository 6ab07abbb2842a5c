import { basename } from "node:path";
import { messageOf } from "../base/errors";
import { omissionIn } from "../base/omissions";
import { noteScripts } from "../config/changed-scripts";
import type { Verdict } from "../policy/verdict";
import type { ChangeSet, ReviewerEdits } from "../workspace/change-set";
import type { Recording } from "../workspace/journal";
import { failureSummary } from "../workspace/staleness";
import type { Admitted, Submission } from "./action";
import type { Answer, ApprovalRequest, Detour } from "./approver";
import { modeOf, nobodyAnswers, type GateContext } from "./context";
import { deadlineFor, type Deadline } from "./deadlines";
import { effectsOnHost, hostGitRisk } from "./drafts";
import { gravestReasons } from "./gravity";
import { mayAsk, nextStep, verdictsOf, type Conclusion, type Facts, type Situation, type Step } from "./next-step";
import { denied, notRunInDryRun, rejected, unanswered, type Basis, type Outcome } from "./outcome";
import type { DecisionRecord } from "./recorder";
import { createRequest, type Subject } from "./request";
import type { Requests } from "./requests";
import { isEdited, isFromElsewhere, leftOutOf, withoutLeftOut, withoutOptional } from "./reviewer-edits";
import { combined } from "./verdicts";

const MAX_SURVEYS = 20;

/** What the passes through one gate share. */
export interface GateState extends GateContext {
  readonly requests: Requests;
  /** The files that were written, until someone takes them. */
  readonly written: string[];
  /** The edits of the same turn that were not made. Each request names them. */
  readonly failedEdits?: ApprovalRequest["failedEdits"];
}

/** By the rules as they are now. */
export function withVerdict(context: GateContext, { id, call }: Submission): Admitted {
  context.policy.config.refresh();
  return { id, call, verdict: context.policy.check(call, modeOf(context)) };
}

export interface DecisionOptions extends Pick<ApprovalRequest, "changes" | "contained" | "draft" | "attachment"> {
  /** Stands for the files that the changes were made from. */
  readonly base?: string;
  /** It is reviewed even where rules allow it. */
  readonly isAlwaysAsked?: boolean;
  /** What the person may do in place of answering. */
  readonly detour?: Detour["kind"];
  readonly mayDefer?: Facts["mayDefer"];
  /** The sandbox has it run on the host, where it meets none of the draft's git settings. */
  readonly isBrokered?: boolean;
  /** The calls change files by themselves, so undo must look at those first. */
  readonly isRecorded?: boolean;
}

/** `detour`: the person took one, and nothing was approved. */
export type Clearance = "go" | "contain" | "detour" | { readonly refusals: readonly Outcome[] };

/** Takes the steps that `nextStep` names, until calls that share one request are decided. */
export class Decision {
  /** What the reviewer made of the changes. */
  edits: ReviewerEdits = new Map();
  /** Ready for the calls to run in, after a clearance of `go`. */
  recording: Recording | undefined;
  private facts: Facts;
  /** Since the last question. */
  private surveys = 0;

  constructor(
    private readonly context: GateState,
    private readonly calls: readonly Admitted[],
    private readonly options: DecisionOptions,
  ) {
    const { changes, isAlwaysAsked, contained, draft } = options;
    const checked = calls.map(({ verdict }) => verdict);
    // What stays in a draft is seen at its review.
    const isSeenLater = checked.every(({ inDraft, containable }) => inDraft && containable);
    const omission = contained || draft || isSeenLater ? undefined : omissionOf(changes, calls);
    const given = { isAlwaysAsked, mayDefer: options.mayDefer, isDraft: draft !== undefined, omission };
    const gitRisk = options.isBrokered ? undefined : checked.map((each) => hostGitRisk(context, each)).find(Boolean);
    this.facts = { ...given, gitRisk, preparedFrom: changes && checked, checked, isFresh: false };
    this.edits = withoutOptional(options, new Map(), undefined);
  }

  get ids(): string[] {
    return this.calls.map(({ id }) => id);
  }

  /** Policy's own verdict. Overruling a guardrail lets a contained call go on, and does not let it out. */
  get verdict(): Verdict {
    return combined(this.facts.screened?.objection === undefined ? this.verdicts : this.facts.checked);
  }

  get answer(): Answer | undefined {
    return this.facts.asked?.answer;
  }

  /** Whoever approved or edited a change takes it for written. */
  get isExpected(): boolean {
    return isEdited(this.options.changes, this.edits) || (this.answer !== undefined && this.answer.choice !== "reject");
  }

  /** Every end but `go` is logged here. That one is logged by `begin` or `abandon`. */
  async reach(): Promise<Clearance> {
    try {
      for (;;) {
        this.context.signal.throwIfAborted();
        const step = nextStep(this.facts, this.situation);
        const clearance = await this.take(step);
        if (clearance) return clearance;
      }
    } catch (error) {
      const answer = { choice: "reject", by: "an error", feedback: messageOf(error), unseen: true } as const;
      const { asked } = this.facts;
      if (asked && this.context.signal.aborted) this.record("unanswered", asked.verdicts);
      else if (asked) this.record("rejected", asked.verdicts, { answer });
      throw error;
    }
  }

  /** Call it just before calls that may go ahead take effect. They must not if it throws. */
  begin(isResumable = false): void {
    const { answer, facts } = this;
    const unasked = this.verdict.decision === "contain" ? "contained" : "allowed";
    this.record(answer ? "approved" : unasked, answer ? facts.asked!.verdicts : this.verdicts, { answer });
    if (answer) this.context.beyondUndo?.accept(facts.uncovered ?? []);
    if (!isResumable) this.context.progress?.starting(this.ids);
  }

  /** Logs that calls which might have gone ahead wrote nothing. */
  abandon(error: unknown): void {
    const note = failureSummary(error);
    this.record("unwritten", this.facts.asked?.verdicts ?? this.verdicts, { answer: this.answer, note });
  }

  /** Why the calls of this id went ahead. */
  basisOf(id: string): Basis {
    const own = (verdicts: readonly Verdict[]): Verdict =>
      combined(verdicts.filter((_, at) => this.calls[at]!.id === id));
    const { answer, edits, options } = this;
    const shown = answer && own(this.facts.asked!.verdicts);
    const leftOut = leftOutOf(own(this.verdicts), options.changes, edits);
    if (shown?.decision !== "ask")
      return { kind: "allowed", reasons: withoutLeftOut(own(this.verdicts), leftOut).reasons };
    return {
      kind: "approved",
      reasons: gravestReasons(withoutLeftOut(shown, leftOut).reasons, options.changes),
      by: answer!.by,
      leftOut: leftOut.flatMap(({ path, isOptional }) => (isOptional ? [] : path)),
    };
  }

  private get verdicts(): Verdict[] {
    return verdictsOf(this.facts, this.situation);
  }

  private get situation(): Situation {
    const { config } = this.context.policy;
    return {
      mode: modeOf(this.context),
      nobodyAnswers: nobodyAnswers(this.context),
      isDryRun: this.context.dryRun === true,
      areSettingsBroken: config.error !== undefined,
      timeout: config.get("timeout") ?? 0,
      mayCountDown: config.get("backend") !== "secure",
    };
  }

  private async take(step: Step): Promise<Clearance | void> {
    const { policy, approver, screen, signal } = this.context;
    const { config } = policy;
    const request = (): ApprovalRequest => createRequest("", this.subject(), this.context);
    switch (step.kind) {
      case "check":
        return void (this.facts = { ...this.facts, checked: this.check(), isFresh: true });
      case "awaitSettings":
        approver.warn?.(`The call waits until the settings load. ${config.error}`);
        await config.untilLoaded(signal);
        return this.learn({});
      case "screen":
        return this.learn({ screened: { objection: await screen?.(request, signal) } });
      case "survey":
        return this.survey();
      case "noteScripts":
        await noteScripts(config, combined(this.verdicts), step.reviewed);
        return this.learn({ hasNotedScripts: true });
      case "ask":
        this.surveys = 0;
        return this.ask(step.deadline);
      default:
        return this.conclude(step.kind);
    }
  }

  /** After any wait, the verdicts count as old. */
  private learn(news: Partial<Facts>): void {
    this.facts = { ...this.facts, ...news, isFresh: false };
  }

  private check(): Verdict[] {
    const { policy } = this.context;
    policy.config.refresh();
    return this.calls.map(({ call }) => policy.check(call, modeOf(this.context)));
  }

  private async survey(): Promise<void> {
    const { workspace, beyondUndo } = this.context;
    // Each survey leaves a folder in the store, so for a command that sweeps the store none is ever up to date.
    if (++this.surveys > MAX_SURVEYS)
      throw new Error("The files that it would touch keep changing, so it was not run.");
    const surveyed = combined(this.facts.checked);
    this.recording?.cancel();
    this.recording = this.options.isRecorded
      ? await workspace?.journal.prepare(effectsOnHost(this.context, surveyed))
      : undefined;
    const asks = this.situation.mode === "bypass_permissions" ? "never" : mayAsk(this.situation) ? "all" : "named";
    this.learn({ surveyed, uncovered: beyondUndo?.sort(this.recording?.uncovered ?? [], asks) });
  }

  private subject(): Subject {
    const { changes, contained, draft, attachment } = this.options;
    const calls = this.calls.map(({ call }) => call);
    return {
      kind: "call",
      callIds: this.ids,
      calls,
      verdict: combined(this.verdicts),
      changes,
      contained,
      draft,
      attachment,
      failedEdits: this.context.failedEdits,
    };
  }

  private async ask(deadline: Deadline | undefined): Promise<"detour" | void> {
    const { context, verdicts } = this;
    const { base, detour: kind } = this.options;
    const subject = this.subject();
    const detoured = new AbortController();
    const isOffered = kind === "back" || (kind === "preview" && subject.verdict.containable);
    const detour = isOffered ? { kind, take: () => detoured.abort() } : undefined;
    const isDecided = (): boolean => {
      const checked = this.check();
      const now = combined(verdictsOf({ ...this.facts, checked }, this.situation));
      // A restriction that came meanwhile ends a countdown.
      const stopsCountdown =
        deadline?.choice === "once" && deadlineFor(now, 0, this.situation.mayCountDown)?.choice !== "once";
      return (now.decision !== "ask" || stopsCountdown) && !context.policy.config.error;
    };
    this.recording?.cancel();
    this.learn({ asked: { verdicts }, surveyed: undefined, hasNotedScripts: false });
    const onFault = (edits: ReviewerEdits): void => void (this.edits = edits);
    const options = { base, detoured: detoured.signal, onFault };
    const waited = await context.requests.wait({ ...subject, deadline, detour }, isDecided, options);
    // Without a watcher on the files, nothing has looked at them since the countdown began.
    const answer =
      waited.answer?.unseen && waited.answer.choice !== "reject" && isDecided() ? undefined : waited.answer;
    this.edits = withoutOptional(this.options, this.editsAfter(answer, waited.edits), answer);
    this.learn({ asked: { verdicts, answer } });
    if (answer?.choice === "always") {
      await context.policy.grant(answer.grants ?? subject.verdict.grants).catch((error: unknown) => {
        context.approver.warn?.(`The call goes ahead once, but its grant was not saved: ${messageOf(error)}`);
      });
    }
    if (!detoured.signal.aborted || answer) return undefined;
    if (kind === "preview") this.record("contained", verdicts);
    return "detour";
  }

  /** Someone elsewhere approved the proposal and not the text that was typed here. What was unticked here stays out. */
  private editsAfter(answer: Answer | undefined, edits: ReviewerEdits): ReviewerEdits {
    if (!isFromElsewhere(answer) || answer.choice === "reject" || !isEdited(this.options.changes, edits)) return edits;
    const unticked = new Map([...edits].filter(([, text]) => text === null));
    const fate = unticked.size > 0 ? " The files that you unticked were left out." : "";
    this.context.approver.warn?.(`The proposal was approved by ${answer.by}.${fate}`);
    return unticked;
  }

  private conclude(kind: Conclusion["kind"]): Clearance {
    const { answer } = this;
    const verdicts = answer?.choice === "reject" ? this.facts.asked!.verdicts : this.verdicts;
    const verdict = combined(verdicts);
    const refuse = (result: DecisionRecord["result"], refusal: Outcome): Clearance => {
      this.record(result, verdicts, result === "rejected" ? { answer } : {});
      return { refusals: verdicts.map(() => refusal) };
    };
    switch (kind) {
      case "allowed":
      case "approved":
        return this.verdict.decision === "contain" && !verdict.inDraft ? (this.begin(true), "contain") : "go";
      case "contained":
        // In Draft mode nothing is decided afterwards, so the call simply goes ahead.
        if (verdict.inDraft) return "go";
        this.record("contained", verdicts);
        return "contain";
      case "denied":
        return refuse("denied", denied(verdict.reasons));
      case "rejected":
        return refuse("rejected", rejected(answer!));
      case "unanswered":
        return refuse("unanswered", unanswered(verdict, answer?.choice === "reject" ? answer.feedback : undefined));
      case "dryRun":
        return { refusals: verdicts.map(notRunInDryRun) };
      case "pathMoved":
        throw new Error("A path now leads elsewhere. Try again.");
    }
  }

  private record(
    given: DecisionRecord["result"],
    verdicts: readonly Verdict[],
    more: Pick<DecisionRecord, "answer" | "note"> = {},
  ): void {
    const { edits, context } = this;
    const { changes } = this.options;
    const goesAhead = given === "approved" || given === "allowed";
    for (const [at, { id, call }] of this.calls.entries()) {
      const leftOut = goesAhead ? leftOutOf(verdicts[at]!, changes, edits) : [];
      const rest = withoutLeftOut(verdicts[at]!, leftOut);
      const isWhollyLeftOut = leftOut.length > 0 && rest.effects.every(({ kind }) => kind === "read");
      const [result, verdict] = isWhollyLeftOut ? (["rejected", verdicts[at]!] as const) : [given, rest];
      const paths = leftOut.flatMap(({ path, isOptional }) => (isOptional ? [] : path));
      recordIn(context, { id, call, verdict, result, changes, edits, leftOut: paths, ...more });
    }
  }
}

export function recordIn(context: GateContext, decided: Omit<DecisionRecord, "run" | "agent" | "mode">): void {
  const { record, run, agent, dryRun, secrets } = context;
  if (!dryRun)
    record?.({ ...decided, run, agent: agent?.name, mode: modeOf(context), secrets: secrets?.valuesIn(decided.call) });
}

/** How the first edit that seems to leave text out does so, such as "drops most of a.ts". A person must see it. */
function omissionOf(changes: ChangeSet | undefined, calls: readonly Admitted[]): string | undefined {
  const isOverwrite = calls.some(({ call }) => call.tool === "write_file");
  for (const file of changes?.files ?? []) {
    const omission = omissionIn(file.before, file.after, isOverwrite);
    if (omission) return `${omission} ${basename(file.path)}`;
  }
  for (const effect of calls.flatMap(({ verdict }) => verdict.effects))
    if (effect.kind === "write" && effect.omission) return `${effect.omission} ${basename(effect.path.real)}`;
  return undefined;
}
