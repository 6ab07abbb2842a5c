import { messageOf, orUndefined } from "../base/errors";
import { oneLine } from "../base/text";
import type { RunPolicy } from "../config/run-policy";
import { isLoopback, isPrivateHost } from "../policy/addresses";
import { onlyLooks, type Effect, type RunEffect, type ToolCall } from "../policy/effects";
import { parseRule } from "../policy/rule";
import { explain, type Reason, type Verdict } from "../policy/verdict";
import type { Access, Evidence } from "../sandbox/access";
import type { Submission } from "./action";
import { Decision, recordIn, withVerdict, type GateState } from "./decision";
import type { Outcome } from "./outcome";
import { Requests } from "./requests";

/**
 * Decides what the programs of one command in the sandbox want of the host. `cleared` is the command's own verdict, where
 * a person approved it or rules would let it run outside: what it named then is not asked about again.
 */
export class CommandAccess implements Access {
  /** An answer about a connection holds for the rest of the command, which may make hundreds. */
  private readonly answers = new Map<string, Promise<string | undefined>>();
  private readonly ended = new AbortController();

  constructor(
    private readonly outer: GateState,
    private readonly id: string,
    readonly effects: readonly Effect[],
    private readonly cleared?: Verdict,
  ) {}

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
    const submission = { id: this.id, call };
    const key = call.observed && JSON.stringify(call.observed);
    if (key === undefined) return this.decide(submission, evidence, withdrawn);
    // A deny rule that has come since holds at once.
    if (!this.answers.has(key) || withVerdict(this.outer, submission).verdict.decision === "deny")
      this.answers.set(key, this.decide(submission, evidence));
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

  private isCleared({ decision, reasons }: Verdict): boolean {
    const { cleared } = this;
    const isSeen = ({ effect, rule, approvalPolicy, because }: Reason): boolean =>
      ((rule ?? approvalPolicy) === undefined || cleared!.reasons.some((each) => each.because === because)) &&
      cleared!.effects.some((named) => covers(named, effect));
    return cleared !== undefined && decision === "ask" && reasons.every(isSeen);
  }
}

/** What rules such as `send(localhost:5432)` name. */
function hostPortsOf({ entries }: RunPolicy): Map<number, string> {
  const rules = entries.flatMap(({ setting, value }) =>
    setting === "allow" || setting === "ask" ? (orUndefined(() => parseRule(value)) ?? []) : [],
  );
  const hosts = rules.flatMap((rule) =>
    rule.kind === "send" && isLoopback(rule.host) && /:\d+$/.test(rule.host) ? rule.host : [],
  );
  return new Map(hosts.map((host) => [Number(host.split(":").at(-1)), host]));
}

/** Whether an effect that a command was judged to have stands for one that it then had. */
function covers(named: Effect, seen: Effect): boolean {
  // The draft's git settings and hooks can turn a push of a topic branch into any other.
  if (named.kind === "run" && named.family === "@pull-request" && seen.kind === "run" && seen.family !== named.family)
    return false;
  if (seen.kind === "run")
    return named.kind === "run" && (isSameLine(named, seen) || isSameGitCall(named.onHost ?? named, seen));
  if (seen.kind !== "fetch" && seen.kind !== "send") return false;
  if (named.kind === "run") return seen.family !== undefined && (named.needs === "packages" || named.needs === "web");
  // On the command line, a loopback address meant the sandbox's own.
  const isSameHost = "host" in named && named.host === seen.host && !isPrivateHost(seen.host);
  return isSameHost && (named.kind === "send" || seen.kind === "fetch");
}

function isSameLine(named: RunEffect, seen: RunEffect): boolean {
  return JSON.stringify(named.words) === JSON.stringify(seen.words);
}

/** Git reaches the host with what it worked out: `fetch REMOTE`, or `push [OPTION] REMOTE REF…`. */
function isSameGitCall(
  { bareWords: named, destructive }: RunEffect,
  { bareWords: seen, destructive: forced }: RunEffect,
): boolean {
  if (named[0] !== "git" || seen[0] !== "git") return false;
  const operandsOf = (words: readonly string[], after: number): string[] =>
    words.slice(after + 1).filter((word) => !word.startsWith("-"));
  const at = named.findIndex((word) => (seen[1] === "push" ? /^push$/ : /^(fetch|pull|clone|ls-remote)$/).test(word));
  const [[remote = "origin", ...refs], [seenRemote, ...seenRefs]] = [operandsOf(named, at), operandsOf(seen, 1)];
  if (at < 0 || remote !== seenRemote) return false;
  if (seen[1] !== "push") return true;
  const targets = refs.map((ref) => ref.replace(/^.*[:+]/, ""));
  const isImplied =
    seenRefs.length === 1 && targets.every((ref) => ref === "HEAD") && !seenRefs[0]!.startsWith("refs/");
  return (
    (!forced?.length || Boolean(destructive?.length)) && (isImplied || seenRefs.every((ref) => targets.includes(ref)))
  );
}

function actionsOf({ reasons }: Verdict): string {
  return oneLine([...new Set(reasons.map(({ action }) => action))].join(", "), 300);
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
