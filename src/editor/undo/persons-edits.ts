import * as vscode from "vscode";
import { followFolderLinks, followLinks } from "../../workspace/file-state";
import { watches } from "../../workspace/needs-recovery";
import { notePersonsEdit } from "../../workspace/undo/other-writers";
import type { EditorDocuments } from "../documents";

/** Keeps what the person does to files in the editor, while a command runs, from being taken for that command's work. */
export function personsEdits(storeFolder: string, documents: EditorDocuments): vscode.Disposable {
  const { workspace } = vscode;
  const on = <Event>(
    side: "before" | "after",
    event: vscode.Event<Event>,
    urisOf: (event: Event) => readonly vscode.Uri[],
  ): vscode.Disposable =>
    event((happened) => {
      if (watches(storeFolder).length === 0) return;
      const files = urisOf(happened).filter(({ scheme }) => scheme === "file");
      const paths = files.map(({ fsPath }) => followFolderLinks(fsPath));
      notePersonsEdit(storeFolder, paths, side);
    });
  const saved = (document: vscode.TextDocument): vscode.Uri[] =>
    documents.isSaving(document) ? [] : [targetOf(document.uri)];
  const listed = ({ files }: vscode.FileCreateEvent): readonly vscode.Uri[] => files;
  const renamed = ({ files }: vscode.FileRenameEvent): vscode.Uri[] =>
    files.flatMap(({ oldUri, newUri }) => [oldUri, newUri]);
  return vscode.Disposable.from(
    on("before", workspace.onWillSaveTextDocument, ({ document }) => saved(document)),
    on("after", workspace.onDidSaveTextDocument, saved),
    on("before", workspace.onWillSaveNotebookDocument, ({ notebook }) => [targetOf(notebook.uri)]),
    on("after", workspace.onDidSaveNotebookDocument, ({ uri }) => [targetOf(uri)]),
    on("before", workspace.onWillCreateFiles, listed),
    on("after", workspace.onDidCreateFiles, listed),
    on("before", workspace.onWillDeleteFiles, listed),
    on("after", workspace.onDidDeleteFiles, listed),
    on("before", workspace.onWillRenameFiles, renamed),
    on("after", workspace.onDidRenameFiles, renamed),
  );
}

/** A save writes through a link. */
function targetOf(uri: vscode.Uri): vscode.Uri {
  return uri.scheme === "file" ? vscode.Uri.file(followLinks(uri.fsPath)) : uri;
}
