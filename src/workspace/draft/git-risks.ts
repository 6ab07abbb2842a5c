// How git on the host can be misled by a draft's files, which nobody has reviewed.
import type { Stats } from "node:fs";
import path from "node:path";
import { isAtOrBelow } from "../../base/files";
import { gitSettings } from "../../paths/git-settings";
import { readState, sameContent } from "../file-state";
import { readAt, walk } from "./confined";
import type { DraftRecord, StoredDraft } from "./stored-draft";

/** Git starts these commands in the work tree, where even `python -m tool` finds the draft's files first. */
const RUNS_IN_WORK_TREE =
  /^(filter\..+\.(clean|smudge|process)|diff\.(external|.+\.(textconv|command))|merge\..+\.driver|trailer\..+\.(cmd|command)|hook\..+\.command)$/;
/** Programs that take files only as data. */
const RUNS_NO_FILE =
  /^("?(\/|[a-z]:)[^\s;&|$`]*[\\/]|")?(git[- ]lfs|git-crypt|astextplain|cat|true|difft|mergiraf|pdftotext|hexdump)(\.exe)?"?( [\w %=-]*)?$|^$/i;

/** The key of the first such setting in any repository of the draft. */
export function settingOnFiles({ repositories, trees }: DraftRecord, home: string): string | undefined {
  return repositories.flatMap(({ top }) => {
    const { included, values } = gitSettings(top, home);
    if (included.some((file) => trees.some((tree) => isAtOrBelow(path.resolve(file), tree)))) return "include.path";
    const runsFile = (key: string): boolean =>
      RUNS_IN_WORK_TREE.test(key) && !values.get(key)!.every((command) => RUNS_NO_FILE.test(command));
    return [...values.keys()].filter(runsFile);
  })[0];
}

/** Whether the draft has put a link in a git folder. Git would write through it, as to `FETCH_HEAD`. */
export function hasOwnGitLink({ gitAreas, record }: StoredDraft): boolean {
  let isFound = false;
  const visit = (file: string, stats: Stats, entry: string): true => {
    // A plain copy starts with none.
    if (stats.isSymbolicLink())
      isFound ||= record.isPlainCopy === true || !sameContent(readAt(entry, file), readState(file));
    return true;
  };
  const skip = (): void => void (isFound = true);
  for (const area of gitAreas) walk(area, area.folder, { visit, skip }, true);
  return isFound;
}
