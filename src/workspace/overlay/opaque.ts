import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { readLayers } from "../../sandbox/bubblewrap/commands";

const LOOK = 'while IFS= read -r name; do if [ -e "$name" ]; then printf 1; else printf 0; fi; done';

/**
 * Which of these folders, relative to `upper`, hide all that lower layers have in them: they were removed and made
 * again. Only an extended attribute says so, which Node cannot read. So `upper` is mounted once more, over a layer
 * with a marker in each folder. The real tree, which may be changing, has no part in the answer.
 */
export async function opaqueAmong(upper: string, folders: readonly string[]): Promise<Set<string>> {
  if (folders.length === 0) return new Set();
  const [markers, view, marker] = [`${upper}.markers`, `${upper}.view`, randomUUID()];
  mkdirSync(view);
  // The marker at the top is always seen, unless looking does not work.
  const names = ["", ...folders].map((folder) => {
    mkdirSync(path.join(markers, folder), { recursive: true });
    writeFileSync(path.join(markers, folder, marker), "");
    return `${path.join(view, folder, marker)}\n`;
  });
  const seen = await readLayers([markers, upper], view, LOOK, names.join(""));
  if (seen.length !== names.length || seen[0] !== "1") throw new Error("The command's changes could not be read.");
  return new Set(folders.filter((_, index) => seen[index + 1] === "0"));
}
