import * as vscode from "vscode";
import { registerCommands } from "./commands";
import { showError } from "./messages";

/** In the global state: what the launchers were written for, once this editor has installed one. */
const WRITTEN_FOR = "launcher";

export function cliCommand(context: vscode.ExtensionContext): vscode.Disposable {
  const current = JSON.stringify([process.execPath, vscode.env.appRoot, vscode.version, context.extensionPath]);
  const noteWritten = (): Thenable<void> => context.globalState.update(WRITTEN_FOR, current);
  const refresh = async (): Promise<void> => {
    await (await import("./install-cli")).refreshCli(context);
    await noteWritten();
  };
  if (context.globalState.get(WRITTEN_FOR, current) !== current) refresh().catch(showError);
  return registerCommands({
    async installCli() {
      await (await import("./install-cli")).installCli(context);
      await noteWritten();
    },
    async connectAgent() {
      await noteWritten();
      await (await import("./connect-agent")).connectAgent(context);
    },
  });
}
