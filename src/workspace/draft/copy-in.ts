import { statsOf } from "../../base/files";
import { isDiskFull, writeFailure } from "../../store/write-failures";
import type { DraftRecord, StoredDraft } from "./stored-draft";
import type { Survey } from "./survey";
import { update, type UpdateOptions } from "./update";

/** Updates a draft and returns the conflicts. Wherever it is cut off, its records let the next update finish it. */
export async function copyIn(
  stored: StoredDraft,
  found: Survey["found"],
  options: Omit<UpdateOptions, "beforeWriting">,
): Promise<string[]> {
  const { record } = stored;
  const unfinished = new Set(record.arriving);
  // A first copy counts as a draft from when its record is saved.
  const isSaved = statsOf(stored.at("draft.json")) !== undefined;
  const note = (changes: Partial<DraftRecord>): void => {
    if (isSaved) stored.save(changes);
    else Object.assign(record, changes);
  };
  try {
    const met = await update(stored, found, {
      ...options,
      reverted: new Set([...options.reverted, ...unfinished]),
      takes: (file) => unfinished.has(file) || (options.takes?.(file) ?? true),
      beforeWriting: (arriving) => note({ arriving }),
    });
    // Once the base is saved, nothing else tells that the person changed these too.
    const unmerged = stored.record.holdsAll
      ? [...met].flatMap(([file, { hasMarkers }]) => (hasMarkers ? [] : file))
      : [];
    if (unmerged.length > 0)
      note({ unmerged: [...record.unmerged, ...unmerged], leftOut: [...record.leftOut, ...unmerged] });
    if (record.arriving) {
      stored.saveBase();
      note({ arriving: undefined });
    }
    return [...met.keys()];
  } catch (error) {
    stored.revertBase();
    throw isDiskFull(error) ? writeFailure(stored.folder, error) : error;
  }
}
