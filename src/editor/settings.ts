import * as vscode from "vscode";
import type { SettingsHost, SettingsLayer } from "../config/layers";

export function editorSettings(): SettingsHost {
  const { workspaceFile } = vscode.workspace;
  const unsaved = workspaceFile?.scheme === "untitled";
  return {
    workspaceFile: unsaved ? undefined : workspaceFile?.fsPath,

    layers() {
      // The whole section, so that a misspelt setting is noticed too.
      const found = vscode.workspace.getConfiguration().inspect<SettingsLayer["values"]>("assent");
      const layer = (origin: SettingsLayer["origin"], values: SettingsLayer["values"] | undefined): SettingsLayer => ({
        source: `${origin} settings`,
        origin,
        style: "settings",
        values: values ?? {},
      });
      return [layer("user", found?.globalValue), ...(unsaved ? [layer("workspace", found?.workspaceValue)] : [])];
    },

    async addAllowRules(rules, root) {
      const folder = root === undefined ? undefined : vscode.Uri.file(root);
      const settings = vscode.workspace.getConfiguration("assent", folder);
      const found = settings.inspect<unknown>("allow");
      // This place's own value: the merged one would copy the user's rules into a shared file.
      const held = [(folder ? found?.workspaceFolderValue : found?.workspaceValue) ?? []].flat();
      const { Workspace, WorkspaceFolder } = vscode.ConfigurationTarget;
      await settings.update("allow", [...new Set([...held, ...rules])], folder ? WorkspaceFolder : Workspace);
    },
  };
}
