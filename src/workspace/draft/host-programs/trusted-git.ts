import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import path from "node:path";
import { isAtOrBelow } from "../../../base/files";
import { read, walk } from "../confined";
import { areaOf, type StoredDraft } from "../stored-draft";

const MAX_BYTES = 32 * 2 ** 20;
/** Which branch of which remote a branch follows. Neither can name an address or a program. */
const TRACKING = /^\[branch "[\w./@+-]+"\]\n(?:\t(?:remote = \w[\w.-]*|merge = refs\/[\w./@+-]+)\n)+/gm;

/**
 * Makes a bare repository for a host program that asks git where it is, as `gh` does. It has the draft's branches and
 * commits, with the real repository's settings. It has no files, so git finds no settings of a submodule either.
 */
export function trustedGitFolder(stored: StoredDraft, folder: string): string {
  const made = mkdtempSync(stored.at("launch", "git-"));
  const repository = stored.record.repositories.findLast(({ top }) => isAtOrBelow(folder, top));
  if (!repository) return made;
  const { data, common } = repository;
  const area = areaOf(stored.gitAreas, common)!;
  const textAt = (file: string): string => {
    const state = read(area, file, MAX_BYTES);
    return state.kind === "file" ? Buffer.from(state.bytes).toString() : "";
  };
  const put = (name: string, text: string): void => {
    mkdirSync(path.dirname(path.join(made, name)), { recursive: true });
    writeFileSync(path.join(made, name), text);
  };
  const included = `[include]\n\tpath = ${JSON.stringify(stored.realNameOf(`${common}/config`))}\n`;
  put("config", `${included}[core]\n\tbare = true\n${textAt(`${common}/config`).match(TRACKING)?.join("") ?? ""}`);
  put("HEAD", textAt(`${data}/HEAD`));
  put("packed-refs", textAt(`${common}/packed-refs`));
  put("objects/info/alternates", `${common}/objects\n`);
  mkdirSync(path.join(made, "refs"));
  walk(
    area,
    `${common}/refs`,
    { visit: (file, stats) => (stats.isFile() && put(path.relative(common, file), textAt(file)), true) },
    true,
  );
  return made;
}
