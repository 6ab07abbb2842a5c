import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { messageOf } from "../base/errors";
import { withoutMark } from "./byte-order-marks";
import type { ChangeSet, FileChange, ReviewerEdits } from "./change-set";
import type { Disk } from "./file-state";
import { restoreEndings, sameLines, usualEnding, withLineFeeds } from "./line-endings";
import { WriteFailure } from "./staleness";
import type { Plan } from "./undo/transaction";

const DIFF_TIMEOUT_MS = 500;
const MAX_DIFF_LENGTH = 20_000;

/** Changes to files that are reviewed and then written, whether file tools or a contained command made them. */
export interface Proposal {
  readonly changes: ChangeSet;
  /** Stands for the files that it was made from, also after a restart. */
  readonly base?: string;
  /** Where its files are, if not all are the real ones. */
  readonly disk?: Disk;
  /** What is left of it without the files that the review leaves out, and with the reviewer's edits. */
  accept(review: Review): Accepted;
}

export interface Review {
  readonly edits: ReviewerEdits;
  /** Called once the files were found unchanged. Nothing is written if it throws. */
  readonly beforeWriting: () => void;
  /** Whether the model may not see this file's content, and so what a reviewer typed into it. */
  isHidden(path: string): boolean;
}

export interface Accepted {
  /** Throws where a file has changed since it was proposed. */
  readonly plan: () => Promise<Plan>;
  readonly edits: readonly Edit[];
  /** By call, for when the plan is carried out. */
  readonly results: ReadonlyMap<string, CallResult>;
}

export interface CallResult {
  readonly text: string;
  /** The reviewer rejected every file of the call. */
  readonly rejected: boolean;
}

/** A proposed text that a reviewer changed. */
export interface Edit {
  readonly path: string;
  readonly proposed: string;
  readonly text: string;
  readonly hidden: boolean;
}

/** What a reviewer made of the proposed text, with the line endings of `like`; nothing if they left it alone. */
export function editOf(
  change: FileChange,
  review: Omit<Review, "beforeWriting">,
  like = change.before,
): Edit | undefined {
  const { path, after: proposed, editable } = change;
  const typed = review.edits.get(path);
  if (!editable || typeof typed !== "string" || proposed === undefined) return undefined;
  if (sameLines(withoutMark(typed), withoutMark(proposed))) return undefined;
  // The diff editor gives all lines one ending and drops a byte order mark.
  const model = like !== undefined && usualEnding(like) !== undefined ? like : proposed;
  const mark = proposed === withoutMark(proposed) ? "" : "\uFEFF";
  return { path, proposed, text: mark + restoreEndings(model, withoutMark(typed)), hidden: review.isHidden(path) };
}

export function describeEdit(edit: Edit): string {
  const lead = "The user edited your proposal, and their version was written.";
  if (edit.hidden) return `${lead} It is not shown to you.`;
  const diff = diffOf(edit);
  return diff !== undefined && diff.length <= MAX_DIFF_LENGTH
    ? `${lead} Keep their edits:\n${diff}`
    : `${lead} Keep their edits. They are too many to show, so read the file again.`;
}

export function describeRejection(path: string): string {
  return `The user rejected the change to ${path}, so it was not made.`;
}

/** Adds the reviewer's edits to why they were not written. They are never cut short: this is the only copy. */
export function withUnwrittenEdits(cause: unknown, edits: readonly Edit[]): WriteFailure {
  const unwritten = edits
    .filter(({ hidden }) => !hidden)
    .map((edit) => {
      const lead = `${edit.path}: The user had edited your proposal. Carry their edits into your next one`;
      const diff = diffOf(edit);
      return diff === undefined ? `${lead}. Their whole version:\n${edit.text}` : `${lead}:\n${diff}`;
    });
  const { summary, forModel } = cause instanceof WriteFailure ? cause : { summary: messageOf(cause), forModel: "" };
  return new WriteFailure(summary, [forModel, ...unwritten].join("\n"), { cause });
}

function diffOf({ proposed, text }: Edit): string | undefined {
  const options = { timeout: DIFF_TIMEOUT_MS, context: 2, headerOptions: FILE_HEADERS_ONLY };
  const [from, to] = [withLineFeeds(proposed), withLineFeeds(text)];
  return createTwoFilesPatch("proposed", "reviewed", from, to, undefined, undefined, options);
}
