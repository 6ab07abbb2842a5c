import * as vscode from "vscode";
import { registerCommands } from "./commands";
import { showError } from "./messages";

/** In the global state: what the launchers were written for, once this editor has installed one. */
const WRITTEN_FOR = "launcher";

export function cliCommand(context: vscode.ExtensionContext): vscode.Disposable {
  const current = JSON.stringify([process.execPath, vscode.env.appRoot, vscode.version, context.extensionPath]);
  const run = async (action: "installCli" | "refreshCli"): Promise<void> => {
    await (await import("./install-cli"))[action](context);
    await context.globalState.update(WRITTEN_FOR, current);
  };
  if (context.globalState.get(WRITTEN_FOR, current) !== current) run("refreshCli").catch(showError);
  return registerCommands({
    installCli: () => run("installCli"),
    async connectAgent() {
      await context.globalState.update(WRITTEN_FOR, current);
      await (await import("./connect-agent")).connectAgent(context);
    },
  });
}
