import * as vscode from "vscode";

/**
 * Runs something that asks in a picker, then focuses the conversation again. The editor cannot return the focus to a
 * webview, and gives it to the open file instead, where the next keys would land.
 */
export async function returningFocus(ask: () => unknown): Promise<void> {
  const before = tabInFront();
  let hasClickedAway = false;
  const listener = vscode.window.onDidChangeTextEditorSelection(({ kind }) => {
    hasClickedAway ||= kind === vscode.TextEditorSelectionChangeKind.Mouse;
  });
  try {
    await ask();
  } finally {
    listener.dispose();
    const after = tabInFront();
    const hasOpenedTab = after !== undefined && after !== before;
    if (!hasClickedAway && !hasOpenedTab) await vscode.commands.executeCommand("assent.conversation.focus");
  }
}

function tabInFront(): string | undefined {
  return vscode.window.tabGroups.activeTabGroup.activeTab?.label;
}
