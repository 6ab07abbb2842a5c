import * as vscode from "vscode";
import type { LiveConfig } from "../../config/live-config";
import { showError } from "../messages";

/** Loads the linter once a file that may hold rules is open. */
export function ruleDiagnostics(config: LiveConfig): vscode.Disposable {
  let started: Promise<vscode.Disposable> | undefined;
  const start = ({ uri, fileName }: vscode.TextDocument): void => {
    if (started || !(isUserSettings(uri) || (uri.scheme === "file" && config.consent.readsSettingsFrom(fileName))))
      return;
    started = import("./problems").then(({ RuleProblems }) => new RuleProblems(config, isUserSettings));
    started.catch(showError);
  };
  vscode.workspace.textDocuments.forEach(start);
  return vscode.Disposable.from(vscode.workspace.onDidOpenTextDocument(start), {
    dispose: () => void started?.then((problems): unknown => problems.dispose()),
  });
}

function isUserSettings({ scheme, path }: vscode.Uri): boolean {
  return scheme === "vscode-userdata" && path.endsWith("/settings.json");
}
