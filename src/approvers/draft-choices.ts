import path from "node:path";
import { isAtOrBelow } from "../base/files";
import type { Answer, Approver } from "../gate/approver";
import type { FileChange, ReviewerEdits } from "../workspace/change-set";

/** What is chosen of a draft before its review, by `FileChange.path`. */
export interface DraftChoices {
  /** Git-ignored output to write too. */
  readonly bring: readonly string[];
  readonly leaveOut: readonly string[];
}

/** The paths of those files that a typed name stands for: its own, or all in that folder. */
export function pathsNamed(files: readonly FileChange[], name: string, folder: string): string[] {
  const place = path.resolve(folder, name);
  return files.map((file) => file.path).filter((file) => file === name || isAtOrBelow(file, place));
}

export function leavingOut(files: Iterable<string>): ReviewerEdits {
  return new Map([...files].map((file) => [file, null]));
}

/** For whoever has already said to apply a draft. A draft with conflicts is kept, as resolving them is another matter. */
export function applying(
  { bring, leaveOut }: DraftChoices,
  who: Pick<Answer, "by" | "unseen" | "ownsEdits"> = {},
): Approver {
  return {
    ask: ({ draft }) =>
      Promise.resolve(
        draft?.conflicts.every((file) => leaveOut.includes(file))
          ? { choice: "once", bring, ...who }
          : { choice: "reject", ...who },
      ),
    edits: () => leavingOut(leaveOut),
  };
}
