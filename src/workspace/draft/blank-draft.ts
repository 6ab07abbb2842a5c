import { isAtOrBelow, isBelow, realPathOf } from "../../base/files";
import type { BackEnd } from "../../policy/modes";
import { treesOf } from "./repositories";
import type { DraftOptions } from "./running-draft";
import { StoredDraft } from "./stored-draft";

/** The records of a new draft, with nothing copied yet. Throws where the workspace cannot have one. */
export async function blankDraft(
  folder: string,
  { title, roots, home, store }: DraftOptions,
  backEnd: BackEnd,
): Promise<StoredDraft> {
  const trees = await treesOf(roots, home, store);
  if (trees.some((tree) => isAtOrBelow(folder, tree))) throw new Error("Assent's store is in the workspace");
  if (trees.some((tree) => isBelow(realPathOf(home) ?? home, tree)))
    throw new Error("the home folder is in the workspace");
  const lists = { repositories: [], gitFolders: [], checks: [], hostTemporaries: [], leftOut: [], unmerged: [] };
  const kind = { holdsAll: false, isPlainCopy: backEnd !== "overlay" };
  return new StoredDraft(folder, { ...lists, ...kind, title: title?.() ?? "", trees, reviewedOutput: {} });
}
