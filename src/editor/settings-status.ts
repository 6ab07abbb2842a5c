import * as vscode from "vscode";
import type { LiveConfig } from "../config/live-config";
import { visible } from "../base/text";
import { registerCommands, setContext } from "./commands";
import { showError, showWarning } from "./messages";

/** Keeps the policy current, and shows its faults in the status bar: a half-typed rule is not worth a notification. */
export function settingsStatus(config: LiveConfig): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("assent.settings", vscode.StatusBarAlignment.Left, 2);
  item.name = "Assent Settings";
  item.command = "assent.showSettingsFault";
  item.text = "$(warning) Assent settings";
  const disposed = new AbortController();
  let repair: Promise<unknown> | undefined;
  const render = (): void => {
    if (config.error)
      repair ??= config.untilLoaded(disposed.signal).then(
        () => (repair = undefined),
        () => undefined,
      );
    const faults = config.error ? [config.error] : config.warnings;
    item.tooltip = visible(faults.join("\n"));
    item.backgroundColor = new vscode.ThemeColor(`statusBarItem.${config.error ? "error" : "warning"}Background`);
    if (faults.length > 0) item.show();
    else item.hide();
    setContext("hasModel", Boolean(config.model || config.get("agent")));
  };
  render();
  config.on("change", render);
  return vscode.Disposable.from(
    registerCommands({
      showSettingsFault() {
        config.refresh();
        if (config.error) showError(config.error);
        else if (config.warnings.length > 0) showWarning(config.warnings.join(" "));
      },
    }),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (config.error || event.affectsConfiguration("assent")) config.refresh();
    }),
    vscode.workspace.onDidSaveTextDocument(({ fileName }) => {
      if (config.consent.readsSettingsFrom(fileName)) config.refresh();
    }),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && config.refresh()),
    { dispose: () => config.off("change", render) },
    { dispose: () => disposed.abort() },
    item,
  );
}
