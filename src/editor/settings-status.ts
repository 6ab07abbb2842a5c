import * as vscode from "vscode";
import type { LiveConfig } from "../config/live-config";
import { visible } from "../base/text";
import { registerCommands, setContext } from "./commands";
import { showError, showWarning } from "./messages";

/** Keeps the policy current, and shows its faults in the status bar: a half-typed rule is not worth a notification. */
export function settingsStatus(policy: LiveConfig): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("assent.settings", vscode.StatusBarAlignment.Left, 2);
  item.name = "Assent Settings";
  item.command = "assent.showSettingsFault";
  item.text = "$(warning) Assent settings";
  const render = (): void => {
    const faults = policy.error ? [policy.error] : policy.warnings;
    item.tooltip = visible(faults.join("\n"));
    item.backgroundColor = new vscode.ThemeColor(`statusBarItem.${policy.error ? "error" : "warning"}Background`);
    if (faults.length > 0) item.show();
    else item.hide();
    setContext("hasModel", Boolean(policy.model || policy.get("agent")));
  };
  render();
  policy.on("change", render);
  return vscode.Disposable.from(
    registerCommands({
      showSettingsFault() {
        policy.refresh();
        if (policy.error) showError(policy.error);
        else if (policy.warnings.length > 0) showWarning(policy.warnings.join(" "));
      },
    }),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (policy.error || event.affectsConfiguration("assent")) policy.refresh();
    }),
    vscode.workspace.onDidSaveTextDocument(({ fileName }) => {
      if (policy.readsSettingsFrom(fileName)) policy.refresh();
    }),
    { dispose: () => policy.off("change", render) },
    item,
  );
}
