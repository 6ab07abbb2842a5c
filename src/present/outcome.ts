import type { Image } from "../base/images";
import { plural } from "../base/text";
import { gravestReasons } from "../gate/gravity";
import type { Basis, ContentPart, JobState, Outcome } from "../gate/outcome";
import type { Ending } from "../processes/ending";
import { explain, type Reason } from "../policy/verdict";
import { grouped, reasonPhrases } from "./actions";

const MAX_REASONS = 5;
export const MAX_SHOWN = 4000;

const DRAFT_FATES = {
  waiting: () => "the draft is kept for later",
  discarded: (who: string) => `${who} discarded the draft`,
  revise: (who: string) => `${who} asked for another round`,
  conflict: () => "it conflicts with changes made meanwhile, so nothing was written",
  resolve: () => "the draft was brought up to date, for the agent to resolve its conflicts",
};

/** An outcome in words, as a run's events carry it and its file saves it. */
export interface Report extends Pick<Outcome, "status" | "needs" | "endsRun"> {
  /** The result, or why there is none, for the model. */
  readonly text: string;
  readonly images?: readonly Image[];
  /** Why the call was let through or stopped, for the user: "you approved that it edits a.ts". */
  readonly why?: string;
  /** A plan as it was approved, with the user's edits. */
  readonly plan?: string;
  /** For a command: how it ended, and the end of its result without that. */
  readonly command?: { readonly ending: Ending; readonly shown: string };
  /** For a call about a background job: how that stood then, and the end of its new output. */
  readonly job?: { readonly id: string; readonly state: JobState; readonly shown: string };
}

export function reportOf({ status, content, basis, needs, endsRun }: Outcome): Report {
  const refusal = basis && refusalOf(basis);
  const text =
    [textOf(content), refusal].filter(Boolean).join("\n") ||
    (status === "cancelled" && basis?.kind !== "draft" ? "The run was stopped." : "");
  const ending = outputIn(content)?.ending;
  const shown = (): string =>
    [...content.map((part) => (part.type === "output" ? part.text : partText(part))), refusal]
      .filter(Boolean)
      .join("\n");
  const command = ending && { ending, shown: tailOf(shown()) };
  const job = content.find((part) => part.type === "job");
  const images = content.flatMap((part) =>
    part.type === "image" ? { mediaType: part.mediaType, base64: part.base64 } : [],
  );
  return {
    status,
    text,
    ...(images.length > 0 && { images }),
    ...(basis && { why: whyOf(basis) }),
    ...(basis?.kind === "planApproved" && basis.plan && { plan: basis.plan }),
    ...(needs && { needs }),
    ...(endsRun && { endsRun }),
    ...(command && { command }),
    ...(job && { job: { id: job.id, state: job.state, shown: tailOf(job.text) } }),
  };
}

export function outputIn(content: readonly ContentPart[] = []): Extract<ContentPart, { type: "output" }> | undefined {
  return content.find((part) => part.type === "output");
}

/** Nothing for a command that succeeded. */
export function exitCodeOf(ending: JobState | undefined): string | undefined {
  return ending?.kind === "exited" && ending.code !== 0 ? String(ending.code) : undefined;
}

/** A copy: a mere slice would keep the whole text in memory. */
export function tailOf(text: string): string {
  return Buffer.from(text.length > MAX_SHOWN ? `…${text.slice(-MAX_SHOWN)}` : text).toString();
}

export function textOf(content: readonly ContentPart[]): string {
  return content.map(partText).join("\n");
}

function partText(part: ContentPart): string {
  if (part.type === "image") return `[An image, ${part.mediaType}.]`;
  if (part.type === "job") return `${part.text || "[No new output.]"}\n[${part.id} ${jobText(part.state)}.]`;
  return part.type === "text" ? part.text : `${part.text || "[No output.]"}\n[${endingText(part.ending)}]`;
}

/** Completes "The job …". */
export function jobText(state: JobState): string {
  if (state.kind === "exited") return `ended with exit code ${state.code}`;
  if (state.kind === "timeout") return `timed out after ${state.seconds} s`;
  if (state.kind === "unstarted") return `did not start: ${state.why}`;
  return state.kind === "running" ? "is running" : "was killed";
}

function endingText(ending: Ending): string {
  if (ending.kind === "exited") return `Exit code ${ending.code}`;
  return ending.kind === "stopped"
    ? "The command was stopped."
    : `Timed out after ${ending.seconds} s; the command was killed.`;
}

/** What the model is told of a call that did not go ahead. */
function refusalOf(basis: Basis): string | undefined {
  switch (basis.kind) {
    case "denied":
      if (basis.reasons.some(({ isMisspelled }) => isMisspelled))
        return `Not run: the call ${whyOf(basis)}. Correct the path and call it again.`;
      return `Denied: the call ${whyOf(basis)}. Do not try to get around this.`;
    case "searchesSecrets":
      return `Not run: through a folder or a glob, the command ${whyOf(basis)}. Use the grep tool, which skips secret files, or name the files that you need.`;
    case "rejected": {
      const who = basis.by === undefined ? "The user rejected this call" : `This call was rejected by ${basis.by}`;
      const said = basis.feedback
        ? `They said: ${basis.feedback}`
        : "Do not repeat it; take another way, or ask what they want.";
      return `${who}, and nothing was done. ${said}`;
    }
    case "unanswered": {
      const { always } = basis.verdict;
      const remedy = always.length > 0 ? `Allow it with ${always.join(", ")}.` : "No allow rule can cover it.";
      return `A call needs approval, and nobody is there to give it: ${whyOf(basis)}. ${remedy}${basis.fault ? ` ${basis.fault}` : ""}`;
    }
    case "dryRun":
      return "This is a dry run, so the call was not carried out. Go on as if it had succeeded.";
    case "stale":
      return "A file changed after this change was proposed, so nothing was written. Read it again first.";
    case "interrupted":
      return "Assent was closed while this call ran. It may have done all, part or none of its work, and was not run again. Check before you repeat it.";
    default:
      return undefined;
  }
}

export function whyOf(basis: Basis): string | undefined {
  switch (basis.kind) {
    case "allowed":
      return whyAllowed(basis.reasons);
    case "approved": {
      // In front, as a row cuts the end off.
      const without = basis.leftOut?.length ? `${plural(basis.leftOut.length, "file")} left out; ` : "";
      return `${without}${basis.by ?? "you"} approved that it ${inBrief(basis.reasons)}`;
    }
    case "denied":
    case "searchesSecrets":
      return [...new Set(gravestReasons(basis.reasons).map(explain))].slice(0, MAX_REASONS).join("; ");
    case "rejected":
    case "planRejected":
      return basis.by === undefined ? basis.feedback : `by ${basis.by}${basis.feedback ? `: ${basis.feedback}` : ""}`;
    case "unanswered":
      return `it ${inBrief(basis.verdict.reasons)}`;
    case "dryRun": {
      const { decision, reasons } = basis.verdict;
      return decision === "ask" ? `would ask, as it ${inBrief(reasons)}` : `would run: ${whyAllowed(reasons)}`;
    }
    case "contained":
      return basis.changes
        ? `it ran contained; ${whyOf(basis.changes)}`
        : "it ran contained, and changed no project file";
    case "draft":
      return DRAFT_FATES[basis.next](basis.by ?? "you");
    case "unasked":
      return "the agent did not ask";
    case "planApproved":
      return `${basis.by ?? "you"} approved it`;
    case "planEdited":
      return "your edited plan goes to the agent instead";
    case "stale":
      return "its files changed while the window was closed";
    case "interrupted":
      return "cut off midway by a restart";
  }
}

/** The rules that allowed a call, or else the reason that says most. */
function whyAllowed(reasons: readonly Reason[]): string {
  const byRule = reasons.filter(({ rule }) => rule !== undefined);
  const best =
    reasons.find(({ effect }) => effect.kind === "write") ??
    reasons.find(({ effect }) => effect.kind !== "run") ??
    reasons[0];
  const telling = byRule.length > 0 || !best ? byRule : [best];
  return [...new Set(telling.map(({ because }) => because))].slice(0, MAX_REASONS).join("; ");
}

function inBrief(reasons: readonly Reason[]): string {
  return grouped(reasonPhrases(gravestReasons(reasons)), MAX_REASONS).join(", ");
}
