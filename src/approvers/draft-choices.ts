import path from "node:path";
import { isAtOrBelow } from "../base/files";
import type { Answer, ApprovalRequest, Approver } from "../gate/approver";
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

/** Whether applying would write nothing, and so only lose the draft. */
export function bringsNothing(
  { changes, draft }: ApprovalRequest,
  bring: ReadonlySet<string>,
  leftOut: ReadonlySet<string>,
): boolean {
  const isWritten = ({ path, isOptional }: FileChange): boolean => (isOptional ? bring.has(path) : !leftOut.has(path));
  return draft?.commits.length === 0 && !changes?.files.some(isWritten);
}

/** For whoever has already said to apply a draft. What they left out in its last review stays out. */
export function applying(
  { bring, leaveOut }: DraftChoices,
  who: Pick<Answer, "by" | "unseen" | "ownsEdits"> = {},
): Approver {
  const leftOutOf = ({ draft }: ApprovalRequest): Set<string> => new Set([...leaveOut, ...(draft?.leftOut ?? [])]);
  return {
    ask: (request) =>
      Promise.resolve(
        bringsNothing(request, new Set(bring), leftOutOf(request))
          ? { choice: "reject", ...who }
          : { choice: "once", bring, ...who },
      ),
    edits: (request) => leavingOut(leftOutOf(request)),
  };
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
