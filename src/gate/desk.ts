import { createHash } from "node:crypto";
import { once } from "node:events";
import type { ChangeSet, Drafts } from "../changes/change-set";
import type { Checker } from "../check/checker";
import { isLooser } from "../config/consent";
import type { RunPolicy } from "../config/run-policy";
import type { ToolCall } from "../policy/effects";
import { messageOf } from "../policy/errors";
import type { Mode } from "../policy/modes";
import type { Verdict } from "../policy/verdict";
import type { Answer, Approver } from "./approver";
import { denied, rejected, whyAllowed, whyApproved } from "./outcomes";
import { createRequest, type Subject } from "./request";
import type { Outcome } from "./tool";
import { asksNoMore, combined, sameFiles } from "./verdicts";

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
  readonly signal: AbortSignal;
  /** A subagent, and the most that it may do. The person's mode caps that in turn. */
  readonly agent?: { readonly name: string; readonly mode: Mode };
}

/** Calls on their way to one decision. */
export interface Passage {
  readonly ids: readonly string[];
  readonly calls: readonly ToolCall[];
  /** The verdict from which the changes were prepared. */
  readonly first: Verdict;
  readonly changes?: ChangeSet;
  readonly base?: string;
  approved?: Verdict;
  drafts: Drafts;
}

export type Clearance = { readonly verdict: Verdict; readonly why: string } | { readonly refusal: Outcome };

/** Decides calls, and asks where policy says so. */
export class Desk {
  private readonly asked = new Map<string, number>();

  constructor(readonly options: DeskOptions) {}

  get mode(): Mode {
    const { agent, policy } = this.options;
    return agent && isLooser(policy.live.mode, agent.mode) ? agent.mode : policy.live.mode;
  }

  get checker(): Checker {
    return this.options.policy.checkerIn(this.mode);
  }

  check(calls: readonly ToolCall[]): Verdict {
    this.options.policy.live.refresh();
    return combined(calls.map((call) => this.options.policy.check(call, this.mode)));
  }

  /** Files, rules and the mode may change during each wait, so its last step is always a decision. */
  async clear(passage: Passage): Promise<Clearance> {
    const { policy, approver, signal } = this.options;
    const { ids, calls, first, changes, base } = passage;
    for (let noted = false; ;) {
      signal.throwIfAborted();
      const verdict = this.check(calls);
      if (policy.live.error) {
        // Failing now would lose the review, for what is most often a slip in typing a rule.
        approver.warn?.(`The call waits until the settings load. ${policy.live.error}`);
        while (policy.live.error) await once(policy.live, "change", { signal });
        continue;
      }
      if (verdict.decision === "deny") return { refusal: denied(verdict) };
      if (changes && !sameFiles(first, verdict)) throw new Error("A path now leads elsewhere. Try again.");
      const { approved } = passage;
      if (verdict.decision === "allow" || (approved && asksNoMore(verdict, approved))) {
        const noting: Promise<void> | undefined = noted ? undefined : policy.live.noteScripts(verdict, approved);
        if (!noting) return { verdict, why: approved ? whyApproved(approved) : whyAllowed(verdict) };
        noted = await noting.then(() => true);
        continue;
      }
      const isDecided = (): boolean => this.check(calls).decision !== "ask" && !policy.live.error;
      const { answer, drafts } = await this.wait(
        { kind: "call", callIds: ids, calls, verdict, changes },
        isDecided,
        base,
      );
      passage.drafts = drafts;
      if (answer?.choice === "reject") return { refusal: rejected(answer.feedback) };
      if (answer) passage.approved = verdict;
      if (answer?.choice === "always") {
        await policy.grant(answer.grants ?? verdict.grants).catch((error: unknown) => {
          approver.warn?.(`The call goes ahead once, but its grant was not saved: ${messageOf(error)}`);
        });
      }
    }
  }

  /** There is no answer where the run stopped, or where a change of policy made `isDecided` true. */
  async wait(subject: Subject, isDecided: () => boolean, base?: string): Promise<{ answer?: Answer; drafts: Drafts }> {
    const { policy, approver, ledger, signal, agent } = this.options;
    const { live } = policy;
    signal.throwIfAborted();
    const request = createRequest(this.idFor(subject), agent?.name, subject, this.checker, live);
    ledger.waiting(subject.callIds, base);
    const settled = new AbortController();
    try {
      const answer = await new Promise<Answer | undefined>((resolve, reject) => {
        const onChange = (): void => void (isDecided() && resolve(undefined));
        live.on("change", onChange);
        settled.signal.addEventListener("abort", () => live.off("change", onChange));
        signal.addEventListener("abort", () => resolve(undefined), { signal: settled.signal });
        approver.ask(request, settled.signal).then((given) => resolve(wellFormed(given)), reject);
      });
      return { answer, drafts: approver.drafts?.(request) ?? new Map() };
    } finally {
      settled.abort();
    }
  }

  private idFor({ kind, callIds }: Subject): string {
    const key = [this.options.run, this.options.agent?.name, kind, callIds[0]].join(" ");
    const count = this.asked.get(key) ?? 0;
    this.asked.set(key, count + 1);
    return createHash("sha256").update(`${key} ${count}`).digest("hex").slice(0, 32);
  }
}

function wellFormed(answer: Answer | undefined): Answer {
  return answer && ["once", "always", "reject"].includes(answer.choice) ? answer : { choice: "reject" };
}
