import type { FileChange } from "./change-set";
import type { Documents } from "./documents";
import { encodeLike } from "./encoding";
import { ABSENT, type FileState } from "./file-state";
import type { Proposal } from "./proposal";
import { exists, retake, shownText, type Snapshot, snapshotOfExisting, takeSnapshot } from "./snapshot";
import { applyWrites, type FileWrite } from "./writes";

/** Deleting a link deletes the link. An editor keeps its unsaved text. */
export async function proposeDelete(path: string, documents: Documents): Promise<Proposal> {
  const file = await snapshotOfExisting(path, "entry", documents);
  return {
    changes: { files: [shownRemoval(file)] },
    async apply() {
      await applyWrites([removal(await retake(file, documents))], documents);
      return `Deleted ${path}.`;
    },
  };
}

/** Moving a link moves the link. */
export async function proposeMove(from: string, to: string, documents: Documents): Promise<Proposal> {
  const source = await snapshotOfExisting(from, "entry", documents);
  const target = await vacancy(to, documents);
  return {
    changes: { files: [shownRemoval(source), shownArrival(source, target)] },
    async apply() {
      const now = await retake(source, documents);
      const movedFrom = now.editor === undefined ? now.real : undefined;
      await applyWrites([{ ...(await arrival(now, target, documents)), movedFrom }, removal(now)], documents);
      return `Moved ${from} to ${to}.`;
    },
  };
}

/** Copying a link copies its target. */
export async function proposeCopy(from: string, to: string, documents: Documents): Promise<Proposal> {
  const source = await snapshotOfExisting(from, "target", documents);
  const target = await vacancy(to, documents);
  return {
    changes: { files: [shownArrival(source, target)] },
    async apply() {
      await applyWrites([await arrival(await retake(source, documents), target, documents)], documents);
      return `Copied ${from} to ${to}.`;
    },
  };
}

async function vacancy(path: string, documents: Documents): Promise<Snapshot> {
  const target = await takeSnapshot(path, "entry", documents);
  if (exists(target)) throw new Error(`${path} already exists. Choose another name, or delete it first.`);
  return target;
}

function shownRemoval(file: Snapshot): FileChange {
  return { path: file.path, before: shownText(file), after: undefined, editable: false };
}

function shownArrival(source: Snapshot, target: Snapshot): FileChange {
  return { path: target.path, before: undefined, after: shownText(source), editable: false };
}

function removal(file: Snapshot): FileWrite {
  return { path: file.real, before: file.state, after: ABSENT };
}

async function arrival(source: Snapshot, target: Snapshot, documents: Documents): Promise<FileWrite> {
  const { real, state } = await retake(target, documents);
  return { path: real, before: state, after: await withUnsavedText(source, documents) };
}

async function withUnsavedText(file: Snapshot, documents: Documents): Promise<FileState> {
  if (file.editor === undefined || file.text === undefined) return file.state;
  const mode = file.state.kind === "file" ? file.state.mode : undefined;
  return { kind: "file", bytes: await encodeLike(file, file.text, documents), mode };
}
