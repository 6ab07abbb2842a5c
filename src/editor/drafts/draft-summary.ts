import { oneLine, plural } from "../../base/text";
import type { ApprovalRequest } from "../../gate/approver";
import type { Deadline } from "../../gate/deadlines";
import { isLoss, verbOf } from "../../gate/gravity";
import { grouped, phraseText } from "../../present/actions";
import { describeDraft, type CheckDescription, type DraftDescription } from "../../present/draft";
import { deadlineText } from "../../present/request";
import type { DraftReport } from "../../workspace/draft/report";
import { shownName } from "../review/request-files";
import { countdownLine, descriptionOf, listingOf, MAX_NOTIFICATION, type Summary } from "../review/summary";
import { firstFolder } from "../folders";
import type { Fact } from "./fact";

const MAX_LISTED = 3;
const NO_CHECK = "No test or other check was run.";
const CONFLICT = "Nothing was written. Have the agent resolve that, or untick what conflicts.";
const HINT = "Click + beside a line to comment.";

export type DraftRequest = ApprovalRequest & { readonly draft: DraftReport };

/** A review as it stands. */
export interface DraftState {
  readonly request: DraftRequest;
  readonly leftOut: ReadonlySet<string>;
  readonly comments: number;
  /** The conflicting files that have unsaved changes in an editor. */
  readonly unsaved: readonly string[];
  readonly deadline?: Deadline;
}

export function draftDescription({ request, leftOut }: Pick<DraftState, "request" | "leftOut">): DraftDescription {
  const root = firstFolder();
  return describeDraft(request.draft, request.changes, { root, leftOut });
}

/** In brief for the notification. The card's `lines` stand above its facts. */
export function draftSummary(review: DraftState): Summary {
  const { request, leftOut, comments, deadline } = review;
  const draft = draftDescription(review);
  const files = (request.changes?.files ?? []).filter(({ path }) => !leftOut.has(path));
  const losses = files.filter((change) => isLoss(verbOf(change)));
  const listing = listingOf(files);
  const isReady = draft.conflicts.length === 0;
  const look = draft.sinceLastLook && `${draft.sinceLastLook}${isReady ? "; Apply takes the whole draft" : ""}.`;
  const cautions = cautionsOf(review).map((words) => ({ words }));
  const message = request.policy?.message && oneLine(request.policy.message, 200);
  const text = present([
    isReady ? `${draft.headline}.` : `${draft.headline}: ${someOf(draft.conflicts)}. Nothing was written.`,
    saving(review),
    deadline && `It is ${deadlineText(deadline, false)}.`,
    look,
    isReady && files.length > 0 && listing.sentence,
    cautions.length > 0 && `Note that it ${grouped(cautions, MAX_LISTED, 100).join(", ")}.`,
    message,
    checksInBrief(draft.checks),
    ...draft.notes.slice(0, 1).map((note) => oneLine(note, 160)),
  ]).join(" ");
  const isNamed = listing.isWhole && text.indexOf(listing.sentence) + listing.sentence.length <= MAX_NOTIFICATION;
  return {
    text: oneLine(text, MAX_NOTIFICATION),
    lines: present([
      present([`${draft.headline}.`, isReady ? losses.length > 0 && listingOf(losses).sentence : CONFLICT, look]).join(
        " ",
      ),
      saving(review),
      message,
      comments > 0 ? `${plural(comments, "comment")} not sent yet.` : isReady && !look && files.length > 0 && HINT,
      request.deadline && countdownLine(deadline),
    ]),
    partial: false,
    namesAll: isReady && (files.length === 0 || isNamed),
  };
}

/** All of the report, for the card and the Pending view. What decides most comes first. */
export function draftFacts(review: DraftState): Fact[] {
  const { conflicts, checks, notes, commits, diskUse } = draftDescription(review);
  return [
    ...conflicts.map((text): Fact => ({ icon: "git-merge", tone: "bad", label: "Conflict", text })),
    ...cautionsOf(review).map((words): Fact => ({ icon: "warning", tone: "warning", text: `It ${words}.` })),
    ...(checks.length > 0 ? checks.map(checkFact) : [{ icon: "beaker", text: NO_CHECK }]),
    ...notes.map((text) => ({ icon: "info", text })),
    ...commits.map((text) => ({ icon: "git-commit", text })),
    { icon: "database", text: `${diskUse} on disk` },
  ];
}

function checkFact({ state, isOutdated, command, ending }: CheckDescription): Fact {
  const label = ending[0]!.toUpperCase() + ending.slice(1);
  if (state === "failed") return { icon: "error", tone: "bad", label, text: command };
  const isCurrent = state === "passed" && !isOutdated;
  return { icon: isCurrent ? "pass" : "warning", tone: isCurrent ? "good" : "warning", label, text: command };
}

/** A failure is never among those that are only counted. */
function checksInBrief(checks: readonly CheckDescription[]): string {
  if (checks.length === 0) return NO_CHECK;
  const texts = checks.map(({ text }) => text);
  return `${texts.length > 1 ? "Checks:" : "Check"} ${someOf(texts, "; ")}.`;
}

/** What would ask even where edits are accepted, such as a protected file. */
function cautionsOf({ request, leftOut }: DraftState): string[] {
  const reasons = request.verdict.reasons.filter(({ routine }) => !routine);
  return descriptionOf({ ...request, verdict: { ...request.verdict, reasons } }, leftOut).reasons.map(phraseText);
}

function saving({ unsaved }: DraftState): string | false {
  return unsaved.length > 0 && `Save ${someOf(unsaved.map(shownName))} first: the agent cannot see unsaved changes.`;
}

export function someOf(texts: readonly string[], separator = ", "): string {
  const rest = texts.length > MAX_LISTED ? [`and ${texts.length - MAX_LISTED} more`] : [];
  return [...texts.slice(0, MAX_LISTED).map((text) => oneLine(text, 100)), ...rest].join(separator);
}

function present(lines: readonly (string | false | undefined)[]): string[] {
  return lines.flatMap((line) => line || []);
}
