import type { ReviewerEdits, FileChange } from "./change-set";
import { type Content, finalContent, type StagedFile, withText } from "./content";
import type { Documents } from "./documents";
import { describeEdit, describeRejection, editedText, type Edit, writeReviewed } from "./reviewed-write";
import { withUnsavedText } from "./encoding";
import { ABSENT, type FileState, sameContent } from "./file-state";
import type { Journal } from "./journal";
import { retake, type Snapshot } from "./snapshot";
import type { StagedStep } from "./stage";
import type { Plan, Step } from "./undo/transaction";
import type { FileWrite } from "./writes";

export interface Review {
  readonly edits: ReviewerEdits;
  /** Called once the files were found unchanged. Nothing is written if it throws. */
  readonly beforeWriting: () => void;
  /** Whether the model may not see this file's content, and so what a reviewer typed into it. */
  isHidden(path: string): boolean;
}

export interface CallResult {
  readonly text: string;
  /** The reviewer rejected every file of the call. */
  readonly rejected: boolean;
}

/** One entry of the change set, with the staged files behind it. */
export interface Reviewed {
  readonly change: FileChange;
  readonly file: StagedFile;
  readonly origin: StagedFile | undefined;
}

interface Staged {
  readonly files: ReadonlyMap<string, StagedFile>;
  readonly deeds: readonly StagedStep[];
  readonly reviewed: readonly Reviewed[];
}

export async function applyStaged(
  staged: Staged,
  review: Review,
  journal: Journal,
  documents: Documents,
): Promise<Map<string, CallResult>> {
  const rejected = new Map<string, string>();
  const edits = new Map<string, Edit>();
  for (const entry of staged.reviewed) {
    const { change, file, origin = file } = entry;
    const edit = editOf(entry, review);
    if (edit) edits.set(file.base.real, edit);
    if (review.edits.get(change.path) !== null) continue;
    for (const { base } of [file, origin]) rejected.set(base.real, change.path);
  }
  // A name that a rejected file only passed through is rejected with it.
  const listed = new Set(staged.reviewed.flatMap(({ file, origin }) => [file, origin]));
  for (const { files } of [...staged.deeds, ...staged.deeds.toReversed()]) {
    const name = files.map((real) => rejected.get(real)).find(Boolean);
    if (name) for (const real of files) if (!listed.has(staged.files.get(real))) rejected.set(real, name);
  }
  await writeReviewed(journal, review.beforeWriting, () => planOf(staged, rejected, edits, documents), edits.values());
  return resultsOf(staged, rejected, edits);
}

function editOf({ change, file }: Reviewed, review: Review): Edit | undefined {
  const { path, after: proposed = "" } = change;
  const text = editedText(change, review.edits);
  if (text === undefined) return undefined;
  const hidden = [path, finalContent(file)!.source.path].some((name) => review.isHidden(name));
  return { path, proposed, text, hidden };
}

async function planOf(
  { files, reviewed }: Staged,
  rejected: ReadonlyMap<string, string>,
  edits: ReadonlyMap<string, Edit>,
  documents: Documents,
): Promise<Plan> {
  const retaken = new Map<Snapshot, Snapshot>();
  const today = async (then: Snapshot): Promise<Snapshot> =>
    retaken.get(then) ?? retaken.set(then, await retake(then, documents)).get(then)!;
  const stateOf = async (content: Content | undefined): Promise<FileState> =>
    content ? (content.edited ?? withUnsavedText(await today(content.source), documents)) : ABSENT;
  const origins = new Map(reviewed.map(({ file, origin }) => [file, origin?.base]));
  const writes: FileWrite[] = [];
  const steps: Step[] = [];
  for (const [path, file] of files) {
    if (rejected.has(path)) continue;
    const now = await today(file.base);
    const [edit, proposed] = [edits.get(path), finalContent(file)];
    const content = edit && proposed ? await withText(proposed, edit.text, documents) : proposed;
    if (content && content.source.real !== path) await today(content.source);
    // Undo gives the user back what they had typed. A deleted file's unsaved text stays in its editor.
    const unsaved = content ? await withUnsavedText(now, documents) : now.state;
    let after = unsaved;
    for (const step of file.steps) {
      const [before, made] = [after, step === file.steps.at(-1) ? content : step.content];
      after = await stateOf(made);
      // A file that is written keeps the mode that it has by now.
      if (after.kind === "file" && now.state.kind === "file" && made?.source.real === path) {
        after = { ...after, mode: now.state.mode };
      }
      const movedFrom = made?.moved ? made.source.real : undefined;
      if (!sameContent(before, after)) steps.push({ call: step.call, path, before, after, movedFrom });
    }
    const text = content?.raw;
    const editor = now.editor && text !== undefined ? { path: now.editor, text, base: now.text, unsaved } : undefined;
    const origin = origins.get(file);
    const movedFrom = origin && sameContent((await today(origin)).state, after) ? origin.real : undefined;
    if (editor || !sameContent(now.state, after)) writes.push({ path, before: now.state, after, editor, movedFrom });
  }
  return { writes, steps };
}

function resultsOf(
  { deeds }: Staged,
  rejected: ReadonlyMap<string, string>,
  edits: ReadonlyMap<string, Edit>,
): Map<string, CallResult> {
  const lastDeeds = new Map(deeds.flatMap((deed) => deed.files.map((real) => [real, deed] as const)));
  const results = new Map<string, CallResult>();
  for (const deed of deeds) {
    const refused = new Set(deed.files.flatMap((real) => rejected.get(real) ?? []));
    const whole = deed.files.every((real) => rejected.has(real));
    const lines = [...refused].map(describeRejection);
    if (!whole) lines.unshift(refused.size > 0 ? `Only in part: ${deed.done}` : deed.done);
    for (const real of deed.files) {
      const edit = lastDeeds.get(real) === deed ? edits.get(real) : undefined;
      if (edit) lines.push(describeEdit(edit));
    }
    const earlier = results.get(deed.call);
    const text = [earlier?.text ?? [], lines].flat().join("\n");
    results.set(deed.call, { text, rejected: whole && (earlier?.rejected ?? true) });
  }
  return results;
}
