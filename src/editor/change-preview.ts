import { randomUUID } from "node:crypto";
import path from "node:path";
import * as vscode from "vscode";
import { plain } from "./plain";

/** Read-only tabs that show a change to a settings file before it is made. */
export class ChangePreview {
  // A scheme of its own, so that an earlier preview's button never stands beside a later one's text.
  private readonly scheme = `assent-change-${randomUUID()}`;
  private readonly texts = new Map<string, string>();
  private readonly provider = vscode.workspace.registerTextDocumentContentProvider(this.scheme, {
    provideTextDocumentContent: (uri) => this.texts.get(uri.path),
  });

  page(name: string, text: string): vscode.Uri {
    this.texts.set(`/${name}`, text);
    return vscode.Uri.from({ scheme: this.scheme, path: `/${name}` });
  }

  async showDiff(file: string, { before, after }: { before: string; after: string }, note: string): Promise<void> {
    const name = path.basename(file);
    const sides = [this.page(`before/${name}`, before), this.page(`after/${name}`, after)];
    await vscode.commands.executeCommand("vscode.diff", ...sides, `${name} (${note})`, { preview: false });
  }

  /** Closes the tabs at the answer. A notification hides itself while the diff is read, so the status bar leads back. */
  async ask(question: string, ...buttons: string[]): Promise<string | undefined> {
    const reminder = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left);
    reminder.text = "$(bell-dot) Assent: answer the preview";
    reminder.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
    reminder.command = "notifications.showList";
    reminder.show();
    const answer = await vscode.window.showInformationMessage(plain(question), ...buttons);
    reminder.dispose();
    await this.close();
    return answer;
  }

  private async close(): Promise<void> {
    const isOwn = ({ input }: vscode.Tab): boolean =>
      (input instanceof vscode.TabInputTextDiff && input.modified.scheme === this.scheme) ||
      (input instanceof vscode.TabInputText && input.uri.scheme === this.scheme);
    await vscode.window.tabGroups.close(vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).filter(isOwn));
    this.provider.dispose();
  }
}

export function requireSaved(file: string, label = file): void {
  if (vscode.workspace.textDocuments.some(({ fileName, isDirty }) => isDirty && fileName === file))
    throw new Error(`${label} has unsaved changes. Save it, and try again.`);
}
