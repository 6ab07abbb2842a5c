import * as vscode from "vscode";
import type { Conversation } from "../../engine/conversation";
import { showError } from "../messages";
import type { Review } from "../review/review";
import type { Runner } from "../runner";
import { leaveModalEditor } from "./modal-editor";
import { quickFix } from "./quick-fix";

const ID = "assent.conversation";

// The editor hands over a view only once, so it outlives the runner, which is replaced when the folders change.
let resolved: vscode.WebviewView | undefined;
let provider: vscode.Disposable | undefined;
const resolution = new vscode.EventEmitter<void>();

function resolveWebviewView(view: vscode.WebviewView): void {
  resolved = view;
  view.onDidDispose(() => {
    if (resolved === view) resolved = undefined;
    resolution.fire();
  });
  resolution.fire();
  leaveModalEditor(view).catch(showError);
}

/** The conversation view, which loads when it is first shown, and the quick fix. */
export function conversationView(context: vscode.ExtensionContext, runner: Runner, review: Review): vscode.Disposable {
  if (!provider) {
    const options = { webviewOptions: { retainContextWhenHidden: true } };
    provider = vscode.window.registerWebviewViewProvider(ID, { resolveWebviewView }, options);
    context.subscriptions.push(provider);
  }
  let shown: vscode.Disposable | undefined;
  let isDisposed = false;
  const attach = async (): Promise<void> => {
    shown?.dispose();
    shown = undefined;
    if (!resolved) return;
    const { View } = await import("./view");
    if (resolved && !isDisposed) shown ??= new View(resolved, context.extensionUri, runner, review);
  };
  attach().catch(showError);
  return vscode.Disposable.from(
    resolution.event(() => attach().catch(showError)),
    revealOnRun(runner),
    quickFix(),
    new vscode.Disposable(() => {
      isDisposed = true;
      shown?.dispose();
    }),
  );
}

function revealOnRun(runner: Runner): vscode.Disposable {
  let followed: Conversation | undefined;
  let wasRunning = false;
  const onState = (): void => {
    const isRunning = followed?.state === "running";
    if (isRunning && !wasRunning && !resolved?.visible)
      void vscode.commands.executeCommand(`${ID}.focus`, { preserveFocus: true });
    wasRunning = isRunning;
  };
  const follow = (conversation: Conversation | undefined): void => {
    followed?.off("state", onState);
    followed = conversation?.on("state", onState);
    wasRunning = false;
    onState();
  };
  follow(runner.conversation);
  return vscode.Disposable.from(
    runner.runs.onDidSwitch(() => follow(runner.conversation)),
    { dispose: () => follow(undefined) },
  );
}
