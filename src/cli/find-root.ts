import { existsSync } from "node:fs";
import path from "node:path";
import { realFolder } from "../store/locations";

/** The nearest folder that looks like a project, which is the one that an editor would have open. */
export function findRoot(start: string, home: string, store: string): string {
  const isMarker = (file: string): boolean => existsSync(file) && realFolder(file) !== realFolder(store);
  const holdsHome = (folder: string): boolean =>
    path.join(realFolder(home), "/").startsWith(path.join(realFolder(folder), "/"));
  for (let folder = start; folder !== path.dirname(folder) && !holdsHome(folder); folder = path.dirname(folder)) {
    if ([".assent", ".git"].some((name) => isMarker(path.join(folder, name)))) return folder;
  }
  return start;
}
