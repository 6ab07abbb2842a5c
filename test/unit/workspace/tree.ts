import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import path from "node:path";

/** All below a folder, to compare: each name with its mode and content. */
export function treeOf(root: string, skipped = ".git", folder = ""): Record<string, string> {
  const tree: Record<string, string> = {};
  for (const name of readdirSync(path.join(root, folder)).filter((entry) => entry !== skipped)) {
    const [relative, file] = [path.join(folder, name), path.join(root, folder, name)];
    const stats = lstatSync(file);
    if (stats.isDirectory()) Object.assign(tree, { [relative]: "folder" }, treeOf(root, skipped, relative));
    else tree[relative] = stats.isFile() ? `${stats.mode} ${readFileSync(file, "latin1")}` : readlinkSync(file);
  }
  return tree;
}
