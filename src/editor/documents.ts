import path from "node:path";
import * as vscode from "vscode";
import type { Documents } from "../changes/documents";

/** Files as the editor sees them: in the user's encodings, with their unsaved edits. */
export class EditorDocuments implements Documents {
  private readonly saving = new Set<vscode.TextDocument>();

  async decode(bytes: Uint8Array, file: string): Promise<string> {
    return vscode.workspace.decode(bytes, { uri: vscode.Uri.file(file) });
  }

  async encode(text: string, file: string): Promise<Uint8Array> {
    return vscode.workspace.encode(text, { uri: vscode.Uri.file(file) });
  }

  unsaved(file: string): string | undefined {
    return dirtyDocument(file)?.getText();
  }

  async saveUnsaved(file: string, text: string): Promise<void> {
    const document = dirtyDocument(file);
    if (!document) throw new Error(`${file} was closed or saved just now, so nothing was written. Try again.`);
    const edit = new vscode.WorkspaceEdit();
    const { start, end, inserted } = changedSpan(document.getText(), text);
    edit.replace(document.uri, new vscode.Range(document.positionAt(start), document.positionAt(end)), inserted);
    this.saving.add(document);
    try {
      if (!(await vscode.workspace.applyEdit(edit))) throw new Error(`${file} is being edited. Read it again first.`);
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

function dirtyDocument(file: string): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find(
    ({ isDirty, uri }) => isDirty && uri.scheme === "file" && path.relative(uri.fsPath, file) === "",
  );
}

/** The lines between the common start and end. Replacing only those leaves the user's cursor where it is. */
function changedSpan(before: string, after: string): { start: number; end: number; inserted: string } {
  const [old, fresh] = [before.split(/(?<=\n)/), after.split(/(?<=\n)/)];
  const shortest = Math.min(old.length, fresh.length);
  let [head, tail] = [0, 0];
  while (head < shortest && old[head] === fresh[head]) head++;
  while (head + tail < shortest && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++;
  const start = old.slice(0, head).join("").length;
  const kept = old.slice(old.length - tail).join("").length;
  return { start, end: before.length - kept, inserted: after.slice(start, after.length - kept) };
}
