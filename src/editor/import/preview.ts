import { randomUUID } from "node:crypto";
import path from "node:path";
import * as vscode from "vscode";
import { applyImport, importReport, importSources, planImport, PRODUCTS, type ImportPlan } from "../../config/import";
import type { LivePolicy } from "../../config/live-policy";
import { plural } from "../../policy/text";
import { plain } from "../plain";

const SCHEME = "assent-import";

export async function importRules(policy: LivePolicy, userSettings: string): Promise<void> {
  const sources = importSources(policy.workspace, userSettings);
  if (sources.length === 0) return tell("No settings file of Claude Code or VS Code was found.");
  const picked = await vscode.window.showQuickPick(
    sources.map((source) => ({ source, label: PRODUCTS[source.product], description: plain(source.label) })),
    {
      title: "Assent: import rules from",
      placeHolder: "You see the change before it is made.",
      matchOnDescription: true,
    },
  );
  if (!picked) return;
  const plan = planImport(policy.workspace, picked.source, sources);
  const { source, target, count, notCarried } = plan;
  if (count + notCarried.length === 0) return tell(`${source.label} has no rules that ${target.source} lacks.`);
  const close = await showPreview(plan);
  const left = notCarried.length > 0 ? ` ${notCarried.length} cannot be carried.` : "";
  const button = `Import ${plural(count, "rule")}`;
  const question = `${count > 0 ? `Add these rules to ${target.source}?` : "There is nothing to add."}${left}`;
  const buttons = count > 0 ? [button, "Cancel"] : ["Close"];
  const answer = await vscode.window.showInformationMessage(plain(question), ...buttons);
  await close();
  if (answer !== button) return;
  if (vscode.workspace.textDocuments.some(({ fileName, isDirty }) => isDirty && fileName === target.file))
    throw new Error(`${target.source} has unsaved changes. Save it, and import again.`);
  await applyImport(policy, plan);
  tell(`Added ${plural(count, "rule")} to ${target.source}.`);
}

function tell(message: string): void {
  void vscode.window.showInformationMessage(plain(message));
}

/** The diff, and beside it what was not carried. Returns what closes both. */
async function showPreview(plan: ImportPlan): Promise<() => Promise<void>> {
  // Each preview has a scheme of its own, so that an earlier one's button never stands beside a later one's text.
  const scheme = `${SCHEME}-${randomUUID()}`;
  const texts = new Map<string, string>();
  const page = (name: string, text: string): vscode.Uri => {
    texts.set(name, text);
    return vscode.Uri.from({ scheme, path: name });
  };
  const provider = vscode.workspace.registerTextDocumentContentProvider(scheme, {
    provideTextDocumentContent: (uri) => texts.get(uri.path),
  });
  const name = path.basename(plan.target.file);
  if (plan.count > 0) {
    const sides = [page(`/before/${name}`, plan.before), page(`/after/${name}`, plan.after)];
    await vscode.commands.executeCommand("vscode.diff", ...sides, `${name} (import)`, { preview: false });
  }
  await vscode.window.showTextDocument(page("/Import report.assent-text", importReport(plan)), {
    viewColumn: plan.count > 0 ? vscode.ViewColumn.Beside : undefined,
    preserveFocus: true,
    preview: false,
  });
  const isOwn = ({ input }: vscode.Tab): boolean =>
    (input instanceof vscode.TabInputTextDiff && input.modified.scheme === scheme) ||
    (input instanceof vscode.TabInputText && input.uri.scheme === scheme);
  return async () => {
    await vscode.window.tabGroups.close(vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).filter(isOwn));
    provider.dispose();
  };
}
