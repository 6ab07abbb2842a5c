import * as vscode from "vscode";

/** The folder that shown paths are relative to. */
export function firstFolder(): string | undefined {
  return vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
}
