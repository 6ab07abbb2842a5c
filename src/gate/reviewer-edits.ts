import type { ChangeSet, ReviewerEdits } from "../workspace/change-set";
import { sameLines } from "../workspace/line-endings";
import type { Answer } from "./approver";

/** Whether a reviewer changed a proposed text, or rejected a file. */
export function isEdited(changes: ChangeSet | undefined, drafts: ReviewerEdits): boolean {
  return (
    [...drafts.values()].includes(null) ||
    (changes?.files ?? []).some(({ path, after }) => !sameLines(drafts.get(path) ?? after, after))
  );
}

/** Someone elsewhere answered the proposal, and not what was made of it here. */
export function isFromElsewhere(answer: Answer | undefined): answer is Answer & { by: string } {
  return answer?.by !== undefined && !answer.ownsDrafts;
}
