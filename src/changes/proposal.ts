import type { ChangeSet, Drafts } from "./change-set";

/** A change that is worked out and has touched nothing yet. */
export interface Proposal {
  readonly changes: ChangeSet;
  /** Writes it, with the reviewer's edits, and says what was done. Throws if a file changed in the meantime. */
  apply(review: Review): Promise<string>;
}

export interface Review {
  readonly drafts: Drafts;
  /** Whether the model may not see this file's content, and so what a reviewer typed into it. */
  isHidden(path: string): boolean;
}
