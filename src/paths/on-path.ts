import { existsSync } from "node:fs";
import path from "node:path";

/** The first of these programs that is there. It looks only in absolute folders, so that no workspace file stands in. */
export function onPath(
  programs: readonly string[],
  searchPath = "",
  paths: Pick<typeof path, "delimiter" | "isAbsolute" | "join"> = path,
  exists: (file: string) => boolean = existsSync,
): string | undefined {
  const folders = searchPath.split(paths.delimiter).filter((folder) => paths.isAbsolute(folder));
  return programs.flatMap((name) => folders.map((folder) => paths.join(folder, name))).find((file) => exists(file));
}
