import * as vscode from "vscode";
import type { Project } from "../engine/project";
import type { Listener } from "../bridges/hooks/listener";
import { messageOf } from "../base/errors";
import { showWarning } from "./messages";

/** Takes the calls that other agents' hooks bring for this window's folders. It starts once activation is over. */
export function hookCalls(project: Project): vscode.Disposable {
  if (project.host.roots.length === 0) return vscode.Disposable.from();
  let listener: Listener | undefined;
  let isDisposed = false;
  const start = async (): Promise<void> => {
    listener = await (await import("../engine/hook-window")).serveHooks(project);
    if (isDisposed) listener.close();
  };
  const starting = setTimeout(() => {
    start().catch((error: unknown) => showWarning(`Other agents cannot ask in this window: ${messageOf(error)}`));
  });
  return vscode.Disposable.from(
    vscode.window.onDidChangeWindowState(({ focused }) => focused && listener?.focus()),
    new vscode.Disposable(() => {
      isDisposed = true;
      clearTimeout(starting);
      listener?.close();
    }),
  );
}
