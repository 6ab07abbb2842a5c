import { once } from "node:events";
import { prettifyError } from "zod";
import type { Drafts } from "../changes/change-set";
import type { RunPolicy } from "../config/run-policy";
import { isFile } from "../policy/decide";
import type { ToolCall } from "../policy/effects";
import { messageOf } from "../policy/errors";
import type { Mode } from "../policy/modes";
import { explain, type Verdict } from "../policy/verdict";
import type { Answer, ApprovalRequest, Approver } from "./approver";
import { createRequest } from "./request";
import type { RunGate } from "./run-gate";
import type { Outcome, Permit, PreparedCall, Tool } from "./tool";

const CANCELLED: Outcome = { status: "cancelled", text: "The run was stopped." };
const MAX_REASONS = 5;

/** How a wait ended: by an answer, or because policy came to decide the call by itself. */
interface Settlement {
  readonly answer?: Answer;
  readonly drafts: Drafts;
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
    const prepared = await prepare(tool, call, first);
    let approved: Verdict | undefined;
    let drafts: Drafts = new Map();
    // Files, rules and the mode may change during each wait, so the last step before applying is always a decision.
    for (;;) {
      this.signal.throwIfAborted();
      const verdict = this.policy.check(call);
      if (this.policy.live.error) {
        // Failing now would lose the review, for what is most often a slip in typing a rule.
        this.approver.warn?.(`The call waits until the settings load. ${this.policy.live.error}`);
        while (this.policy.live.error) await once(this.policy.live, "change", { signal: this.signal });
        continue;
      }
      if (verdict.decision === "deny") return denied(verdict);
      if (prepared.changes && !sameFiles(first, verdict)) throw new Error("A path now leads elsewhere. Try again.");
      if (verdict.decision === "allow" || (approved && asksNoMore(verdict, approved))) {
        const why = approved ? "approved" : verdict.reasons.at(-1)?.because;
        const { checker } = this.policy;
        const permit = { signal: this.signal, drafts, onOutput, isHidden: (path: string) => checker.isHidden(path) };
        return { status: "done", why, text: await prepared.apply(permit as Permit) };
      }
      const settlement = await this.wait(createRequest(call, verdict, prepared.changes, this.policy));
      const { answer } = settlement;
      drafts = settlement.drafts;
      if (answer?.choice === "reject") return rejected(answer.feedback);
      if (answer) approved = verdict;
      if (answer?.choice === "always") {
        await this.policy.grant(answer.grants ?? verdict.grants).catch((error: unknown) => {
          this.approver.warn?.(`The call goes ahead once, but its grant was not saved: ${messageOf(error)}`);
        });
      }
    }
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
  const seen = new Set(approved.reasons.map(({ action }) => action));
  return now.reasons.every(({ action }) => seen.has(action));
}

function denied({ reasons }: Verdict): Outcome {
  const why = [...new Set(reasons.map(explain))].slice(0, MAX_REASONS).join("; ");
  return { status: "denied", why, text: `Denied: the call ${why}. Do not try to get around this.` };
}

function rejected(feedback: string | undefined): Outcome {
  const said = feedback ? `They said: ${feedback}` : "Do not repeat it; take another way, or ask what they want.";
  return { status: "rejected", why: feedback, text: `The user rejected this call, and nothing was done. ${said}` };
}
