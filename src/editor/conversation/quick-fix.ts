import path from "node:path";
import * as vscode from "vscode";
import { oneLine } from "../../base/text";
import { mentionOf } from "./mentions";

const TITLE = "Fix with Assent";
const MAX_PROBLEMS = 10;
const MAX_MESSAGE = 1000;

/** Offers the errors and warnings under the cursor to the agent. */
export function quickFix(): vscode.Disposable {
  return vscode.languages.registerCodeActionsProvider(
    { scheme: "file" },
    { provideCodeActions: ({ uri }, _range, { diagnostics }) => actionsFor(uri, diagnostics) },
    { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
  );
}

function actionsFor(uri: vscode.Uri, all: readonly vscode.Diagnostic[]): vscode.CodeAction[] {
  const diagnostics = all
    .filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning)
    .slice(0, MAX_PROBLEMS);
  if (diagnostics.length === 0) return [];
  const folder = vscode.workspace.getWorkspaceFolder(uri);
  const file = folder?.index === 0 ? path.relative(folder.uri.fsPath, uri.fsPath) : uri.fsPath;
  const task = [
    `Fix ${diagnostics.length === 1 ? "this problem" : "these problems"} in ${mentionOf(file)}`,
    ...diagnostics.map(({ range, message }) => `Line ${range.start.line + 1}: ${oneLine(message, MAX_MESSAGE)}`),
  ].join("\n");
  const action = new vscode.CodeAction(TITLE, vscode.CodeActionKind.QuickFix);
  action.diagnostics = diagnostics;
  action.command = { title: TITLE, command: "assent.runAgent", arguments: [task] };
  return [action];
}
