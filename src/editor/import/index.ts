import * as vscode from "vscode";
import type { LiveConfig } from "../../config/live-config";
import { registerCommands } from "../commands";

export function importCommand(context: vscode.ExtensionContext, config: LiveConfig): vscode.Disposable {
  // The editor keeps its extensions' storage in User/globalStorage, beside the user's settings.
  const userSettings = vscode.Uri.joinPath(context.globalStorageUri, "../../settings.json").fsPath;
  return registerCommands({ importRules: async () => (await import("./preview")).importRules(config, userSettings) });
}
