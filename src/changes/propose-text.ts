import { messageOf } from "../policy/errors";
import { withoutMark } from "./byte-order-marks";
import type { Documents } from "./documents";
import { encodeLike } from "./encoding";
import { restoreEndings, restoreFinalEnding, sameLines, usualEnding } from "./line-endings";
import type { Proposal } from "./proposal";
import { type Replacement, replaceText } from "./replace";
import { describeUnwrittenEdits, describeWrittenEdits, HIDDEN_EDITS } from "./reviewer-edits";
import { exists, retake, type Snapshot, snapshotOfExisting, takeSnapshot, textOf } from "./snapshot";
import { applyWrites, checkWritable } from "./writes";

/** A file that exists keeps its byte order mark, its line endings and its final newline. */
export async function proposeWrite(path: string, content: string, documents: Documents): Promise<Proposal> {
  const file = await takeSnapshot(path, "target", documents);
  if (!exists(file)) return proposeText(file, content, documents);
  const before = textOf(file);
  return proposeText(file, restoreEndings(before, restoreFinalEnding(before, withoutMark(content))), documents);
}

export async function proposeEdit(path: string, replacement: Replacement, documents: Documents): Promise<Proposal> {
  const file = await snapshotOfExisting(path, "target", documents);
  return proposeText(file, replaceText(textOf(file), replacement), documents);
}

async function proposeText(file: Snapshot, proposed: string, documents: Documents): Promise<Proposal> {
  const { path, text: before } = file;
  if (file.state.kind === "file") checkWritable(file.real);
  // Refuses now what could not be written after the review.
  await encodeLike(file, proposed, documents);

  async function write(text: string): Promise<string> {
    const now = await retake(file, documents);
    if (text === now.text && now.editor === undefined) return `${path} already has this content.`;
    const bytes = await encodeLike(now, text, documents);
    const editor = now.editor === undefined ? undefined : { path: now.editor, text, base: now.text };
    await applyWrites([{ path: now.real, before: now.state, after: { kind: "file", bytes }, editor }], documents);
    return `${before === undefined ? "Created" : "Changed"} ${path}.`;
  }

  async function writeDraft(draft: string, hidden: boolean): Promise<string> {
    // The diff editor gives all lines one ending and drops a byte order mark.
    const model = before !== undefined && usualEnding(before) !== undefined ? before : proposed;
    const mark = proposed === withoutMark(proposed) ? "" : "\uFEFF";
    const text = mark + restoreEndings(model, withoutMark(draft));
    if (hidden) return `${await write(text)}\n${HIDDEN_EDITS}`;
    const done = await write(text).catch((cause: unknown) => {
      throw new Error(`${messageOf(cause)}\n${describeUnwrittenEdits(proposed, text)}`, { cause });
    });
    return `${done}\n${describeWrittenEdits(proposed, text)}`;
  }

  return {
    changes: { files: [{ path, before, after: proposed, editable: true }] },
    apply(review) {
      const draft = review.drafts.get(path) ?? proposed;
      const unedited = sameLines(withoutMark(draft), withoutMark(proposed));
      return unedited ? write(proposed) : writeDraft(draft, review.isHidden(path));
    },
  };
}
