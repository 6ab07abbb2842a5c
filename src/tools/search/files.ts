import { stat } from "node:fs/promises";
import path from "node:path";
import picomatch from "picomatch";
import { locate, type ToolEnvironment } from "../environment";
import { ripgrepLines, type Search } from "./ripgrep";

export interface FoundFile {
  /** As ripgrep prints it. */
  readonly printed: string;
  readonly absolute: string;
  /** As the model can pass it to another tool. */
  readonly shown: string;
}

export interface FileSearch extends Search {
  /** What a path below `folder` is shown after. */
  readonly prefix: string;
}

export async function searchIn(
  environment: ToolEnvironment,
  spelled: string | undefined,
  signal: AbortSignal,
): Promise<FileSearch> {
  const target = locate(environment, spelled);
  const stats = await stat(target);
  if (!stats.isDirectory() && !stats.isFile()) throw new Error(`${target} is neither a folder nor a regular file.`);
  const [folder, operand] = stats.isFile() ? [path.dirname(target), `./${path.basename(target)}`] : [target, "./"];
  const relative = path.relative(locate(environment), folder);
  const prefix = relative.split(path.sep)[0] === ".." ? folder : relative;
  return { ripgrep: environment.ripgrep, folder, operand, prefix, signal };
}

/** The glob only filters what ripgrep walks to. As an option of ripgrep's, it would override ignore files. */
export async function* filesMatching(search: FileSearch, glob: string | undefined): AsyncGenerator<FoundFile> {
  const matches = glob ? matcher(glob) : () => true;
  for await (const printed of ripgrepLines(search, ["--files"])) {
    const name = printed.slice("./".length);
    if (!matches(name)) continue;
    yield { printed, absolute: path.join(search.folder, name), shown: path.join(search.prefix, name) };
  }
}

function matcher(glob: string): (name: string) => boolean {
  if (path.isAbsolute(glob) || glob.startsWith("~/") || glob.split("/").includes("..")) {
    throw new Error("A glob cannot leave the folder that is searched. Give that folder as path.");
  }
  return picomatch(glob, { dot: true, basename: !glob.includes("/") });
}
