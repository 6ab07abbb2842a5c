import path from "node:path";
import { foldersBetween, kindOf, type WrittenPaths, type Written } from "./entries";
import { GitFacts } from "./ignored";

export interface Sorting {
  readonly root: string;
  /** The output of earlier commands. */
  readonly earlier: WrittenPaths;
  isHidden(path: string): boolean;
  readonly existed: (path: string) => boolean;
}

/** Marks what is git-ignored output or hidden, and leaves out what may not be touched. */
export async function sortOut(all: WrittenPaths, sorting: Sorting): Promise<Map<string, Written>> {
  const git = new GitFacts(sorting.root, all, sorting.earlier);
  const written = withoutUntouchable(all, sorting);
  const ignored = await git.ignored();
  const output = outputAmong(written, ignored, sorting);
  const ignoredAbove = (file: string): string | undefined =>
    foldersBetween(sorting.root, file).findLast((folder) => ignored.has(folder) && !all.has(folder));
  for (const [file, entry] of written) {
    if (output.has(file)) {
      const parent = path.dirname(file);
      const top = written.get(parent)?.top ?? sorting.earlier.get(file)?.top ?? sorting.earlier.get(parent)?.top;
      written.set(file, { ...entry, top: top ?? ignoredAbove(file) ?? file });
    } else if (!entry.real && entry.kind !== "absent" && sorting.existed(file)) {
      // It only seems new: the user deleted it while the command ran.
      written.set(file, { ...entry, isOutdated: true });
    }
  }
  return written;
}

/** The command saw only a mask of a hidden file, and a pipe or socket cannot be put back. Their folders stay too. */
function withoutUntouchable(all: WrittenPaths, sorting: Sorting): Map<string, Written> {
  const written = new Map([...all].map(([file, entry]) => [file, { ...entry, isHidden: sorting.isHidden(file) }]));
  const blocked = new Set<string>();
  for (const [file, { real, isHidden }] of written) {
    if (!real || !(isHidden || kindOf(real) === "absent")) continue;
    written.delete(file);
    if (!real.isDirectory()) blocked.add(file);
    for (const folder of foldersBetween(sorting.root, file)) {
      if (written.get(folder)?.kind !== "folder") written.delete(folder);
    }
  }
  for (const file of written.keys()) {
    if (!blocked.has(path.dirname(file))) continue;
    blocked.add(file);
    written.delete(file);
  }
  return written;
}

function outputAmong(written: WrittenPaths, ignored: ReadonlySet<string>, { root, earlier }: Sorting): Set<string> {
  const [output, holdsOutput, holdsOther] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const [file, { kind, real }] of [...written].reverse()) {
    // To git, a folder of nothing but ignored files is not there.
    const comesOrGoes = real ? kind === "absent" : kind === "folder";
    const isOutput =
      ignored.has(file) || (comesOrGoes && holdsOutput.has(file)) || (!real && kind === "absent" && earlier.has(file));
    if (isOutput && !holdsOther.has(file)) {
      output.add(file);
      holdsOutput.add(path.dirname(file));
    } else for (const folder of foldersBetween(root, file)) holdsOther.add(folder);
  }
  // A real path is deleted or replaced only together with all that is in it.
  const replaced = new Set<string>();
  for (const [file, { kind, real }] of written) {
    if (replaced.has(path.dirname(file)) || (!output.has(file) && real && kindOf(real) !== kind)) {
      replaced.add(file);
      output.delete(file);
    }
  }
  return output;
}
