import { messageOf } from "../base/errors";
import type { Reason, Verdict } from "../policy/verdict";
import type { Ending } from "../processes/ending";

export type JobState = Ending | { readonly kind: "running" } | { readonly kind: "unstarted"; readonly why: string };

export type ContentPart =
  | { readonly type: "text"; readonly text: string }
  /** What a command printed. */
  | { readonly type: "output"; readonly text: string; readonly ending: Ending }
  /** What a background job printed since the last look. */
  | { readonly type: "job"; readonly id: string; readonly text: string; readonly state: JobState }
  | { readonly type: "image"; readonly mediaType: string; readonly base64: string };

/** Why a call went ahead, or did not. */
export type Basis =
  | { readonly kind: "allowed" | "denied"; readonly reasons: readonly Reason[] }
  /** `by` is left out for the user at this front end. `leftOut` are the files that they did not approve. */
  | {
      readonly kind: "approved";
      readonly reasons: readonly Reason[];
      readonly by?: string;
      readonly leftOut?: readonly string[];
    }
  | { readonly kind: "rejected" | "planRejected"; readonly by?: string; readonly feedback?: string }
  /** Nobody was there to approve it. `fault` is why a backend could not be asked. */
  | { readonly kind: "unanswered"; readonly verdict: Verdict; readonly fault?: string }
  /** A search that would open a secret file. The grep tool does the same without. */
  | { readonly kind: "searchesSecrets"; readonly reasons: readonly Reason[] }
  | { readonly kind: "dryRun"; readonly verdict: Verdict }
  /** It ran in the sandbox. `changes` is how its changes were decided, if it made any. */
  | { readonly kind: "contained"; readonly changes?: Basis }
  /** A draft that was reviewed and not applied. */
  | {
      readonly kind: "draft";
      readonly next: "waiting" | "discarded" | "revise" | "resolve" | "conflict";
      readonly by?: string;
    }
  /** Another vendor's agent did it without asking. */
  | { readonly kind: "unasked" }
  | { readonly kind: "planApproved"; readonly by?: string; readonly plan?: string }
  | { readonly kind: "planEdited" | "stale" | "interrupted" };

/** What became of a call. It holds no wording for people: `present/` makes that. */
export interface Outcome {
  /** `denied` by policy, `rejected` by an approver. */
  readonly status: "done" | "failed" | "denied" | "rejected" | "cancelled";
  /** What the tool gave. It is empty where the call did not run. */
  readonly content: readonly ContentPart[];
  readonly basis?: Basis;
  /** It needed an approval that nobody could give. These rules would allow it; none, where no rule can. */
  readonly needs?: readonly string[];
  /** The run cannot go on. */
  readonly endsRun?: boolean;
}

/** By the calls' ids. */
export type Outcomes = Map<string, Outcome>;

/** What a tool returns. Text alone means that it is done. */
export type ToolResult = string | (Pick<Outcome, "content"> & Partial<Pick<Outcome, "status" | "basis">>);

export const CANCELLED: Outcome = { status: "cancelled", content: [] };

/** Thrown inside a tool to end its call with this outcome. */
export class CallEnded extends Error {
  constructor(
    message: string,
    readonly outcome: Outcome,
  ) {
    super(message);
  }
}

export function textContent(...texts: readonly string[]): ContentPart[] {
  return texts.filter(Boolean).map((text) => ({ type: "text", text }));
}

export function outcomeOf(result: ToolResult, basis: Basis | undefined): Outcome {
  return { status: "done", basis, ...(typeof result === "string" ? { content: textContent(result) } : result) };
}

export function forAll(calls: readonly { readonly id: string }[], outcome: Outcome): Outcomes {
  return new Map(calls.map(({ id }) => [id, outcome]));
}

export function failure(text: string): Outcome {
  return { status: "failed", content: textContent(text) };
}

export function failed(error: unknown, run: { signal: AbortSignal; dryRun?: boolean }, basis?: Basis): Outcome {
  if (error instanceof CallEnded) return { basis, ...error.outcome };
  if (run.signal.aborted) return CANCELLED;
  // An approval that nobody could give a subagent ends the run like any other.
  const { needs } = (error ?? {}) as Pick<Outcome, "needs">;
  return { ...failure(messageOf(error)), basis, ...(needs && !run.dryRun && { needs, endsRun: true }) };
}

export function denied(reasons: readonly Reason[]): Outcome {
  return { status: "denied", content: [], basis: { kind: "denied", reasons } };
}

export function rejected({ by, feedback }: { readonly by?: string; readonly feedback?: string }): Outcome {
  return { status: "rejected", content: [], basis: { kind: "rejected", by, feedback } };
}

export function unanswered(verdict: Verdict, fault?: string): Outcome {
  const basis = { kind: "unanswered", verdict, fault } as const;
  return { status: "denied", content: [], basis, needs: verdict.always, endsRun: true };
}

export function notRunInDryRun(verdict: Verdict): Outcome {
  const needs = verdict.decision === "ask" ? verdict.always : undefined;
  return { ...CANCELLED, basis: { kind: "dryRun", verdict }, needs };
}
