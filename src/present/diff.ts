import { sep } from "node:path";
import { oneLine } from "../base/text";
import type { ChangeSet, FileChange } from "../workspace/change-set";
import { hunkLines } from "../workspace/unified-diff";
import { fileLabel, shortPath, type Namer } from "./actions";

/** The two lines that name a file in a unified diff. */
export function diffHeading({ path, movedFrom = path, before, after }: FileChange, nameOf: Namer): string[] {
  const side = (prefix: string, name: string, text: string | undefined): string =>
    text === undefined ? "/dev/null" : prefix + oneLine(nameOf(name), 4096);
  return [`--- ${side("a/", movedFrom, before)}`, `+++ ${side("b/", path, after)}`];
}

/** A change set as a unified diff. What is no change to lines of text is a line that starts with `#`. */
export function patchLines({ files }: ChangeSet, root: string): string[] {
  const nameOf: Namer = (file) => shortPath(file, root).replaceAll(sep, "/");
  return files.flatMap((change) => {
    const { before = "", after, editable, isOptional, movedFrom, note } = change;
    const label = `# ${oneLine(fileLabel(change, nameOf, !isOptional), 8192)}`;
    if (isOptional) return `${label}: not written unless it is brought along`;
    if (before === (after ?? "") || (after !== undefined && !editable)) return label;
    const hunks = [...diffHeading(change, nameOf), ...hunkLines(change, { forPatch: true })];
    return note || movedFrom ? [label, ...hunks] : hunks;
  });
}
