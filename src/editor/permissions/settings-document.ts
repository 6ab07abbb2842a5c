import * as vscode from "vscode";
import type { SettingsRewriter } from "../../config/edit-rules";
import type { ConfigEntry } from "../../config/entries";
import { nextEvent } from "../events";

const PLACES = {
  user: { command: "workbench.action.openSettingsJson", file: "settings.json" },
  workspace: { command: "workbench.action.openWorkspaceSettingsFile", file: "workspace.code-workspace" },
};
const TIMEOUT_MS = 10_000;

/** Only the editor knows the profile's file, which may be on another machine. `file` tells a parser its kind. */
export async function openSettings(
  origin: ConfigEntry["origin"],
): Promise<{ editor: vscode.TextEditor; file: string }> {
  const { command, file } = PLACES[origin];
  await vscode.commands.executeCommand(command);
  const editor = await when(vscode.window.onDidChangeActiveTextEditor, () => {
    const active = vscode.window.activeTextEditor?.document;
    if (!active) return undefined;
    const isIt =
      origin === "user"
        ? active.uri.path.endsWith("/settings.json") && !active.uri.path.endsWith("/.vscode/settings.json")
        : /\/Workspaces\/.*workspace(\.json)?$/i.test(active.uri.path);
    return isIt ? vscode.window.activeTextEditor : undefined;
  });
  if (!editor) throw new Error(`The ${origin} settings did not open.`);
  return { editor, file };
}

/** Edits the text itself: the settings API would write the whole list anew, without its comments. */
export const rewriteSettings: SettingsRewriter = async (origin, change) => {
  const inSight = vscode.window.visibleTextEditors.map(({ document }) => document);
  const { editor, file } = await openSettings(origin);
  const { document } = editor;
  if (document.isDirty) throw new Error(`The ${origin} settings have unsaved changes. Save them first.`);
  const before = document.getText();
  const after = change(before, file);
  if (after === before)
    throw new Error(`Nothing was changed in the ${origin} settings. Look for the rule in the remote settings too.`);
  const current = (): string => JSON.stringify(vscode.workspace.getConfiguration().inspect("assent"));
  const old = current();
  const whole = new vscode.Range(document.positionAt(0), document.positionAt(before.length));
  // Through the editor: in a browser, `applyEdit` fails on this document.
  const isEdited = await editor.edit((edit) => edit.replace(whole, after));
  if (isEdited && vscode.window.activeTextEditor === editor)
    await vscode.commands.executeCommand("workbench.action.files.saveWithoutFormatting");
  if (!isEdited || document.isDirty) throw new Error(`The ${origin} settings could not be saved.`);
  // It may have opened as a dialog over the view.
  if (!inSight.includes(document) && vscode.window.activeTextEditor?.document === document)
    await vscode.commands.executeCommand("workbench.action.closeActiveEditor");
  await when(vscode.workspace.onDidChangeConfiguration, () => current() !== old || undefined);
};

/** What `find` gives, now or at a later event; nothing if that takes too long. */
async function when<Found>(event: vscode.Event<unknown>, find: () => Found | undefined): Promise<Found | undefined> {
  if (find() === undefined) await nextEvent(event, () => find() !== undefined, TIMEOUT_MS);
  return find();
}
