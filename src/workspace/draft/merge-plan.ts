import { readdirSync } from "node:fs";
import path from "node:path";
import { someOf } from "../../base/text";
import { orUndefined } from "../../base/errors";
import type { Documents } from "../documents";
import { withUnsavedText } from "../encoding";
import { type DiskState, obstacleAbove, readEntry, sameState } from "../file-state";
import { takeSnapshot } from "../snapshot";
import { WriteFailure } from "../staleness";
import type { Plan, Step } from "../undo/transaction";
import type { FileWrite } from "../writes";
import type { Difference } from "./differences";
import { mergeStates } from "./merge-states";

const MAX_NAMED = 5;

export class DraftConflict extends WriteFailure {
  constructor(readonly paths: readonly string[]) {
    super(`${someOf(paths, MAX_NAMED)} changed meanwhile in a way that conflicts, so nothing was written.`, "");
  }
}

/** The writes that merge a draft's changes into the workspace as it is now, unsaved edits included. */
export async function mergePlan(
  call: string,
  differences: readonly Difference[],
  origins: ReadonlyMap<string, string | undefined>,
  documents: Documents,
): Promise<Plan & { conflicts: string[] }> {
  const [writes, steps, conflicts]: [FileWrite[], Step[], string[]] = [[], [], []];
  const deleted = new Set<string>();
  const newFolders = new Set(differences.filter(({ after }) => after.kind === "folder").map((each) => each.path));
  // What is in a folder comes first, since the folder goes only with all of it.
  for (const difference of differences.toSorted((a, b) => (a.path < b.path ? 1 : -1))) {
    const { path: file, before, after, hasNoBase } = difference;
    const [saved, obstacle] = [orUndefined(() => readEntry(file)), obstacleAbove(file)];
    const isUnsaved = saved?.kind === "file" && documents.unsaved(file) !== undefined;
    const snapshot = isUnsaved ? await takeSnapshot(file, "entry", documents) : undefined;
    const real = snapshot ? await withUnsavedText(snapshot, documents) : saved;
    const merged = real && mergeStates(hasNoBase ? undefined : before, after, real);
    const isBlocked = obstacle !== undefined && !newFolders.has(obstacle) && after.kind !== "absent";
    const staysFull =
      real?.kind === "folder" &&
      merged?.kind !== "folder" &&
      readdirSync(file).some((name) => !deleted.has(path.join(file, name)));
    if (staysFull && merged?.kind === "absent") continue;
    if (!merged || isBlocked || staysFull || (snapshot && merged.kind !== "file")) conflicts.push(file);
    else if (!sameState(real, merged)) {
      if (merged.kind === "absent") deleted.add(file);
      const editor = snapshot && { path: file, text: await textOf(merged), base: snapshot.text, unsaved: real };
      writes.push({ path: file, before: saved!, after: merged, editor, replaces: true });
      steps.push({ call, path: file, before: real, after: merged, movedFrom: origins.get(file) });
    }

    function textOf(state: DiskState): Promise<string> {
      return documents.decode(state.kind === "file" ? state.bytes : new Uint8Array(), file);
    }
  }
  return { writes: writes.reverse(), steps: steps.reverse(), conflicts: conflicts.reverse() };
}
