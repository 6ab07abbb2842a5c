import path from "node:path";
import { isAtOrBelow } from "../base/files";
import type { Answer, Approver } from "../gate/approver";
import type { FileChange, ReviewerEdits } from "../workspace/change-set";
import type { DraftReport } from "../workspace/draft/report";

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

/** For whoever has already said to apply a draft. */
export function applying(
  { bring, leaveOut }: DraftChoices,
  who: Pick<Answer, "by" | "unseen" | "ownsEdits"> = {},
): Approver {
  return { ask: () => Promise.resolve({ choice: "once", bring, ...who }), edits: () => leavingOut(leaveOut) };
}

/** The same approver, which also keeps the report that it was last asked about. */
export function keepingReport(
  approver: Approver,
  warn: (message: string) => void,
): Approver & { report?: DraftReport } {
  const keeper: Approver & { report?: DraftReport } = {
    ask(request, settled) {
      keeper.report = request.draft;
      return approver.ask(request, settled);
    },
    edits: approver.edits?.bind(approver),
    warn,
  };
  return keeper;
}
