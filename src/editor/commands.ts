import * as vscode from "vscode";
import { showError } from "./messages";

/**
 * Registers each handler as `assent.NAME`. VS Code would show a thrown message with its links live, so we show it.
 * A row that is clicked while its view is redrawn arrives as `undefined`. The handler gets `null` for it, and must not
 * act on something else.
 */
export function registerCommands(handlers: Record<string, (argument?: unknown) => unknown>): vscode.Disposable {
  const commands = Object.entries(handlers).map(([name, handler]) =>
    vscode.commands.registerCommand(`assent.${name}`, async (...given: unknown[]) => {
      try {
        return await handler(given.length > 0 ? (given[0] ?? null) : undefined);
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
