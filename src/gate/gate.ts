import { randomUUID } from "node:crypto";
import { messageOf, orUndefined } from "../base/errors";
import { realPathOf } from "../base/files";
import { plural } from "../base/text";
import type { ToolCall } from "../policy/effects";
import type { BackEnd, Mode } from "../policy/modes";
import type { Reason, Verdict } from "../policy/verdict";
import type { Action, Admitted, Operation, ProposedEdits, Submission } from "./action";
import { AgentAccess } from "./agent-access";
import { applyEdits } from "./apply-edits";
import type { FailedEdit } from "./approver";
import { modeOf, type AgentContext, type GateContext } from "./context";
import { withVerdict, recordIn, type GateState } from "./decision";
import { followMode, hidingOf } from "./drafts";
import { failedEdit } from "./failed-edits";
import { denied, failed, failure, forAll, type Outcome, type Outcomes } from "./outcome";
import { Questions } from "./questions";
import { Requests } from "./requests";
import type { DraftReview } from "./review-draft";
import { runOperation } from "./run-operation";
import { objectionToMasks } from "./secrets";
import { combined, onlyReads } from "./verdicts";

const SEND_ALONE =
  "It failed after a call whose read needs approval, so the cause is not told. Send it again by itself.";
const STALE: Outcome = { status: "failed", content: [], basis: { kind: "stale" } };

type Drop = NonNullable<Action["onDropped"]>;

/** The one way from a call to its effect: prepare, decide, ask, apply, record. */
export class Gate<Context extends GateContext = AgentContext> {
  /** For what is about the run itself, and not about a call. */
  readonly questions: Questions;
  /** Every outcome is masked here. Any other text for a model must be passed through this. */
  readonly secrets: Context["secrets"];
  readonly workspace: Context["workspace"];
  private readonly state: GateState;

  constructor(private readonly context: Context) {
    this.secrets = context.secrets;
    this.workspace = context.workspace;
    this.state = { ...context, requests: new Requests(context), written: [] };
    this.questions = new Questions(context, this.state.requests);
  }

  /** That of the run's draft, or of one that it would get. */
  get backEnd(): BackEnd | undefined {
    return this.context.policy.backEnd;
  }

  get mode(): Mode {
    return modeOf(this.context);
  }

  forSubagent(name: string, mode: Mode): Gate<Context> {
    return new Gate({ ...this.context, agent: { name, mode } });
  }

  /** For another vendor's agent that runs in the sandbox, and whose model service is at these hosts. */
  accessForAgent(hosts: readonly string[]): AgentAccess {
    return new AgentAccess(this.state, randomUUID(), hosts);
  }

  /** The files that were edited since this was last asked. */
  takeWritten(): string[] {
    return this.state.written.splice(0);
  }

  /** By the rules as they are now. Nothing runs, and nothing is logged. */
  verdictOn(call: ToolCall): Verdict {
    return withVerdict(this.state, { id: "", call }).verdict;
  }

  /** Whether the agent could read this file without asking. */
  mayRead(path: string): boolean {
    return this.verdictOn({ tool: "read_file", args: { path } }).decision === "allow";
  }

  /** Whether the file or its link's target is secret, or a rule restricts reading it. */
  hides(path: string): boolean {
    return [path, realPathOf(path) ?? path].some((each) => hidingOf(this.context).isHidden(each));
  }

  /** Puts the run into a draft or takes it out, as its mode wants. Throws where the sandbox does not start. */
  followMode(): Promise<void> {
    return followMode(this.context);
  }

  /** Nothing where the run's draft holds nothing. Otherwise `announce` hears what it holds, before the request. */
  async reviewDraft(
    id: string,
    announce: (subject: string) => void,
    mayResolve: boolean,
  ): Promise<DraftReview | undefined> {
    const [{ readDraft }, { reviewDraft }] = await Promise.all([import("./read-draft"), import("./review-draft")]);
    const ready = await readDraft(this.state, id);
    if (!ready) return undefined;
    const [{ files }, { commits }] = [ready.proposal.changes, ready.commits];
    const counted = plural(files.filter(({ isOptional }) => !isOptional).length, "file");
    announce(commits.length > 0 ? `${counted}, ${plural(commits.length, "commit")}` : counted);
    return reviewDraft(this.state, id, ready, mayResolve);
  }

  /** Never throws: each id gets an outcome. */
  async pass(action: Action): Promise<Outcomes> {
    const { secrets } = this.context;
    try {
      await this.followMode();
    } catch (error) {
      return forAll(action.submissions, { ...failed(error, this.context), endsRun: !this.context.signal.aborted });
    }
    const { admitted, refused, outcomes } = this.admit(action.submissions);
    if (admitted.length === 0) return outcomes;
    const verdict = combined(admitted.map((each) => each.verdict));
    let results: Outcomes;
    let isEdit = false;
    await secrets?.learn(verdict);
    const drop: Drop = (id, outcome) => {
      outcomes.set(id, secrets?.maskOutcome(outcome, undefined) ?? outcome);
      action.onDropped?.(id, outcomes.get(id)!);
    };
    try {
      for (const [id, outcome] of outcomes) drop(id, outcome);
      const prepared = await action.prepare(admitted);
      isEdit = "proposal" in prepared;
      results =
        "proposal" in prepared
          ? await this.edit(admitted, prepared, drop, [
              ...(action.failedEdits ?? []),
              ...refused.map((each) => failedEdit(each, "denied")),
            ])
          : forAll(admitted, await this.operate(admitted, prepared, action));
    } catch (error) {
      results = forAll(admitted, failed(error, this.context));
    }
    await secrets?.learn(verdict, true);
    for (const [id, outcome] of results) {
      // Approving an edit of a secret file does not approve showing its values.
      outcomes.set(id, secrets?.maskOutcome(outcome, isEdit ? undefined : verdict) ?? outcome);
    }
    return outcomes;
  }

  /** Passes calls that stand or fall together. */
  async passAsOne(id: string, calls: readonly ToolCall[], prepare: () => Operation): Promise<Outcome> {
    return (await this.pass({ submissions: calls.map((call) => ({ id, call })), prepare })).get(id)!;
  }

  /** Turns away what the first verdict denies, before anything is opened for it. */
  private admit(submissions: readonly Submission[]): { admitted: Admitted[]; refused: Admitted[]; outcomes: Outcomes } {
    const { policy, agent, workspace } = this.context;
    const checked = submissions.map((submission) => withVerdict(this.state, submission));
    const { error } = policy.config;
    if (error)
      return { admitted: [], refused: checked, outcomes: forAll(checked, { ...failure(error), endsRun: true }) };
    const hasGrepTool = workspace !== undefined && (agent === undefined || agent.mode !== undefined);
    const outcomes: Outcomes = new Map();
    for (const id of new Set(checked.map((each) => each.id))) {
      const own = checked.filter((each) => each.id === id);
      const { decision, reasons } = combined(own.map(({ verdict }) => verdict));
      // This spares the user a prompt that they could only answer once.
      const searched = hasGrepTool && decision === "ask" ? reasons.filter(isSecretInSearch) : [];
      if (decision !== "deny" && searched.length === 0) continue;
      const basis = { kind: "searchesSecrets", reasons: searched } as const;
      outcomes.set(id, searched.length > 0 ? { ...denied(searched), basis } : denied(reasons));
      // Logged or not, the call does not run.
      orUndefined(() => own.forEach((each) => recordIn(this.context, { ...each, result: "denied" })));
    }
    const refused = checked.filter(({ id }) => outcomes.has(id));
    return { admitted: checked.filter(({ id }) => !outcomes.has(id)), refused, outcomes };
  }

  /** The edits of one turn: one review, and one write. A call that could not be worked out drops out alone. */
  private async edit(
    admitted: readonly Admitted[],
    { proposal, failures, isStale }: ProposedEdits,
    drop: Drop,
    turnedAway: readonly FailedEdit[],
  ): Promise<Outcomes> {
    const asksToRead = ({ verdict: { decision, reasons } }: Admitted): boolean =>
      decision !== "allow" && reasons.some(({ effect }) => effect.kind === "read");
    for (const [at, each] of admitted.entries()) {
      if (!failures.has(each.id)) continue;
      // Why it failed can reveal what the file holds, so that waits until the read is approved.
      const followsCopy = admitted.slice(0, at).some(asksToRead);
      const error = followsCopy ? new Error(SEND_ALONE) : failures.get(each.id);
      const reveal = { apply: () => Promise.reject(new Error(messageOf(error))) };
      const waits = !followsCopy && asksToRead(each);
      drop(each.id, waits ? await runOperation(this.state, [each], reveal) : failed(error, this.context));
    }
    const calls = admitted.filter(({ id }) => !failures.has(id));
    if (calls.length === 0) return new Map();
    if (isStale) this.context.approver.warn?.("A proposal was dropped: its files changed while the window was closed.");
    const dropped = admitted.filter(({ id }) => failures.has(id)).map((each) => failedEdit(each, "failed"));
    const failedEdits = [...dropped, ...turnedAway];
    return isStale ? forAll(calls, STALE) : (await applyEdits(this.stateWith(failedEdits), calls, proposal))!;
  }

  /** A mask only stands for a secret, so a call that would pass one on as its value does not run. */
  private async operate(
    admitted: readonly Admitted[],
    operation: Operation,
    { onOutput, failedEdits }: Action,
  ): Promise<Outcome> {
    const { changes } = operation;
    const passesOn = this.secrets && !admitted.every(({ verdict }) => verdict.effects.every(onlyReads));
    const held = changes?.files.map(({ before = "" }) => before);
    const objection = passesOn && objectionToMasks([admitted.map(({ call }) => call.args), changes], held);
    return objection ? failure(objection) : runOperation(this.stateWith(failedEdits), admitted, operation, onOutput);
  }

  private stateWith(failedEdits: readonly FailedEdit[] = []): GateState {
    return failedEdits.length > 0 ? { ...this.state, failedEdits } : this.state;
  }
}

function isSecretInSearch({ effect, secret }: Reason): boolean {
  return secret === true && effect.kind === "read" && effect.swept === true;
}
