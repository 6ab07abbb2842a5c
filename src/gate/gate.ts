import { once } from "node:events";
import { prettifyError } from "zod";
import type { Drafts } from "../changes/change-set";
import { sameLines } from "../changes/line-endings";
import type { RunPolicy } from "../config/run-policy";
import { isFile } from "../policy/decide";
import type { ToolCall } from "../policy/effects";
import { messageOf } from "../policy/errors";
import type { Mode } from "../policy/modes";
import type { Reason, Verdict } from "../policy/verdict";
import type { Answer, ApprovalRequest, Approver } from "./approver";
import { CANCELLED, denied, isSecretInSearch, rejected, useGrepTool, whyAllowed } from "./outcomes";
import { createRequest } from "./request";
import type { RunGate } from "./run-gate";
import type { Outcome, Permit, PreparedCall, Tool } from "./tool";

/** How a wait ended: by an answer, or because policy came to decide the call by itself. */
interface Settlement {
  readonly answer?: Answer;
  readonly drafts: Drafts;
}

/** One call on its way. */
interface Passage {
  readonly call: ToolCall;
  readonly first: Verdict;
  readonly prepared: PreparedCall;
  approved?: Verdict;
  drafts: Drafts;
}

/** The one way from a tool call to its effect: prepare, decide, ask, apply. */
export class Gate implements RunGate {
  constructor(
    private readonly policy: RunPolicy,
    private readonly approver: Approver,
    private readonly signal: AbortSignal,
  ) {}

  get mode(): Mode {
    return this.policy.live.mode;
  }

  async pass(tool: Tool, input: unknown, onOutput: (text: string) => void): Promise<Outcome> {
    try {
      const parsed = tool.schema.safeParse(input);
      if (!parsed.success) return { status: "failed", text: `Invalid arguments:\n${prettifyError(parsed.error)}` };
      return await this.carry(tool, { tool: tool.name, args: parsed.data }, onOutput);
    } catch (error) {
      return this.signal.aborted ? CANCELLED : { status: "failed", text: messageOf(error) };
    }
  }

  private async carry(tool: Tool, call: ToolCall, onOutput: (text: string) => void): Promise<Outcome> {
    const first = this.policy.check(call);
    if (this.policy.live.error) return { status: "failed", text: this.policy.live.error, endsRun: true };
    if (first.decision === "deny") return denied(first);
    if (first.decision === "ask" && first.reasons.some(isSecretInSearch)) return useGrepTool(first);
    const passage: Passage = { call, first, prepared: await prepare(tool, call, first), drafts: new Map() };
    try {
      const outcome = await this.settle(passage, onOutput);
      if (outcome.status === "denied") this.tellUnwritten(passage, `The call is now denied: it ${outcome.why}.`);
      return outcome;
    } catch (error) {
      this.tellUnwritten(passage, this.signal.aborted ? CANCELLED.text : messageOf(error).split("\n")[0]!);
      throw error;
    }
  }

  /** Files, rules and the mode may change during each wait, so the last step before applying is always a decision. */
  private async settle(passage: Passage, onOutput: (text: string) => void): Promise<Outcome> {
    const { call, first, prepared } = passage;
    const { policy, approver, signal } = this;
    for (;;) {
      signal.throwIfAborted();
      const verdict = policy.check(call);
      if (policy.live.error) {
        // Failing now would lose the review, for what is most often a slip in typing a rule.
        approver.warn?.(`The call waits until the settings load. ${policy.live.error}`);
        while (policy.live.error) await once(policy.live, "change", { signal });
        continue;
      }
      if (verdict.decision === "deny") return denied(verdict);
      if (prepared.changes && !sameFiles(first, verdict)) throw new Error("A path now leads elsewhere. Try again.");
      const { approved, drafts } = passage;
      if (verdict.decision === "allow" || (approved && asksNoMore(verdict, approved))) {
        await policy.live.noteScripts(verdict, approved);
        const { checker } = policy;
        const permit = { signal, drafts, onOutput, isHidden: (path: string) => checker.isHidden(path) };
        return {
          status: "done",
          why: approved ? "approved" : whyAllowed(verdict),
          text: await prepared.apply(permit as Permit),
        };
      }
      const { answer, drafts: edited } = await this.wait(createRequest(call, verdict, prepared.changes, policy));
      passage.drafts = edited;
      if (answer?.choice === "reject") return rejected(answer.feedback);
      if (answer) passage.approved = verdict;
      if (answer?.choice === "always") {
        await policy.grant(answer.grants ?? verdict.grants).catch((error: unknown) => {
          approver.warn?.(`The call goes ahead once, but its grant was not saved: ${messageOf(error)}`);
        });
      }
    }
  }

  /** Whoever approved or edited a change takes it for written. */
  private tellUnwritten({ prepared, approved, drafts }: Passage, why: string): void {
    const edited = (prepared.changes?.files ?? []).flatMap(({ path, after }) => {
      const draft = drafts.get(path);
      return draft === undefined || sameLines(draft, after) ? [] : draft;
    });
    if (edited.length > 0 || (approved && prepared.changes)) this.approver.warn?.(why, edited);
  }

  private async wait(request: ApprovalRequest): Promise<Settlement> {
    const settled = new AbortController();
    const { live } = this.policy;
    try {
      const answer = await new Promise<Answer | undefined>((resolve, reject) => {
        const onChange = (): void => {
          if (this.policy.check(request.call).decision !== "ask" && !live.error) resolve(undefined);
        };
        live.on("change", onChange);
        settled.signal.addEventListener("abort", () => live.off("change", onChange));
        this.signal.addEventListener("abort", () => resolve(undefined), { signal: settled.signal });
        this.approver.ask(request, settled.signal).then((given) => resolve(wellFormed(given)), reject);
      });
      return { answer, drafts: this.approver.drafts?.(request) ?? new Map() };
    } finally {
      settled.abort();
    }
  }
}

/** Why preparing failed can reveal what a file holds, so that waits until the read is approved. */
async function prepare(tool: Tool, call: ToolCall, verdict: Verdict): Promise<PreparedCall> {
  try {
    return await tool.prepare(call.args);
  } catch (error) {
    if (verdict.decision === "allow" || !verdict.reasons.some(({ effect }) => effect.kind === "read")) throw error;
    return { apply: () => Promise.reject(new Error(messageOf(error))) };
  }
}

function wellFormed(answer: Answer | undefined): Answer {
  return answer && ["once", "always", "reject"].includes(answer.choice) ? answer : { choice: "reject" };
}

function sameFiles(one: Verdict, other: Verdict): boolean {
  const files = ({ effects }: Verdict): string => JSON.stringify(effects.filter(isFile).map(({ path }) => path.real));
  return files(one) === files(other);
}

function asksNoMore(now: Verdict, approved: Verdict): boolean {
  // A log may be created, and a build folder may grow, while a request waits.
  const keyOf = ({ effect, action }: Reason): string =>
    isFile(effect) ? `${effect.kind} ${effect.path.real}` : action;
  const seen = new Set(approved.reasons.map(keyOf));
  return now.reasons.every((reason) => seen.has(keyOf(reason)));
}
