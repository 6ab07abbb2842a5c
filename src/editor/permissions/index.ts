import * as vscode from "vscode";
import type { Project } from "../../engine/project";
import { registerCommands } from "../commands";
import { LazyTree } from "../history/lazy-tree";
import type { PermissionRow } from "./view";

/** The Permissions view and its commands. */
export function permissionsView(project: Project): vscode.Disposable {
  const tree = new LazyTree("assent.permissions", async () => new (await import("./view")).Permissions(project));
  const chosen = (row: unknown): PermissionRow["permission"] => (row as PermissionRow).permission;
  const move = tree.command((view, row) => view.remove(chosen(row), "move"));
  return vscode.Disposable.from(
    tree,
    registerCommands({
      addRule: tree.command(({ actions }) => actions.add()),
      editRule: tree.command(({ actions }, row) => actions.edit(chosen(row))),
      revokeRule: tree.command((view, row) => view.remove(chosen(row), "revoke")),
      showRule: tree.command(({ actions }, row) => actions.reveal(chosen(row))),
      makeRulePersonal: move,
      shareRule: move,
      switchSaveGrants: tree.command(({ actions }) => actions.switchSaveGrants()),
    }),
  );
}
