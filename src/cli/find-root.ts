import { existsSync, realpathSync } from "node:fs";
import path from "node:path";

/** The nearest folder that looks like a project, which is the one that an editor would have open. */
export function findRoot(start: string, home: string, store: string): string {
  const real = (file: string): string => (existsSync(file) ? realpathSync.native(file) : file);
  const isMarker = (file: string): boolean => existsSync(file) && real(file) !== real(store);
  const holdsHome = (folder: string): boolean => path.join(real(home), "/").startsWith(path.join(real(folder), "/"));
  for (let folder = start; folder !== path.dirname(folder) && !holdsHome(folder); folder = path.dirname(folder)) {
    if ([".assent", ".git"].some((name) => isMarker(path.join(folder, name)))) return folder;
  }
  return start;
}
