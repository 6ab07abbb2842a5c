import * as vscode from "vscode";
import type { LivePolicy } from "../../config/live-policy";
import { registerCommands } from "../commands";

export function importCommand(context: vscode.ExtensionContext, policy: LivePolicy): vscode.Disposable {
  // The editor keeps its extensions' storage in User/globalStorage, beside the user's settings.
  const userSettings = vscode.Uri.joinPath(context.globalStorageUri, "../../settings.json").fsPath;
  return registerCommands({ importRules: async () => (await import("./preview")).importRules(policy, userSettings) });
}
