import * as vscode from "vscode";
import type { Journal, Scope, UndoResult } from "../../changes/journal";
import { plural } from "../../policy/text";
import { offer, showWarning } from "../messages";
import { plain } from "../plain";

const MAX_LISTED = 8;
const [KEEP, OVERWRITE] = ["Skip These Files", "Overwrite Later Edits"];

export function nameOf(path: string): string {
  return vscode.workspace.asRelativePath(path);
}

export function someOf(lines: readonly string[]): string[] {
  const rest = lines.length - MAX_LISTED;
  return rest > 0 ? [...lines.slice(0, MAX_LISTED), `and ${rest} more`] : [...lines];
}

/** Undoes, asks about each conflict, and says what came of it. */
export async function undo(journal: Journal, scope: Scope, what: string): Promise<void> {
  const result = await resolved(journal, scope);
  if (!result) return;
  const { call, restored, missed } = result;
  if (missed.length > 0) showWarning(someOf(missed).join(" "));
  if (restored.length === 0) return void vscode.window.showInformationMessage("The undo changed no file.");
  offer(`Undid ${what}: ${plural(restored.length, "file")} restored.`, "Take Back the Undo", () =>
    undo(journal, { call }, "the undo"),
  );
}

async function resolved(journal: Journal, scope: Scope): Promise<UndoResult | undefined> {
  const resolution = { overwrite: [] as string[], skip: [] as string[] };
  for (;;) {
    const result = await journal.undo(scope, resolution);
    const { conflicts } = result;
    if (conflicts.length === 0) return result;
    const message = `Undoing would overwrite later edits in ${plural(conflicts.length, "file")}.`;
    const detail = plain(someOf(conflicts.map(nameOf)).join("\n"));
    const choice = await vscode.window.showWarningMessage(message, { modal: true, detail }, KEEP, OVERWRITE);
    if (choice === undefined) return undefined;
    resolution[choice === OVERWRITE ? "overwrite" : "skip"].push(...conflicts);
  }
}
