import * as vscode from "vscode";
import { messageOf } from "../base/errors";
import { plain } from "./plain";

export function showError(error: unknown): void {
  void vscode.window.showErrorMessage(plain(messageOf(error)));
}

export function showWarning(message: string): void {
  void vscode.window.showWarningMessage(plain(message));
}

export function showInfo(message: string): void {
  void vscode.window.showInformationMessage(plain(message));
}

/** Runs `action` if the user clicks the button. */
export function offer(message: string, button: string, action: () => unknown): void {
  vscode.window
    .showInformationMessage(plain(message), button)
    .then((clicked) => clicked && action())
    .then(undefined, showError);
}

/** Asks in a modal dialog. */
export async function confirm(question: string, detail: string, button: string): Promise<boolean> {
  return (await vscode.window.showWarningMessage(plain(question), { modal: true, detail }, button)) === button;
}
