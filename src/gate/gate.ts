import { messageOf } from "../base/errors";
import { plural } from "../base/text";
import { isFile, type ToolCall } from "../policy/effects";
import type { Mode } from "../policy/modes";
import { explain, type Reason, type Verdict } from "../policy/verdict";
import type { ReviewerEdits } from "../workspace/change-set";
import type { Proposal } from "../workspace/proposal";
import { failureSummary } from "../workspace/staleness";
import {
  SandboxUnstarted,
  type Action,
  type ContainedResult,
  type Operation,
  type Permit,
  type ProposedEdits,
  type Submission,
} from "./action";
import { modeOf, type AgentContext, type GateContext } from "./context";
import { Decision, recordIn, type Admitted, type DecisionOptions } from "./decision";
import { CallEnded, denied, failed, failure, outcomeOf, textContent, type Basis, type Outcome } from "./outcome";
import { Questions } from "./questions";
import { Requests } from "./requests";
import { objectionToMasks } from "./secrets";
import { combined, onlyReads } from "./verdicts";

/** By the calls' ids. */
export type Outcomes = Map<string, Outcome>;

/** `preview`: a person asked to see it. `output`: held output is to be written. Both are always reviewed. */
type Containment = "contain" | "preview" | "output";

const STALE: Outcome = { status: "failed", content: [], basis: { kind: "stale" } };

/** The one way from a call to its effect: prepare, decide, ask, apply, record. */
export class Gate<Context extends GateContext = AgentContext> {
  /** For what is about the run itself, and not about a call. */
  readonly questions: Questions;
  private readonly requests: Requests;
  private readonly written: string[] = [];

  constructor(private readonly context: Context) {
    this.requests = new Requests(context);
    this.questions = new Questions(context, this.requests);
  }

  get mode(): Mode {
    return modeOf(this.context);
  }

  /** Every outcome is masked here. Any other text for a model must be passed through this. */
  get secrets(): Context["secrets"] {
    return this.context.secrets;
  }

  get workspace(): Context["workspace"] {
    return this.context.workspace;
  }

  forSubagent(name: string, mode: Mode): Gate<Context> {
    return new Gate({ ...this.context, agent: { name, mode } });
  }

  /** The files that were edited since this was last asked. */
  takeWritten(): string[] {
    return this.written.splice(0);
  }

  /** By the rules as they are now. Nothing runs, and nothing is logged. */
  verdictOn(call: ToolCall): Verdict {
    const { policy } = this.context;
    policy.config.refresh();
    return policy.check(call, this.mode);
  }

  /** Whether the agent could read this file without asking. */
  mayRead(path: string): boolean {
    return this.verdictOn({ tool: "read_file", args: { path } }).decision === "allow";
  }

  /** Never throws: each id gets an outcome. */
  async pass(action: Action): Promise<Outcomes> {
    const { secrets } = this.context;
    const { admitted, outcomes } = this.admit(action.submissions);
    if (admitted.length === 0) return outcomes;
    const verdict = combined(admitted.map((each) => each.verdict));
    let results: Outcomes;
    await secrets?.learn(verdict);
    try {
      const prepared = await action.prepare(admitted);
      results =
        "proposal" in prepared
          ? await this.edit(admitted, prepared)
          : forAll(admitted, await this.operate(admitted, prepared, action));
    } catch (error) {
      results = forAll(admitted, failed(error, this.context));
    }
    await secrets?.learn(verdict);
    for (const [id, outcome] of results) {
      const own = combined(admitted.filter((each) => each.id === id).map((each) => each.verdict));
      outcomes.set(id, secrets?.maskOutcome(outcome, own) ?? outcome);
    }
    return outcomes;
  }

  /** Turns away what the first verdict denies, before anything is opened for it. */
  private admit(submissions: readonly Submission[]): { admitted: Admitted[]; outcomes: Outcomes } {
    const { policy, agent, workspace } = this.context;
    const checked = submissions.map((submission) => ({ ...submission, verdict: this.verdictOn(submission.call) }));
    const { error } = policy.config;
    if (error) return { admitted: [], outcomes: forAll(checked, { ...failure(error), endsRun: true }) };
    const hasGrepTool = workspace !== undefined && (agent === undefined || agent.mode !== undefined);
    const outcomes: Outcomes = new Map();
    for (const id of new Set(checked.map((each) => each.id))) {
      const own = checked.filter((each) => each.id === id);
      const { decision, reasons } = combined(own.map(({ verdict }) => verdict));
      // This spares the user a prompt that they could only answer once.
      const searched = hasGrepTool && decision === "ask" ? reasons.filter(isSecretInSearch) : [];
      if (decision !== "deny" && searched.length === 0) continue;
      outcomes.set(
        id,
        searched.length > 0
          ? { ...denied(searched), basis: { kind: "searchesSecrets", reasons: searched } }
          : denied(reasons),
      );
      try {
        for (const each of own) recordIn(this.context, { ...each, result: "denied" });
      } catch {
        // The call does not run either way.
      }
    }
    return { admitted: checked.filter(({ id }) => !outcomes.has(id)), outcomes };
  }

  /** The edits of one turn: one review, and one write. A call that could not be worked out drops out alone. */
  private async edit(admitted: readonly Admitted[], { proposal, failures, isStale }: ProposedEdits): Promise<Outcomes> {
    const outcomes: Outcomes = new Map();
    for (const each of admitted.filter(({ id }) => failures.has(id))) {
      const [{ decision, reasons }, error] = [each.verdict, failures.get(each.id)];
      // Why it failed can reveal what the file holds, so that waits until the read is approved.
      const mayReveal = decision !== "allow" && reasons.some(({ effect }) => effect.kind === "read");
      const reveal = { apply: () => Promise.reject(new Error(messageOf(error))) };
      outcomes.set(each.id, mayReveal ? await this.operate([each], reveal) : failed(error, this.context));
    }
    const calls = admitted.filter(({ id }) => !failures.has(id));
    if (calls.length === 0) return outcomes;
    if (isStale) this.context.approver.warn?.("A proposal was dropped: its files changed while the window was closed.");
    return new Map([...outcomes, ...(isStale ? forAll(calls, STALE) : (await this.write(calls, proposal))!)]);
  }

  /** Has changes decided, and writes them. Gives nothing after a detour. */
  private async write(
    calls: readonly Admitted[],
    proposal: Proposal,
    options: DecisionOptions = {},
  ): Promise<Outcomes | undefined> {
    const { approver, policy, workspace, signal } = this.context;
    const changes = proposal.changes.files.length > 0 || !options.contained ? proposal.changes : undefined;
    const decision = new Decision(this.context, this.requests, calls, { ...options, changes, base: proposal.base });
    const tellUnwritten = (why: string): void => void (decision.isExpected && approver.warn?.(why));
    let used: ReviewerEdits | undefined;
    try {
      const clearance = await decision.reach();
      if (clearance === "detour") return undefined;
      if (typeof clearance === "object") {
        const why = whyUnwritten(clearance.refusals[0]!.basis);
        if (why) tellUnwritten(why);
        return new Map(calls.map(({ id }, at) => [id, clearance.refusals[at]!]));
      }
      const { edits } = decision;
      const checker = policy.checkerIn(this.mode);
      const review = {
        edits,
        isHidden: (path: string) => checker.isHidden(path),
        beforeWriting: () => decision.begin(),
      };
      const results = await workspace!.apply(proposal, review).catch((error: unknown) => {
        decision.abandon(error);
        throw error;
      });
      used = edits;
      for (const { path } of proposal.changes.files) if (edits.get(path) !== null) this.written.push(path);
      return new Map(
        calls.map(({ id }): [string, Outcome] => {
          const { text, rejected } = results.get(id)!;
          return [
            id,
            rejected ? { status: "rejected", content: textContent(text) } : outcomeOf(text, decision.basisOf(id)),
          ];
        }),
      );
    } catch (error) {
      tellUnwritten(signal.aborted ? "The run was stopped." : failureSummary(error));
      return forAll(calls, failed(error, this.context));
    } finally {
      approver.concluded?.(decision.ids, used);
    }
  }

  /** Has an operation decided, and runs it: directly, or in the sandbox with a review of what it changed. */
  private async operate(calls: readonly Admitted[], operation: Operation, action?: Action): Promise<Outcome> {
    const { approver, secrets } = this.context;
    const { changes } = operation;
    const first = combined(calls.map(({ verdict }) => verdict));
    const passedOn =
      secrets && action && !first.effects.every(onlyReads) ? [calls.map(({ call }) => call.args), changes] : [];
    const objection = objectionToMasks(
      passedOn,
      changes?.files.map(({ before = "" }) => before),
    );
    if (objection) return failure(objection);
    if (first.decision === "contain" && !operation.contain) return this.operateUncontained(calls, operation, action);

    const options = { changes, detour: operation.contain && "preview", isRecorded: action !== undefined } as const;
    const decision = new Decision(this.context, this.requests, calls, options);
    const { id } = calls[0]!;
    let basis: Basis | undefined;
    let used: ReviewerEdits | undefined;
    const permit = (leavesJob?: Permit["leavesJob"]): Permit =>
      this.permit(id, decision, {
        leavesJob,
        onOutput: action?.onOutput ?? (() => undefined),
        useEdits: () => (used = decision.edits),
      });
    const contain = async (containment: Containment): Promise<Outcome | undefined> => {
      if (!operation.contain) throw new SandboxUnstarted("it cannot take this call.");
      return this.reviewContained(calls[0]!, await operation.contain(permit(), containment === "preview"), containment);
    };
    try {
      const clearance = await decision.reach();
      if (typeof clearance === "object") return clearance.refusals[0]!;
      if (clearance === "detour") {
        // Where the preview fails or is dropped, the command is still to be answered.
        const previewed = await contain("preview").catch((error: unknown) => this.tellUnpreviewed(error));
        return previewed ?? (await this.operate(calls, operation, action));
      }
      if (clearance === "contain") {
        basis = { kind: "contained" };
        return await contain("contain").then(
          (outcome) => outcome!,
          (error: unknown) =>
            error instanceof SandboxUnstarted
              ? this.operateUncontained(calls, operation, action)
              : Promise.reject(error as Error),
        );
      }
      basis = decision.basisOf(id);
      try {
        operation.verify?.(decision.edits);
      } catch (error) {
        decision.abandon(error);
        throw error;
      }
      const containment = operation.onlyBringsOutput ? "output" : readsOutput(decision.verdict, operation) && "contain";
      decision.begin(operation.resumable || containment !== false);
      if (containment) return (await contain(containment))!;
      const apply = (leavesJob?: Permit["leavesJob"]): ReturnType<Operation["apply"]> =>
        operation.apply(permit(leavesJob));
      return outcomeOf(await (decision.recording?.around(id, apply) ?? apply()), basis);
    } catch (error) {
      return failed(error, this.context, basis);
    } finally {
      decision.recording?.cancel();
      if (changes) approver.concluded?.([id], used);
    }
  }

  /** Where the sandbox cannot take a call, the call is decided anew, as it would be without one. */
  private operateUncontained(calls: readonly Admitted[], operation: Operation, action?: Action): Promise<Outcome> {
    const outside = calls.map(({ id, call: given }) => {
      const call = { ...given, args: { ...given.args, uncontained: true } };
      return { id, call, verdict: this.verdictOn(call) };
    });
    return this.operate(outside, { ...operation, contain: undefined }, action);
  }

  /** Decides what a contained call changed. There is no outcome where the person went back to the call itself. */
  private async reviewContained(
    submission: Submission,
    result: ContainedResult,
    containment: Containment,
  ): Promise<Outcome | undefined> {
    const { content, changed, proposal } = result;
    let outcome: Outcome | undefined;
    try {
      if (changed.length === 0 && containment !== "preview")
        return (outcome = { status: "done", content, basis: { kind: "contained" } });
      const call = { ...submission.call, changed };
      const options = {
        contained: content,
        isAlwaysAsked: containment !== "contain",
        detour: containment === "preview" ? "back" : undefined,
      } as const;
      outcome = (
        await this.write([{ id: submission.id, call, verdict: this.verdictOn(call) }], proposal, options)
      )?.get(submission.id);
      if (outcome?.status === "done")
        return {
          ...outcome,
          content: [...content, ...outcome.content],
          basis: { kind: "contained", changes: outcome.basis },
        };
      // The model hears what it printed even so, but not of a preview that was refused.
      if (!outcome || containment === "output" || (containment === "preview" && outcome.status !== "failed"))
        return outcome;
      const discarded = textContent(`Its changes to ${plural(changed.length, "path")} were discarded.`);
      return { ...outcome, content: [...content, ...discarded, ...outcome.content] };
    } finally {
      // What was written stays written, so a failure here must not pass for the call's own.
      await result.end(outcome?.status === "done").catch((error: unknown) => {
        this.context.approver.warn?.(`The sandbox could not tidy up after a command: ${messageOf(error)}`);
      });
    }
  }

  private tellUnpreviewed(error: unknown): undefined {
    if (this.context.signal.aborted) return;
    this.context.approver.warn?.(`The preview failed, and changed nothing. ${messageOf(error).split("\n").at(-1)}`);
  }

  private permit(
    id: string,
    { verdict, edits }: Decision,
    own: Pick<Permit, "onOutput" | "leavesJob" | "useEdits">,
  ): Permit {
    const { policy, signal } = this.context;
    const checker = policy.checkerIn(this.mode);
    const authorize = async (call: ToolCall): Promise<void> => {
      const further = { apply: () => Promise.resolve(""), resumable: true };
      const outcome = await this.operate([{ id, call, verdict: this.verdictOn(call) }], further);
      if (outcome.status !== "done")
        throw new CallEnded("It leads to an address that was not allowed.", { ...outcome, status: "failed" });
    };
    return {
      ...own,
      id,
      signal,
      verdict,
      edits,
      authorize,
      isHidden: (path) => checker.isHidden(path),
      hiddenKey: checker,
    } as Permit;
  }
}

function forAll(calls: readonly Submission[], outcome: Outcome): Outcomes {
  return new Map(calls.map(({ id }) => [id, outcome]));
}

function isSecretInSearch({ effect, secret }: Reason): boolean {
  return secret === true && effect.kind === "read" && effect.swept === true;
}

/** `cat dist/app.js` means what the last contained build made. */
function readsOutput({ decision, containable, effects }: Verdict, operation: Operation): boolean {
  return (
    decision === "allow" &&
    containable === true &&
    effects.every(onlyReads) &&
    effects.some((effect) => isFile(effect) && operation.hasOutputAt?.(effect.path.real))
  );
}

/** Nothing where the person here rejected it themselves. */
function whyUnwritten(basis: Basis | undefined): string | undefined {
  if (basis?.kind === "unanswered") return "Nobody could approve the change.";
  if (basis?.kind === "denied") return `The change is now denied: it ${explain(basis.reasons[0]!)}.`;
  return basis?.kind === "rejected" && basis.by !== undefined ? `The change was rejected by ${basis.by}.` : undefined;
}
