import * as vscode from "vscode";
import { consentKey } from "../config/consent";
import type { ConsentEntry, LivePolicy } from "../config/live-policy";
import { meaningOf } from "../policy/rule-meaning";
import { oneLine, plural } from "../policy/text";
import { registerCommands } from "./commands";
import type { EditorDocuments } from "./documents";
import { offer } from "./messages";
import { plain } from "./plain";

const MEANINGS: Partial<Record<ConsentEntry["setting"], string>> = {
  defaultMode: "Starts in this mode",
  model: "Sends your code to this model",
  subagentMode: "Starts subagents in this mode",
  subagentModel: "Sends your code to this model",
  tokenBudget: "Sets a run's budget of tokens",
  mcpServers: "Starts this program, or connects to this address, with the variables that it names",
  baseUrl: "Sends your code, and your key, to this address",
};

/** Asks the user about what the workspace's files would loosen, and takes their own typing for a yes. */
export function consentReview(policy: LivePolicy, documents: EditorDocuments): vscode.Disposable {
  const announced = new Set<string>();
  const announce = (): void => {
    const keys = policy.unreviewed.map(consentKey);
    if (keys.every((key) => announced.has(key))) return;
    for (const key of keys) announced.add(key);
    const message = `This workspace brings ${plural(keys.length, "Assent setting")}, ignored until you accept each.`;
    offer(message, "Review", () => review(policy));
  };
  announce();
  policy.on("change", announce);
  return vscode.Disposable.from(
    registerCommands({ reviewSettings: () => review(policy) }),
    vscode.workspace.onWillSaveTextDocument((event) => {
      const { document } = event;
      if (document.uri.scheme !== "file" || documents.isSaving(document)) return;
      if (policy.readsSettingsFrom(document.fileName)) {
        event.waitUntil(policy.acceptTyped(document.fileName, document.getText()));
      }
    }),
    { dispose: () => policy.off("change", announce) },
  );
}

async function review(policy: LivePolicy): Promise<void> {
  policy.refresh();
  const entries = [...policy.unreviewed, ...policy.declined];
  if (entries.length === 0) {
    void vscode.window.showInformationMessage("No workspace setting waits for your review.");
    return;
  }
  const items = entries.map((entry) => ({
    entry,
    label: plain(oneLine(entry.value, 1000)),
    description: policy.declined.includes(entry) ? "declined earlier" : undefined,
    detail: plain(
      `${MEANINGS[entry.setting] ?? `Allows ${meaningOf(entry.value)}`} (assent.${entry.setting} in ${entry.source})`,
    ),
  }));
  const picked = await vscode.window.showQuickPick(items, {
    title: "Assent: tick the workspace settings that you accept",
    placeHolder: "The others stay ignored. Both answers are remembered.",
    canPickMany: true,
    ignoreFocusOut: true,
  });
  if (!picked) return;
  const accepted = new Set(picked.map(({ entry }) => entry));
  const declined = entries.filter((entry) => !accepted.has(entry));
  await policy.review([...accepted], declined);
}
