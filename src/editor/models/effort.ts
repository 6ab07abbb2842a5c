import * as vscode from "vscode";
import type { LiveConfig } from "../../config/live-config";
import { EFFORTS } from "../../config/options";
import type { Effort } from "../../models/model";
import { showInfo } from "../messages";

const MEANINGS: Record<Effort, string> = {
  off: "Answers at once, where the model can",
  low: "Thinks briefly",
  medium: "Balances thought and speed",
  high: "Thinks longest, and costs most",
};

export async function chooseEffort(config: LiveConfig): Promise<void> {
  const items = [undefined, ...EFFORTS].map((effort) => ({
    effort,
    label: effort ? effort[0]!.toUpperCase() + effort.slice(1) : "Default",
    description: `${effort ? MEANINGS[effort] : "The provider chooses"}${effort === config.get("effort") ? " (current)" : ""}`,
  }));
  const picked = await vscode.window.showQuickPick(items, { placeHolder: "How much should the model think?" });
  if (!picked) return;
  const settings = vscode.workspace.getConfiguration("assent");
  await settings.update("effort", picked.effort, vscode.ConfigurationTarget.Global);
  if (settings.inspect("effort")?.workspaceValue) showInfo("This workspace sets assent.effort too, which wins here.");
}
