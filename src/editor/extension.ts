import * as vscode from "vscode";
import { Project } from "../engine/project";
import type { AssentApi } from "../library/api";
import { ForExtensions } from "../library/for-extensions";
import type { Model } from "../models/model";
import { backendCommands, backendHost } from "./backends";
import { cliCommand } from "./cli-command";
import { setContext, registerCommands } from "./commands";
import { consentReview } from "./consent";
import { conversationView } from "./conversation";
import { ruleDiagnostics } from "./diagnostics";
import { EditorDocuments } from "./documents";
import { draftCommands } from "./drafts";
import { historyView } from "./history";
import { hookCalls } from "./hooks";
import { languageTool } from "./language/tool";
import { mcpCommands, signInSecrets } from "./mcp";
import { offer } from "./messages";
import { modeSwitch } from "./mode";
import { pages, showPage } from "./pages";
import { permissionsView } from "./permissions";
import { watchProblems } from "./problems";
import { Review } from "./review/review";
import { bundledRipgrep } from "../tools/search/find-ripgrep";
import { Runner } from "./runner";
import { runsView } from "./runs";
import { sandboxSupport } from "./sandbox";
import { editorSettings } from "./settings";
import { settingsStatus } from "./settings-status";
import { HAS_TOUR, offerTour } from "./tour";
import { undoCommands } from "./undo";

export function activate(context: vscode.ExtensionContext): AssentApi {
  const library = new ForExtensions(context.asAbsolutePath("dist/index.js"));
  const review = new Review();
  const start = (): vscode.Disposable => {
    // Hides the conversation. A view that waited for `isWorkspaceTrusted` would come late, and lose its size at a reload.
    setContext("restricted", !vscode.workspace.isTrusted);
    return vscode.workspace.isTrusted ? serve(context, review, library) : refuse(review);
  };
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
    cliCommand(context),
    registerCommands({
      async getStarted() {
        // The first call makes the editor load walkthroughs, and in a new profile shows its own instead.
        for (let call = 0; call < 2; call++)
          await vscode.commands.executeCommand("workbench.action.openWalkthrough", `${context.extension.id}#start`);
      },
      showFamilies: async () => showPage("Families.md", (await import("../shell/families")).familiesPage()),
    }),
    review,
  );
  if (HAS_TOUR) offerTour();
  return library.api;
}

/** Everything that belongs to one set of workspace folders. */
function serve(context: vscode.ExtensionContext, review: Review, library: ForExtensions): vscode.Disposable {
  const documents = new EditorDocuments();
  const folders = vscode.workspace.workspaceFolders ?? [];
  const project: Project = new Project({
    roots: folders.filter(({ uri }) => uri.scheme === "file").map(({ uri }) => uri.fsPath),
    settings: editorSettings(),
    surface: "editor",
    takesFollowUps: true,
    documents,
    approver: review,
    ripgrep: bundledRipgrep(vscode.env.appRoot, process),
    tools: [languageTool(documents)],
    watchProblems,
    ...backendHost(context),
    signIns: signInSecrets(context),
    waitElsewhere: (...request) => review.waitElsewhere(...request),
    async model(name): Promise<Model> {
      const { currentModel } = await import("./models/choose");
      const chosen = await currentModel(context, project.config.modelSettings(name));
      if (!chosen) throw new Error("No model was chosen.");
      return chosen;
    },
  });
  const { config } = project;
  const runner = new Runner(project, context, review);
  void runner.restored.then(() => review.endRestart());
  return vscode.Disposable.from(
    runner,
    runsView(runner, review),
    library.serve(project),
    draftCommands(runner, review),
    undoCommands(runner, documents),
    backendCommands(context, project),
    mcpCommands(project),
    sandboxSupport(context, project, review),
    conversationView(context, runner, review),
    modeSwitch(runner, () => review.isWaiting),
    historyView(project),
    hookCalls(project),
    permissionsView(project),
    settingsStatus(config),
    ruleDiagnostics(config),
    registerCommands({ importRules: async () => (await import("./import-rules")).importRules(context, config) }),
    consentReview(config, documents),
  );
}

/** In Restricted Mode nothing of the workspace is read. */
function refuse(review: Review): vscode.Disposable {
  review.endRestart();
  const message = "Assent does not run in Restricted Mode. Trust this workspace first.";
  const explain = (): void =>
    offer(message, "Manage trust", () => vscode.commands.executeCommand("workbench.trust.manage"));
  // The walkthrough's buttons cannot be disabled.
  const names = ["runAgent", "chooseModel", "switchMode", "checkSandbox", "importRules"];
  return registerCommands(Object.fromEntries(names.map((name) => [name, explain])));
}
