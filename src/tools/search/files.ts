import { access, constants, stat } from "node:fs/promises";
import path from "node:path";
import picomatch from "picomatch";
import type { Permit } from "../../gate/action";
import { checkGlob } from "../../policy/globs";
import { plural } from "../../base/text";
import type { ToolEnvironment } from "../define";
import { ripgrepLines, type Search } from "./ripgrep";

/** From each path as ripgrep prints it to one that the model can pass to another tool. */
export type FoundFiles = ReadonlyMap<string, string>;

export interface FileSearch extends Search {
  /** What a path below `folder` is shown after. */
  readonly prefix: string;
  /** The call named one file, so the gate has judged that very file. */
  readonly oneFile: boolean;
}

export async function searchIn(
  environment: ToolEnvironment,
  spelled: string | undefined,
  { signal, verdict }: Permit,
): Promise<FileSearch> {
  const { workspace, ripgrep } = environment;
  const target = workspace.locate(spelled);
  const inDraft = workspace.draftDisk(verdict.effects)?.search(target);
  const stats = inDraft ? inDraft.stats : await stat(target);
  if (!stats) throw new Error(`${target} does not exist.`);
  if (!stats.isDirectory() && !stats.isFile()) throw new Error(`${target} is neither a folder nor a regular file.`);
  if (!inDraft) await access(target, stats.isFile() ? constants.R_OK : constants.R_OK | constants.X_OK);
  const oneFile = stats.isFile();
  const split = (file: string): [string, string] =>
    oneFile ? [path.dirname(file), `./${path.basename(file)}`] : [file, "./"];
  const [[named], [folder, operand]] = [split(target), split(inDraft?.real ?? target)];
  const relative = path.relative(workspace.locate(), inDraft && oneFile ? folder : named);
  const prefix = relative.split(path.sep)[0] === ".." ? folder : relative;
  return {
    ripgrep,
    inDraft: inDraft?.launch(ripgrep, folder),
    folder,
    operand,
    prefix,
    signal,
    oneFile,
    notes: new Set(),
  };
}

/** The glob only filters what ripgrep walks to. As an option of ripgrep's, it would override ignore files. */
export async function filesMatching(search: FileSearch, glob: string | undefined, permit: Permit): Promise<FoundFiles> {
  const matches = glob ? matcher(glob) : () => true;
  const shown = new Map<string, string>();
  let skipped = 0;
  for await (const printed of ripgrepLines(search, ["--files", "--null"], "\0")) {
    const name = printed.slice("./".length);
    if (!matches(name)) continue;
    if (!search.oneFile && permit.isHidden(path.join(search.folder, name))) skipped++;
    else shown.set(printed, path.join(search.prefix, name));
  }
  if (skipped > 0) search.notes.add(`[Skipped ${plural(skipped, "secret or restricted file")}.]`);
  return shown;
}

function matcher(glob: string): (name: string) => boolean {
  if (path.isAbsolute(glob) || glob.startsWith("~/") || glob.split("/").includes("..")) {
    throw new Error("A glob cannot leave the folder that is searched. Give that folder as path.");
  }
  checkGlob(glob);
  // picomatch takes bare parentheses for a group, but web frameworks put them in folder names: app/(shop)/.
  const escaped = glob.replace(/(?<![@!?*+\\])\(([^()|]*)\)/g, "\\($1\\)");
  return picomatch(escaped, { dot: true, flags: "s", basename: !glob.includes("/") });
}
