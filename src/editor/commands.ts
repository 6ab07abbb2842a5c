import * as vscode from "vscode";
import { showError } from "./messages";

/** Registers each handler as `assent.NAME`. VS Code would show a thrown message with its links live, so we show it. */
export function registerCommands(handlers: Record<string, (argument?: unknown) => unknown>): vscode.Disposable {
  const commands = Object.entries(handlers).map(([name, handler]) =>
    vscode.commands.registerCommand(`assent.${name}`, async (argument?: unknown) => {
      try {
        return await handler(argument);
      } catch (error) {
        return showError(error);
      }
    }),
  );
  return vscode.Disposable.from(...commands);
}

/** Sets `assent.NAME` for the `when` clauses in package.json. */
export function setContext(name: string, value: unknown): void {
  void vscode.commands.executeCommand("setContext", `assent.${name}`, value);
}
