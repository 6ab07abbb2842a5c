import { messageOf, orUndefined } from "../base/errors";
import { oneLine } from "../base/text";
import type { RunPolicy } from "../config/run-policy";
import { isLoopback } from "../policy/addresses";
import { onlyLooks, type Effect, type ToolCall } from "../policy/effects";
import { parseRule } from "../policy/rule";
import { explain, type Verdict } from "../policy/verdict";
import type { Access, Evidence } from "../sandbox/access";
import type { Submission } from "./action";
import { type Cleared, isCleared } from "./clearance";
import { modeOf } from "./context";
import { Decision, recordIn, withVerdict, type GateState } from "./decision";
import type { Outcome } from "./outcome";
import { Requests } from "./requests";

/** Decides what the programs of one command in the sandbox want of the host. What it was `cleared` for is not asked again. */
export class CommandAccess implements Access {
  /** An answer about a connection holds for the rest of the command, which may make hundreds. */
  private readonly answers = new Map<string, Promise<string | undefined>>();
  private readonly ended = new AbortController();

  constructor(
    private readonly outer: GateState,
    private readonly id: string,
    /** Nothing for what outlives its command. */
    private readonly command?: Verdict,
    private readonly cleared?: Cleared,
  ) {}

  get effects(): readonly Effect[] {
    return this.command?.effects ?? [];
  }

  get hostPorts(): Map<number, string> {
    return hostPortsOf(this.outer.policy);
  }

  /** Withdraws the requests that still wait. */
  end(): void {
    this.ended.abort();
  }

  allows(call: ToolCall): boolean {
    const { verdict } = withVerdict(this.outer, { id: this.id, call });
    return verdict.decision === "allow" || this.isCleared(verdict);
  }

  request(call: ToolCall, evidence?: Evidence, withdrawn?: AbortSignal): Promise<string | undefined> {
    if (call.observed === undefined) return this.decide({ id: this.id, call }, evidence, withdrawn);
    const during = this.command?.line && oneLine(this.command.line, 300);
    const submission = { id: this.id, call: { ...call, args: { ...call.args, ...(during && { during }) } } };
    const { verdict } = withVerdict(this.outer, submission);
    // One answer covers every registry, as an index and its files are often on two hosts.
    const key = verdict.always.join() === "@packages" ? "@packages" : JSON.stringify(call.observed);
    // A deny rule that has come since holds at once.
    if (!this.answers.has(key) || verdict.decision === "deny") this.answers.set(key, this.decide(submission, evidence));
    return this.answers.get(key)!;
  }

  private async decide(
    submission: Submission,
    evidence?: Evidence,
    withdrawn?: AbortSignal,
  ): Promise<string | undefined> {
    const signal = AbortSignal.any([this.outer.signal, this.ended.signal, ...(withdrawn ? [withdrawn] : [])]);
    // It cannot be taken up again after a restart, and a job may ask between turns.
    const context = { ...this.outer, progress: undefined, signal };
    const gate = { ...context, requests: new Requests(context, true) };
    const admitted = withVerdict(this.outer, submission);
    const { verdict } = admitted;
    try {
      // An address can carry text away, so Plan mode gives unknown code not even a fetch.
      if (modeOf(gate) === "plan") throw new Error("the sandbox reaches nothing of the host in Plan mode");
      if (this.isCleared(verdict))
        recordIn(gate, { ...admitted, result: "allowed", note: "Its command was cleared for it." });
      else {
        const attachment = evidence && { ...evidence, editable: false };
        const decision = new Decision(gate, [admitted], { attachment, isBrokered: true });
        const clearance = await decision.reach();
        if (typeof clearance === "object") return refusalOf(verdict, clearance.refusals[0]!);
        if (clearance !== "go" || decision.verdict.decision === "contain") throw new Error("it could not be decided");
        decision.begin();
      }
      // The command now has an effect that running it again would repeat. Between turns there is nothing to resume.
      if (!verdict.effects.every(onlyLooks)) orUndefined(() => this.outer.progress?.starting([this.id]));
      return undefined;
    } catch (error) {
      const why = signal.aborted ? "it ended before it was answered" : messageOf(error);
      return `Not allowed: a program ${actionsOf(verdict)}, but ${why}.`;
    }
  }

  private isCleared(verdict: Verdict): boolean {
    return this.cleared !== undefined && isCleared(this.cleared, verdict);
  }
}

/** What rules such as `send(localhost:5432)` name. */
function hostPortsOf({ entries }: RunPolicy): Map<number, string> {
  const rules = entries.flatMap(({ setting, value }) =>
    setting === "allow" || setting === "ask" ? (orUndefined(() => parseRule(value)) ?? []) : [],
  );
  return byLoopbackPort(rules.flatMap((rule) => (rule.kind === "send" ? rule.host : [])));
}

/** Those of these hosts that name a port of this machine. */
export function byLoopbackPort(hosts: readonly string[]): Map<number, string> {
  const local = hosts.filter((host) => isLoopback(host) && /:\d+$/.test(host));
  return new Map(local.map((host) => [Number(host.split(":").at(-1)), host]));
}

/** Completes "A program …". */
function actionsOf({ reasons, line }: Verdict): string {
  return oneLine(
    line === undefined ? [...new Set(reasons.map(({ action }) => action))].join(", ") : `runs ${line}`,
    300,
  );
}

function refusalOf(verdict: Verdict, { basis }: Outcome): string {
  if (basis?.kind === "denied")
    return `Denied: a program ${oneLine(basis.reasons.map(explain).join("; "), 500)}. Do not try to get around this.`;
  if (basis?.kind === "rejected") {
    const said = basis.feedback ? ` They said: ${basis.feedback}` : "";
    return `Rejected by ${basis.by ?? "the user"}: a program ${actionsOf(verdict)}.${said}`;
  }
  const remedy = verdict.always.length > 0 ? ` It would be allowed by ${verdict.always.join(", ")}.` : "";
  return `Not allowed: a program ${actionsOf(verdict)}, and nobody is there to approve that.${remedy}`;
}
