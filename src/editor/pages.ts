import * as vscode from "vscode";

const SCHEME = "assent-page";
const texts = new Map<string, string>();

/** Serves the read-only pages that `showPage` opens. */
export function pages(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: (uri) => texts.get(uri.path),
  });
}

export async function showPage(name: string, text: string): Promise<void> {
  texts.set(`/${name}`, text);
  await vscode.window.showTextDocument(vscode.Uri.from({ scheme: SCHEME, path: `/${name}` }));
}
