import * as vscode from "vscode";
import { requestIdOf } from "./request-files";

/** A multi-file diff's tab does not list new or deleted files, so it may be known by its title alone. */
const idsByLabel = new Map<string, string>();

const TITLE = /^(Proposed changes|Draft) #\w{4}/;

/** How the title of a request's multi-file diff begins. */
export function titleFor(id: string, name: "Proposed changes" | "Draft"): string {
  const title = `${name} #${id.slice(0, 4)}`;
  idsByLabel.set(title, id);
  return title;
}

/** A tab from before a restart gets its title for an id, which no request has. */
function idByLabel({ label }: vscode.Tab): string | undefined {
  const title = TITLE.exec(label)?.[0];
  return title && (idsByLabel.get(title) ?? title);
}

export function requestIdOfTab(tab: vscode.Tab | undefined): string | undefined {
  if (tab?.input instanceof vscode.TabInputTextDiff) return requestIdOf(tab.input.modified);
  // The API's types leave out the input of a multi-file diff.
  const input = tab?.input as { uri?: vscode.Uri; textDiffs?: vscode.TabInputTextDiff[] } | undefined;
  if (input?.uri) return requestIdOf(input.uri);
  return requestIdOf(input?.textDiffs?.[0]?.modified) ?? (tab && idByLabel(tab));
}

export function activeRequestId(): string | undefined {
  return requestIdOfTab(vscode.window.tabGroups.activeTabGroup.activeTab);
}

/** Of a request's tabs. */
export function isMultiDiff({ input }: vscode.Tab): boolean {
  return !(input instanceof vscode.TabInputTextDiff || "uri" in Object(input));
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

/**
 * Unless the user asked to see it, a request must not cover what they may be typing in: that too takes the focus.
 * Nor may it cover another that waits, whose buttons would then answer for it.
 */
export function placementFor(id: string, wanted: boolean, isWaiting: (id: string) => boolean): Placement {
  const { activeTab, viewColumn: active } = vscode.window.tabGroups.activeTabGroup;
  const inUse = !wanted && activeTab !== undefined;
  const [open] = requestTabs((each) => each === id);
  const reviewing = requestIdOfTab(activeTab) !== undefined && activeTab?.isDirty === true;
  const beside = inUse && requestIdOfTab(activeTab) === undefined;
  const covers = requestTabs((other) => other !== id && isWaiting(other)).some(({ isActive }) => isActive);
  return {
    // Naming another column would make its group the active one.
    viewColumn: beside ? vscode.ViewColumn.Beside : (open?.group.viewColumn ?? active),
    preserveFocus: !wanted,
    background: inUse && (reviewing || covers),
    preview: false,
    // A text editor, whatever `workbench.editorAssociations` says.
    override: true,
  };
}
