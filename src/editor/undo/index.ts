import * as vscode from "vscode";
import { registerCommands } from "../commands";
import type { EditorDocuments } from "../documents";
import type { Runner } from "../runner";
import type { UndoActions } from "./actions";
import { personsEdits } from "./persons-edits";

const SCHEME = "assent-changes";

/** The commands that review and undo what a run changed. Their code loads on first use. */
export function undoCommands(runner: Runner, documents: EditorDocuments): vscode.Disposable {
  let loading: Promise<UndoActions> | undefined;
  const actions = (): Promise<UndoActions> =>
    (loading ??= import("./actions").then(({ UndoActions }) => new UndoActions(runner, SCHEME)));
  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: async (uri) => (await actions()).textOf(uri),
    }),
    personsEdits(runner.project.storeFolder, documents),
    registerCommands({
      reviewChanges: async () => (await actions()).reviewChanges(),
      undoRun: async () => (await actions()).undoRun(),
      redo: async () => (await actions()).redo(),
      undoFile: async (file) => (await actions()).undoFile(file instanceof vscode.Uri ? file.fsPath : undefined),
      undoCall: async (call) => (await actions()).undoCall(typeof call === "string" ? call : undefined),
    }),
  );
}
