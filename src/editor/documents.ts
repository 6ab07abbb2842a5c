import { realpathSync } from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import { utf8Documents, type Documents } from "../workspace/documents";
import { WriteFailure } from "../workspace/staleness";
import { orUndefined } from "../base/errors";

/** Files as the editor sees them: in the user's encodings, with their unsaved edits. */
export class EditorDocuments implements Documents {
  private readonly saving = new Set<vscode.TextDocument>();

  async decode(bytes: Uint8Array, file: string): Promise<string> {
    const options = encodingOf(file);
    return options ? vscode.workspace.decode(bytes, options as { uri: vscode.Uri }) : utf8Documents.decode(bytes, file);
  }

  async encode(text: string, file: string): Promise<Uint8Array> {
    const options = encodingOf(file);
    return options ? vscode.workspace.encode(text, options as { uri: vscode.Uri }) : utf8Documents.encode(text, file);
  }

  unsaved(file: string): string | undefined {
    return dirtyDocument(file)?.getText();
  }

  hasOtherUnsaved(file: string): boolean {
    const notebooks = vscode.workspace.notebookDocuments.filter(({ isDirty }) => isDirty);
    const custom = vscode.window.tabGroups.all
      .flatMap(({ tabs }) => tabs)
      .flatMap(({ isDirty, input }) => (isDirty && input instanceof vscode.TabInputCustom ? input : []));
    // A custom editor may sit on a text document, which `unsaved` covers.
    return (
      notebooks.some(({ uri }) => leadsTo(uri, file)) ||
      (custom.some(({ uri }) => leadsTo(uri, file)) && !dirtyDocument(file))
    );
  }

  async saveUnsaved(file: string, text: string, base: string | undefined): Promise<void> {
    const document = dirtyDocument(file);
    const inUse = new WriteFailure(`The user is editing ${file}, so nothing was written.`, " Read it again first.");
    if (!document || document.getText() !== base) throw inUse;
    const edit = editTo(document, text);
    this.saving.add(document);
    try {
      if (!(await vscode.workspace.applyEdit(edit))) throw inUse;
      if (!(await document.save())) throw new Error(`The change is in the editor, but ${file} could not be saved.`);
    } finally {
      this.saving.delete(document);
    }
  }

  /** Whether the agent, and not the user, is saving this document. */
  isSaving(document: vscode.TextDocument): boolean {
    return this.saving.has(document);
  }
}

/** How the editor should be asked. Nothing for plain UTF-8, which is not worth a trip to the window and back. */
function encodingOf(file: string): { uri: vscode.Uri } | { encoding: string } | undefined {
  const encoding = (dirtyDocument(file) ?? openDocument(file))?.encoding;
  if (encoding !== undefined) return encoding === "utf8" ? undefined : { encoding };
  const uri = vscode.Uri.file(file);
  return opensAsUtf8(uri) ? undefined : { uri };
}

export function opensAsUtf8(uri: vscode.Uri): boolean {
  const settings = vscode.workspace.getConfiguration("files", uri);
  const byLanguage = ["encoding", "autoGuessEncoding"].some((name) => settings.inspect(name)?.languageIds?.length);
  return settings.get("encoding") === "utf8" && !settings.get("autoGuessEncoding") && !byLanguage;
}

function openDocument(file: string): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find(({ uri }) => isNamed(uri, file));
}

export function dirtyDocument(file: string): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find(({ isDirty, uri }) => isDirty && leadsTo(uri, file));
}

function isNamed(uri: vscode.Uri, file: string): boolean {
  return uri.scheme === "file" && path.relative(uri.fsPath, file) === "";
}

/** Undo knows files by their real paths, and an editor by the name that they were opened under. */
function leadsTo(uri: vscode.Uri, file: string): boolean {
  if (isNamed(uri, file)) return true;
  return uri.scheme === "file" && orUndefined(() => path.relative(realpathSync.native(uri.fsPath), file)) === "";
}

/** Replaces only the lines between the common start and end, so that the cursor and the view stay. */
export function editTo(document: vscode.TextDocument, after: string): vscode.WorkspaceEdit {
  const before = document.getText();
  const [old, fresh] = [before.split(/(?<=\n)/), after.split(/(?<=\n)/)];
  const shortest = Math.min(old.length, fresh.length);
  let [head, tail] = [0, 0];
  while (head < shortest && old[head] === fresh[head]) head++;
  while (head + tail < shortest && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++;
  const start = old.slice(0, head).join("").length;
  const kept = old.slice(old.length - tail).join("").length;
  const edit = new vscode.WorkspaceEdit();
  const range = new vscode.Range(document.positionAt(start), document.positionAt(before.length - kept));
  edit.replace(document.uri, range, after.slice(start, after.length - kept));
  return edit;
}
