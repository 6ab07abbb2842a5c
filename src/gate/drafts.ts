import type { ChangeSet, Drafts } from "../changes/change-set";
import { sameLines } from "../changes/line-endings";

/** The texts that a reviewer made of proposals. */
export function editsIn(changes: ChangeSet | undefined, drafts: Drafts): string[] {
  return (changes?.files ?? []).flatMap(({ path, after }) => {
    const draft = drafts.get(path) ?? after;
    return draft === undefined || sameLines(draft, after) ? [] : draft;
  });
}

export function isEdited(changes: ChangeSet | undefined, drafts: Drafts): boolean {
  return editsIn(changes, drafts).length > 0 || [...drafts.values()].includes(null);
}
