import * as vscode from "vscode";
import { setContext } from "../commands";

/**
 * The editor puts a new webview into the modal editor that is open, such as Workspace Trust or Settings, and the view
 * goes blank when that closes. So this turns a modal editor into an ordinary tab, and has the view made again.
 */
export async function leaveModalEditor(view: vscode.WebviewView): Promise<void> {
  const groups = vscode.window.tabGroups.all.length;
  // An editor without modal editors lacks the command.
  await vscode.commands.executeCommand("workbench.action.moveModalEditorToMain").then(undefined, () => undefined);
  if (vscode.window.tabGroups.all.length >= groups) return;
  view.onDidDispose(() => setContext("remakesConversation", false));
  setContext("remakesConversation", true);
}
