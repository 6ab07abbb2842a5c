import { messageOf } from "../base/errors";
import { withoutMark } from "./byte-order-marks";
import type { ReviewerEdits, FileChange } from "./change-set";
import type { Journal } from "./journal";
import { restoreEndings, sameLines, usualEnding } from "./line-endings";
import { describeUnwrittenEdits, describeWrittenEdits, HIDDEN_EDITS } from "./reviewer-edits";
import type { Plan } from "./undo/transaction";
import { WriteFailure } from "./write-failure";

/** A proposed text that a reviewer changed. */
export interface Edit {
  readonly path: string;
  readonly proposed: string;
  readonly text: string;
  readonly hidden: boolean;
}

/** What a reviewer made of the proposed text, with the line endings of `like`; nothing if they left it alone. */
export function editedText(change: FileChange, edits: ReviewerEdits, like = change.before): string | undefined {
  const { path, after: proposed, editable } = change;
  const draft = edits.get(path);
  if (!editable || typeof draft !== "string" || proposed === undefined) return undefined;
  if (sameLines(withoutMark(draft), withoutMark(proposed))) return undefined;
  // The diff editor gives all lines one ending and drops a byte order mark.
  const model = like !== undefined && usualEnding(like) !== undefined ? like : proposed;
  const mark = proposed === withoutMark(proposed) ? "" : "\uFEFF";
  return mark + restoreEndings(model, withoutMark(draft));
}

/** If the write fails, the error holds the reviewer's edits, of which there is no other copy. */
export async function writeReviewed(
  journal: Journal,
  beforeWriting: () => void,
  plan: () => Promise<Plan>,
  edits: Iterable<Edit>,
): Promise<void> {
  try {
    await journal.write(async () => {
      const planned = await plan();
      beforeWriting();
      return planned;
    });
  } catch (cause) {
    const unwritten = [...edits]
      .filter(({ hidden }) => !hidden)
      .map(({ path, proposed, text }) => `${path}: ${describeUnwrittenEdits(proposed, text)}`);
    const { summary, forModel } = cause instanceof WriteFailure ? cause : { summary: messageOf(cause), forModel: "" };
    throw new WriteFailure(summary, [forModel, ...unwritten].join("\n"), { cause });
  }
}

export function describeEdit({ hidden, proposed, text }: Edit): string {
  return hidden ? HIDDEN_EDITS : describeWrittenEdits(proposed, text);
}

export function describeRejection(path: string): string {
  return `The user rejected the change to ${path}, so it was not made.`;
}
