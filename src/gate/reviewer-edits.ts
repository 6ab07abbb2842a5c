import { normalize } from "node:path";
import { isFile, type Effect } from "../policy/effects";
import type { Verdict } from "../policy/verdict";
import { isAtOrBelow } from "../base/files";
import type { ChangeSet, FileChange, ReviewerEdits } from "../workspace/change-set";
import { sameLines } from "../workspace/line-endings";
import type { Answer, ApprovalRequest } from "./approver";

/** Whether a reviewer changed a proposed text, or rejected a file. */
export function isEdited(changes: ChangeSet | undefined, edits: ReviewerEdits): boolean {
  const optional = new Set(changes?.files.flatMap(({ path, isOptional }) => (isOptional ? path : [])));
  return (
    [...edits].some(([path, text]) => text === null && !optional.has(path)) ||
    (changes?.files ?? []).some(({ path, after }) => !sameLines(edits.get(path) ?? after, after))
  );
}

/** Someone elsewhere answered the proposal, and not what was made of it here. */
export function isFromElsewhere(answer: Answer | undefined): answer is Answer & { by: string } {
  return answer?.by !== undefined && !answer.ownsEdits;
}

/** A draft's git-ignored output, and what was unticked in its last review, is left out unless the answer names it. */
export function withoutOptional(
  { changes, draft }: Pick<ApprovalRequest, "changes" | "draft">,
  edits: ReviewerEdits,
  answer: Answer | undefined,
): ReviewerEdits {
  const brought = new Set(answer?.choice === "once" ? answer.bring : []);
  const optional = changes?.files.flatMap(({ path, isOptional }) => (isOptional ? path : [])) ?? [];
  const leftOut = [...optional, ...(draft?.leftOut ?? [])].filter((path) => !brought.has(path));
  return leftOut.length === 0 ? edits : new Map([...edits, ...leftOut.map((path) => [path, null] as const)]);
}

/** The files of this verdict's call that the reviewer unticked. */
export function leftOutOf({ effects }: Verdict, changes: ChangeSet | undefined, edits: ReviewerEdits): FileChange[] {
  const unticked = changes?.files.filter(({ path }) => edits.get(path) === null) ?? [];
  return unticked.filter((file) => effects.some((effect) => effect.kind !== "read" && isOf(effect, file)));
}

export function withoutLeftOut(verdict: Verdict, leftOut: readonly FileChange[]): Verdict {
  const stays = (effect: Effect): boolean => !leftOut.some((file) => isOf(effect, file));
  return {
    ...verdict,
    effects: verdict.effects.filter(stays),
    reasons: verdict.reasons.filter(({ effect }) => stays(effect)),
  };
}

function isOf(effect: Effect, { path, movedFrom = path }: FileChange): boolean {
  const names = isFile(effect) ? [effect.path.spelled, effect.path.real].map(normalize) : [];
  return names.some((name) => isAtOrBelow(name, path) || name === movedFrom);
}
