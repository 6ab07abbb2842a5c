import * as vscode from "vscode";
import { requestIdOf } from "./request-files";

export function requestIdOfTab(tab: vscode.Tab | undefined): string | undefined {
  if (tab?.input instanceof vscode.TabInputTextDiff) return requestIdOf(tab.input.modified);
  return requestIdOf((tab?.input as { uri?: vscode.Uri } | undefined)?.uri);
}

export function requestTabs(isWanted: (id: string) => boolean): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .filter((tab) => {
      const id = requestIdOfTab(tab);
      return id !== undefined && isWanted(id);
    });
}

/** `override` and `background` are read by `vscode.open` and `vscode.diff`, though the API's types leave them out. */
export type Placement = vscode.TextDocumentShowOptions & { override: true; background: boolean };

/** Unless the user asked to see it, a request must not cover what they may be typing in: that too takes the focus. */
export function placementFor(id: string, wanted: boolean): Placement {
  const { activeTab, viewColumn: active } = vscode.window.tabGroups.activeTabGroup;
  const inUse = !wanted && activeTab !== undefined;
  const [open] = requestTabs((each) => each === id);
  const reviewing = requestIdOfTab(activeTab) !== undefined && activeTab?.isDirty === true;
  const beside = inUse && requestIdOfTab(activeTab) === undefined;
  return {
    // Naming another column would make its group the active one.
    viewColumn: beside ? vscode.ViewColumn.Beside : (open?.group.viewColumn ?? active),
    preserveFocus: !wanted,
    background: inUse && reviewing,
    preview: false,
    // A text editor, whatever `workbench.editorAssociations` says.
    override: true,
  };
}
