import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import { messageOf } from "../../base/errors";
import { statsOf } from "../../base/files";
import { removeTree } from "../../base/remove-tree";
import type { ChangeSet } from "../change-set";
import type { Documents } from "../documents";
import { draftsIn } from "../needs-recovery";
import { RunStore } from "../undo/run-store";
import { DraftChanges } from "./draft-changes";
import { hasOwnCommits, ownGitWork } from "./git-copy";
import { land } from "./landing";
import { claim, inUseError, isOwned, release, remove } from "./owner";
import type { DraftSummary } from "./report";
import { scan, unreviewedOutputs } from "./scan";
import { StoredDraft } from "./stored-draft";

/** A run that was cut off may come back for the rest of what its draft holds, such as its `/tmp`. */
const KEPT_EMPTY_MS = 24 * 3600 * 1000;

/** Those that have something to review, newest first. */
export async function listDrafts(storeFolder: string): Promise<DraftSummary[]> {
  const summaries: DraftSummary[] = [];
  for (const folder of draftsIn(storeFolder).filter((each) => !path.extname(each))) {
    const common = { id: path.basename(folder), at: lastUseOf(folder), isInUse: isOwned(folder) };
    try {
      const stored = StoredDraft.load(folder);
      const counts = stored && countsOf(stored);
      if (counts) summaries.push({ ...common, ...counts, title: stored.record.title, bytes: await diskUse(folder) });
    } catch {
      // Opening it says what is wrong.
      if (statsOf(folder))
        summaries.push({ ...common, title: "(damaged)", files: 0, outputs: 0, bytes: await diskUse(folder) });
    }
  }
  return summaries.sort((a, b) => b.at - a.at);
}

export async function diskUse(folder: string): Promise<number> {
  // It fails over an overlay's closed work folder, and still gives the total.
  const { stdout } = await promisify(execFile)("du", ["-sk", "--", folder], { cwd: "/" }).catch(
    (error: { stdout?: string }) => error,
  );
  return 1024 * (Number.parseInt(stdout ?? "") || 0);
}

export async function changesOfDraft(folder: string, documents: Documents): Promise<ChangeSet> {
  const stored = StoredDraft.load(folder);
  if (!stored) return { files: [] };
  return (await DraftChanges.of(stored, scan(stored), { call: "", output: "optional", documents })).changes;
}

export async function discardDraft(folder: string): Promise<void> {
  if (!claim(folder)) throw inUseError();
  await remove(folder);
}

/** Finishes each Apply that was cut off after its files were written. Call it once half-written files are rolled back. */
export async function recoverDrafts(storeFolder: string): Promise<void> {
  for (const folder of draftsIn(storeFolder)) {
    if (!statsOf(path.join(folder, "applying")) || !claim(folder)) continue;
    try {
      const stored = StoredDraft.load(folder)!;
      const [{ call, landings }, store] = [stored.applying!, new RunStore(storeFolder, stored.id)];
      if (store.entries().some(({ changes }) => changes.some((change) => change.call === call))) {
        try {
          for (const landing of landings) await land(landing, call, store);
          await remove(folder);
        } catch (error) {
          // Other runs must go on. This draft says so when it is opened.
          stored.applying = { call, landings, fault: messageOf(error).trim() };
        }
      } else stored.applying = undefined;
    } finally {
      release(folder);
    }
  }
}

/** Removes what processes that died have left, as far as it holds nothing to review. */
export async function sweepDrafts(storeFolder: string): Promise<void> {
  for (const folder of draftsIn(storeFolder).filter((each) => !isOwned(each))) {
    if (path.extname(folder) === ".removed") await removeTree(folder);
    else if (path.extname(folder) || Date.now() - lastUseOf(folder) > KEPT_EMPTY_MS) {
      const stored = path.extname(folder) ? undefined : StoredDraft.load(folder);
      if (!(stored && countsOf(stored)) && claim(folder)) await remove(folder);
    }
  }
}

function countsOf(
  stored: StoredDraft,
): Pick<DraftSummary, "files" | "outputs" | "hasCommits" | "hasStash"> | undefined {
  const found = scan(stored);
  const parents = new Set(found.changed.map((file) => path.dirname(file)));
  const [files, outputs] = [found.changed.filter((file) => !parents.has(file)), unreviewedOutputs(found, stored)];
  const isEmpty = files.length + outputs.length === 0 && !(stored.record.holdsAll && hasOwnCommits(stored));
  return isEmpty
    ? undefined
    : { files: files.length, outputs: outputs.length, ...(stored.record.holdsAll && ownGitWork(stored)) };
}

function lastUseOf(folder: string): number {
  return (statsOf(path.join(folder, "draft.json")) ?? statsOf(folder))?.mtimeMs ?? 0;
}
