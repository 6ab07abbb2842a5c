import { execFileSync } from "node:child_process";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import path from "node:path";
import { utf8Documents } from "../../../src/workspace/documents";
import { DraftChanges, type ChangesOptions } from "../../../src/workspace/draft/draft-changes";
import { useContained, type Layout } from "../sandbox/contained";

/** Content, modes, links and empty folders, but for the entries with these names. */
export function treeOf(root: string, without = [".git"], folder = ""): Record<string, string> {
  const tree: Record<string, string> = {};
  for (const name of readdirSync(path.join(root, folder)).filter((entry) => !without.includes(entry))) {
    const [relative, file] = [path.join(folder, name), path.join(root, folder, name)];
    const stats = lstatSync(file);
    const held = stats.isFile() ? readFileSync(file, "latin1") : stats.isSymbolicLink() ? readlinkSync(file) : "";
    tree[relative] = `${stats.mode.toString(8)} ${held}`;
    if (stats.isDirectory()) Object.assign(tree, treeOf(root, without, relative));
  }
  return tree;
}

export function shellIn(cwd: string, script: string) {
  return execFileSync("bash", ["-c", `umask 022; ${script}`], { cwd, encoding: "utf8", stdio: "pipe" });
}

/** Makes workspaces that a script fills, each beside a folder named outside. Their drafts are reached without a gate. */
export function useChanging() {
  const open = useContained();
  return (setup = "", layout: Layout = {}) => {
    const project = open({}, layout);
    const { root, workspace, checker } = project;
    const direct = (script: string) => shellIn(root, script);
    direct(`mkdir ../outside; ${setup}`);

    /** Runs a script in the draft, and reads what it has changed. */
    async function contain(script: string, output: ChangesOptions["output"] = "none") {
      const printed = await project.output(`umask 022; ${script}`);
      const draft = workspace.draft!;
      const isHidden = (file: string) => checker.isHidden(file);
      const options = {
        call: "1",
        output,
        documents: layout.documents ?? utf8Documents,
        areas: draft.mounted.areas,
        isHidden,
      };
      const proposal = await DraftChanges.of(draft.stored, await draft.scan(), options);
      const named = (file: string) => path.relative(root, file);
      const files = Object.fromEntries(proposal.changes.files.map((file) => [named(file.path), file]));
      async function approve(edits: Record<string, string | null> = {}) {
        const byPath = new Map(Object.entries(edits).map(([name, text]) => [project.path(name), text]));
        return (await workspace.apply(proposal, { edits: byPath, isHidden, beforeWriting() {} })).get("1")!;
      }
      return { printed, proposal, files, names: Object.keys(files), held: draft.outputs.map(named), approve };
    }
    return { project, journal: workspace.journal, direct, contain, tree: () => treeOf(root) };
  };
}
