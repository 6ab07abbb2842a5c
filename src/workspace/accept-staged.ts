import type { FileChange } from "./change-set";
import { type Content, finalContent, type StagedFile, withText } from "./content";
import type { Documents } from "./documents";
import {
  type Accepted,
  type CallResult,
  describeEdit,
  describeRejection,
  type Edit,
  editOf,
  type Review,
} from "./proposal";
import { withUnsavedText } from "./encoding";
import { ABSENT, type FileState, sameContent } from "./file-state";
import { retake, type Snapshot } from "./snapshot";
import type { Plan, Step } from "./undo/transaction";
import type { FileWrite } from "./writes";

/** What a call did to some files, worded for the model. */
export interface StagedStep {
  readonly call: string;
  readonly files: readonly string[];
  readonly done: string;
}

/** One entry of the change set, with the staged files behind it. */
export interface Reviewed {
  readonly change: FileChange;
  readonly file: StagedFile;
  readonly origin: StagedFile | undefined;
}

interface Staged {
  readonly files: ReadonlyMap<string, StagedFile>;
  readonly steps: readonly StagedStep[];
  readonly reviewed: readonly Reviewed[];
}

export function acceptStaged(staged: Staged, review: Review, documents: Documents): Accepted {
  const rejected = new Map<string, string>();
  const edits = new Map<string, Edit>();
  for (const { change, file, origin = file } of staged.reviewed) {
    const edit = editOf(change, review);
    // A copy of a hidden file is hidden too.
    if (edit)
      edits.set(file.base.real, { ...edit, hidden: edit.hidden || review.isHidden(finalContent(file)!.source.path) });
    if (review.edits.get(change.path) !== null) continue;
    for (const { base } of [file, origin]) rejected.set(base.real, change.path);
  }
  // A name that a rejected file only passed through is rejected with it.
  const listed = new Set(staged.reviewed.flatMap(({ file, origin }) => [file, origin]));
  for (const { files } of [...staged.steps, ...staged.steps.toReversed()]) {
    const name = files.map((real) => rejected.get(real)).find(Boolean);
    if (name) for (const real of files) if (!listed.has(staged.files.get(real))) rejected.set(real, name);
  }
  const plan: Accepted["plan"] = () => planOf(staged, rejected, edits, documents);
  return { plan, edits: [...edits.values()], results: resultsOf(staged, rejected, edits) };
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
  { steps }: Staged,
  rejected: ReadonlyMap<string, string>,
  edits: ReadonlyMap<string, Edit>,
): Map<string, CallResult> {
  const lastSteps = new Map(steps.flatMap((step) => step.files.map((real) => [real, step] as const)));
  const results = new Map<string, CallResult>();
  for (const step of steps) {
    const refused = new Set(step.files.flatMap((real) => rejected.get(real) ?? []));
    const whole = step.files.every((real) => rejected.has(real));
    const lines = [...refused].map(describeRejection);
    if (!whole) lines.unshift(refused.size > 0 ? `Only in part: ${step.done}` : step.done);
    for (const real of step.files) {
      const edit = lastSteps.get(real) === step ? edits.get(real) : undefined;
      if (edit) lines.push(describeEdit(edit));
    }
    const earlier = results.get(step.call);
    const text = [earlier?.text ?? [], lines].flat().join("\n");
    results.set(step.call, { text, rejected: whole && (earlier?.rejected ?? true) });
  }
  return results;
}
