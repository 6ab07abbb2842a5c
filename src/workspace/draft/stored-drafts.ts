import { execFile } from "node:child_process";
import { readlinkSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { messageOf, orUndefined } from "../../base/errors";
import { isBelow, statsOf } from "../../base/files";
import { removeTree } from "../../base/remove-tree";
import { TEMPORARY } from "../../policy/places";
import { realFolder } from "../../store/locations";
import type { ChangeSet } from "../change-set";
import type { Documents } from "../documents";
import { draftsIn, pathsIn } from "../needs-recovery";
import { RunStore } from "../undo/run-store";
import { walk } from "./confined";
import { DraftChanges } from "./draft-changes";
import { hasOwnCommits, ownGitWork } from "./git-copy";
import { land } from "./landing";
import { claim, inUseError, isOwned, release, remove, removeUnowned } from "./owner";
import type { DraftSummary } from "./report";
import { scan, unreviewedOutputs } from "./scan";
import { StoredDraft } from "./stored-draft";

/** A run that was cut off may come back for the rest of what its draft holds, such as its `/tmp`. */
const KEPT_EMPTY_MS = 24 * 3600 * 1000;

/** Those that have something to review, newest first. */
export async function listDrafts(storeFolder: string): Promise<DraftSummary[]> {
  await removeLeftovers(storeFolder).catch(() => undefined);
  const summaries: DraftSummary[] = [];
  for (const folder of draftsIn(storeFolder).filter((each) => !path.extname(each))) {
    const common = { id: path.basename(folder), at: lastUseOf(folder), isInUse: isOwned(folder) };
    try {
      const stored = StoredDraft.load(folder);
      const counts = stored && (await countsOf(stored));
      if (counts && statsOf(folder))
        summaries.push({ ...common, ...counts, title: stored.record.title, bytes: await diskUse(folder) });
    } catch {
      // Opening it says what is wrong.
      if (statsOf(folder))
        summaries.push({ ...common, title: "(damaged)", files: 0, outputs: 0, bytes: await diskUse(folder) });
    }
  }
  return summaries.sort((a, b) => b.at - a.at);
}

export async function diskUse(folder: string): Promise<number> {
  if (process.platform === "win32") {
    let bytes = 0;
    orUndefined(() => walk({ root: folder, base: folder }, folder, { visit: (_, { size }) => (bytes += size) }, 0));
    return bytes;
  }
  // It fails over an overlay's closed work folder, and still gives the total.
  const { stdout } = await promisify(execFile)("du", ["-sk", "--", folder], { cwd: "/" }).catch(
    (error: { stdout?: string }) => error,
  );
  return 1024 * (Number.parseInt(stdout ?? "") || 0);
}

export async function changesOfDraft(folder: string, documents: Documents): Promise<ChangeSet> {
  const stored = StoredDraft.load(folder);
  if (!stored) return { files: [] };
  return (await DraftChanges.of(stored, await scan(stored), { call: "", output: "optional", documents })).changes;
}

export async function discardDraft(folder: string): Promise<void> {
  if (!(await removeUnowned(folder))) throw inUseError();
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
  await removeLeftovers(storeFolder);
  for (const folder of draftsIn(storeFolder).filter((each) => !isOwned(each))) {
    if (path.extname(folder) === ".removed") await removeTree(folder);
    else if (path.extname(folder) || Date.now() - lastUseOf(folder) > KEPT_EMPTY_MS) {
      const stored = path.extname(folder) ? undefined : StoredDraft.load(folder);
      if (!(stored && (await countsOf(stored)))) await removeUnowned(folder);
    }
  }
}

/** Removes first copies that were cut off, and the folders that portable sandboxes have left in `/tmp`. */
async function removeLeftovers(storeFolder: string): Promise<void> {
  const workspaces = realFolder(path.dirname(storeFolder));
  const isAbandoned = (folder: string): boolean => {
    const target = orUndefined(() => readlinkSync(path.join(folder, "tmp")));
    return target !== undefined && isBelow(target, workspaces) && !isOwned(path.dirname(target));
  };
  const temporary = orUndefined(() => pathsIn(TEMPORARY)) ?? [];
  const abandoned = temporary.filter((each) => /^assent-\w{6}$/.test(path.basename(each)) && isAbandoned(each));
  const halfMade = draftsIn(storeFolder).filter((each) => !path.extname(each) && isHalfMade(each));
  await Promise.all([...abandoned.map(removeTree), ...halfMade.map(removeUnowned)]);
}

/** Its first copy is not complete, and nothing has run in it. */
export function isHalfMade(folder: string): boolean {
  return ["draft.json", "tmp", "agent"].every((name) => !statsOf(path.join(folder, name)));
}

async function countsOf(
  stored: StoredDraft,
): Promise<Pick<DraftSummary, "files" | "outputs" | "hasCommits" | "hasStash"> | undefined> {
  const found = await scan(stored);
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
