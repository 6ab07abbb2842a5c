import * as vscode from "vscode";
import { applyImport, importReport, importSources, planImport, PRODUCTS, type ImportPlan } from "../config/import";
import type { LiveConfig } from "../config/live-config";
import { plural } from "../base/text";
import { ChangePreview, requireSaved } from "./change-preview";
import { plain } from "./plain";
import { showInfo } from "./messages";

export async function importRules(context: vscode.ExtensionContext, config: LiveConfig): Promise<void> {
  // The editor keeps its extensions' storage in User/globalStorage, beside the user's settings.
  const userSettings = vscode.Uri.joinPath(context.globalStorageUri, "../../settings.json").fsPath;
  const sources = importSources(config.location, userSettings);
  if (sources.length === 0) return showInfo("No settings file of Claude Code or VS Code was found.");
  const picked = await vscode.window.showQuickPick(
    sources.map((source) => ({ source, label: PRODUCTS[source.product], description: plain(source.label) })),
    {
      title: "Assent: import rules from",
      placeHolder: "You see the change before it is made.",
      matchOnDescription: true,
    },
  );
  if (!picked) return;
  const plan = planImport(config.location, picked.source, sources);
  const { source, target, destination, count, notCarried } = plan;
  if (count + notCarried.length === 0) return showInfo(`${source.label} has no rules that are not in ${destination}.`);
  const preview = await showPreview(plan);
  const left = notCarried.length > 0 ? ` ${notCarried.length} cannot be carried.` : "";
  const button = `Import ${plural(count, "rule")}`;
  const question = `${count > 0 ? `Add these rules to ${destination}?` : "There is nothing to add."}${left}`;
  const buttons = count > 0 ? [button, "Cancel"] : ["Close"];
  if ((await preview.ask(question, ...buttons)) !== button) return;
  requireSaved(target.file, target.source);
  await applyImport(config, plan);
  showInfo(`Added ${plural(count, "rule")} to ${destination}.`);
}

/** The diff, and beside it what was not carried. */
async function showPreview(plan: ImportPlan): Promise<ChangePreview> {
  const preview = new ChangePreview();
  const hasDiff = plan.after !== plan.before;
  if (hasDiff) await preview.showDiff(plan.target.file, plan, "import");
  await vscode.window.showTextDocument(preview.page("Import report.assent-text", importReport(plan)), {
    viewColumn: hasDiff ? vscode.ViewColumn.Beside : undefined,
    preserveFocus: true,
    preview: false,
  });
  return preview;
}
