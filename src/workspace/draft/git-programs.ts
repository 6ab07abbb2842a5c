// The person's git settings can hand control to files of the work tree, which in a draft nobody has reviewed.
import path from "node:path";
import { isAtOrBelow } from "../../base/files";
import { gitSettings } from "../../paths/git-settings";
import type { DraftRecord } from "./stored-draft";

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
