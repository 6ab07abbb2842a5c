import * as vscode from "vscode";
import { consentKey } from "../config/consent";
import { consentMeaning, entryText } from "../config/consent-wording";
import type { LiveConfig } from "../config/live-config";
import { oneLine, plural } from "../base/text";
import { registerCommands } from "./commands";
import type { EditorDocuments } from "./documents";
import { offer, showInfo } from "./messages";
import { plain } from "./plain";

/** Asks the user about what the workspace's files would loosen, and takes their own typing for a yes. */
export function consentReview(config: LiveConfig, documents: EditorDocuments): vscode.Disposable {
  const announced = new Set<string>();
  const announce = (): void => {
    const keys = config.unreviewed.map(consentKey);
    if (keys.every((key) => announced.has(key))) return;
    for (const key of keys) announced.add(key);
    const message = `This workspace brings ${plural(keys.length, "Assent setting")}, ignored until you accept each.`;
    offer(message, "Review", () => review(config));
  };
  announce();
  config.on("change", announce);
  return vscode.Disposable.from(
    registerCommands({ reviewSettings: () => review(config) }),
    vscode.workspace.onWillSaveTextDocument((event) => {
      const { document } = event;
      if (document.uri.scheme !== "file" || documents.isSaving(document)) return;
      if (config.consent.readsSettingsFrom(document.fileName)) {
        event.waitUntil(config.consent.acceptTyped(document.fileName, document.getText()));
      }
    }),
    { dispose: () => config.off("change", announce) },
  );
}

async function review(config: LiveConfig): Promise<void> {
  config.refresh();
  const entries = [...config.unreviewed, ...config.declined];
  if (entries.length === 0) return showInfo("No workspace setting waits for your review.");
  const items = entries.map((entry) => ({
    entry,
    label: plain(oneLine(consentMeaning(entry), 1200)),
    description: config.declined.includes(entry) ? "declined earlier" : undefined,
    detail: plain(oneLine(`${entryText(entry)}, in ${entry.source}`, Infinity)),
  }));
  const picked = await vscode.window.showQuickPick(items, {
    title: "Assent: tick the workspace settings that you accept",
    placeHolder: "The others stay ignored. Both answers are remembered.",
    matchOnDetail: true,
    canPickMany: true,
    ignoreFocusOut: true,
  });
  if (!picked) return;
  const accepted = new Set(picked.map(({ entry }) => entry));
  const declined = entries.filter((entry) => !accepted.has(entry));
  await config.consent.save([...accepted], declined);
}
