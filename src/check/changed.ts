import type { Resolver } from "../paths/resolver";
import type { ChangedPath, FileEffect, FilePath } from "../policy/effects";
import { nameOf, parentOf } from "../policy/places";

/** The effects of changes that a sandbox saw. A link that is itself among them is replaced, so no path leads through it. */
export function changedEffects(changed: readonly ChangedPath[], resolver: Resolver): FileEffect[] {
  const replaced = new Set(changed.map(({ path }) => path));
  const folders = new Map<string, FilePath>([["/", { spelled: "/", real: "/" }]]);
  const folderAt = (path: string): FilePath => {
    const found = folders.get(path) ?? resolver.locate(nameOf(path), folderAt(parentOf(path)), replaced.has(path));
    folders.set(path, found);
    return found;
  };
  return changed.map(({ kind, path }) => {
    if (!path.startsWith("/")) throw new Error(`"${path}" is not an absolute path`);
    const { spelled, real, stats } = resolver.locate(nameOf(path), folderAt(parentOf(path)), true);
    return { kind, path: { spelled, real }, folder: stats?.isDirectory(), isNew: kind === "write" && !stats };
  });
}
