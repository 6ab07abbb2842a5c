// A link stands in a draft for each hidden file. Tools pass by a file that they may not open, but stop at a broken link.
import { mkdirSync, statSync } from "node:fs";
import path from "node:path";
import { orUndefined } from "../../base/errors";
import { statsOf } from "../../base/files";
import type { StoredDraft } from "./stored-draft";

/** On Windows such a link takes a privilege, so a hidden file is just not there. */
export const HAS_HIDDEN_LINKS = process.platform !== "win32";

/** Fills a folder to which those links can lead. `further` are hidden paths that the draft has no entry for. */
export function layTargets(
  stored: StoredDraft,
  folder: string,
  make: (target: string, real: string) => void,
  further: readonly string[] = [],
): void {
  const hidden = [...stored.base].flatMap(([file, { kind }]) => (kind === "hidden" ? file : []));
  mkdirSync(folder, { recursive: true });
  for (const file of [...hidden, ...further]) {
    const target = path.join(folder, file);
    // A name that was a file a moment ago may be in the way. The link then leads nowhere.
    if (!statsOf(target)) orUndefined(() => (mkdirSync(path.dirname(target), { recursive: true }), make(target, file)));
  }
}

/** What the sandbox finds there: an empty folder, or what `makeFile` makes, which nobody may open. */
export function standIn(makeFile: (target: string) => void): (target: string, real: string) => void {
  return (target, real) => (orUndefined(() => statSync(real))?.isDirectory() ? mkdirSync(target) : makeFile(target));
}
