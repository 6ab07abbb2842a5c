import * as vscode from "vscode";
import { Assent } from "../app/assent";
import { registerCommands, setContext } from "./commands";
import { consentReview } from "./consent";
import { EditorDocuments } from "./documents";
import { offer } from "./messages";
import { modeSwitch } from "./mode";
import { pages, showPage } from "./pages";
import { Review } from "./review/review";
import { bundledRipgrep } from "./ripgrep";
import { Runner } from "./runner";
import { editorSettings } from "./settings";
import { settingsStatus } from "./settings-status";

export function activate(context: vscode.ExtensionContext): void {
  const review = new Review();
  const start = (): vscode.Disposable => (vscode.workspace.isTrusted ? serve(context, review) : refuse());
  let current = start();
  const restart = (): void => {
    current.dispose();
    current = start();
  };
  context.subscriptions.push(
    vscode.workspace.onDidChangeWorkspaceFolders(restart),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    { dispose: () => void current.dispose() },
    pages(),
    registerCommands({
      showFamilies: async () => showPage("Families.md", (await import("../shell/families")).familiesPage()),
    }),
    review,
  );
  if (process.env.ASSENT_TOUR === "1") {
    setContext("tour", true);
    const message = "Take the Assent tour: a scripted agent fixes this sample's failing test. It needs no key.";
    offer(message, "Start the tour", () => vscode.commands.executeCommand("assent.startTour"));
  }
}

/** Everything that belongs to one set of workspace folders. */
function serve(context: vscode.ExtensionContext, review: Review): vscode.Disposable {
  const documents = new EditorDocuments();
  const folders = vscode.workspace.workspaceFolders ?? [];
  const assent = new Assent({
    roots: folders.filter(({ uri }) => uri.scheme === "file").map(({ uri }) => uri.fsPath),
    settings: editorSettings(),
    documents,
    approver: review,
    ripgrep: bundledRipgrep(vscode.env.appRoot, process),
  });
  const { policy } = assent;
  return vscode.Disposable.from(
    new Runner(assent, context),
    modeSwitch(policy, () => review.isWaiting),
    settingsStatus(policy),
    consentReview(policy, documents),
  );
}

/** In Restricted Mode nothing of the workspace is read. */
function refuse(): vscode.Disposable {
  const message = "Assent does not run in Restricted Mode. Trust this workspace first.";
  return registerCommands({
    runAgent: () => offer(message, "Manage trust", () => vscode.commands.executeCommand("workbench.trust.manage")),
  });
}
