import path from "node:path";
import * as vscode from "vscode";
import type { FileChange } from "../../workspace/change-set";
import { filesOfSet, STATES, verbOf } from "../../gate/gravity";
import { oneLine, plural, visible } from "../../base/text";
import { lineCounts, withCounts } from "../../present/line-counts";
import { setContext } from "../commands";
import type { Fact } from "../drafts/fact";
import { plain } from "../plain";
import { listedFiles, shownName } from "./request-files";
import { UnusedEdit } from "./unused-edits";
import type { Waiting } from "./waiting";

const MAX_TOOLTIP = 3000;
const TONES = { good: "testing.iconPassed", warning: "list.warningForeground", bad: "testing.iconFailed" };

/** One file of a request that changes several. */
interface FileItem {
  readonly waiting: Waiting;
  readonly change: FileChange;
}

type Item = Waiting | FileItem | Fact | UnusedEdit;

/** Where waiting requests and unused edits stay in sight: the Pending view, its badge and a count in the status bar. */
export class PendingView implements vscode.TreeDataProvider<Item>, vscode.Disposable {
  private waiting: readonly Waiting[] = [];
  private unused: readonly UnusedEdit[] = [];
  private readonly collapsed = new WeakSet<Item>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly tree = vscode.window.createTreeView("assent.pending", {
    treeDataProvider: this,
    manageCheckboxStateManually: true,
  });
  private readonly count = vscode.window.createStatusBarItem("assent.waiting", vscode.StatusBarAlignment.Left, 0);

  constructor() {
    this.count.name = "Assent Requests";
    this.count.command = "assent.showPending";
    this.count.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
    this.tree.onDidCollapseElement(({ element }) => this.collapsed.add(element));
    this.tree.onDidExpandElement(({ element }) => this.collapsed.delete(element));
    this.tree.onDidChangeCheckboxState(({ items }) => {
      for (const [item, state] of items) {
        if ("change" in item)
          item.waiting.setRejected(new Map([[item.change.path, state === vscode.TreeItemCheckboxState.Unchecked]]));
      }
    });
  }

  /** Whether the request's row names every file, itself or in the rows under it. */
  lists(waiting: Waiting): boolean {
    return !this.collapsed.has(waiting);
  }

  update(waiting: readonly Waiting[], unused: readonly UnusedEdit[]): void {
    this.waiting = waiting;
    this.unused = unused;
    const tooltip = `Assent: ${plural(waiting.length, "request")} waiting for your answer`;
    this.tree.badge = { value: waiting.length, tooltip };
    this.showCount();
    this.count.tooltip = tooltip;
    if (waiting.length > 0) this.count.show();
    else this.count.hide();
    const requests = waiting.map(({ request }) => request);
    const urisOf = (fits: (request: Waiting["request"]) => unknown, among = waiting): string[] =>
      among.flatMap(({ request, editors }) => (fits(request) ? editors.uris.map(String) : []));
    const isSet = (request: Waiting["request"]): boolean => filesOfSet(request).length > 0;
    // A draft's tabs have buttons of their own.
    const isSingle = (request: Waiting["request"]): boolean => !isSet(request) && !request.draft;
    const grantable = waiting.filter(({ offersAlways }) => offersAlways);
    const contexts = {
      waiting: waiting.length > 0,
      unusedEdits: unused.length > 0,
      // A tab that shows one file of several answers for none.
      partsOfSets: urisOf((request) => isSet(request) && !request.draft),
      answerable: urisOf(isSingle),
      grantable: urisOf(isSingle, grantable),
      previewable: requests.some(({ detour }) => detour?.kind === "preview"),
      plans: urisOf(({ kind }) => kind === "plan"),
      planWaiting: requests.some(({ kind }) => kind === "plan"),
      draftWaiting: requests.some(({ draft }) => draft),
      setWaiting: requests.some(isSet),
    };
    for (const [name, value] of Object.entries(contexts)) setContext(name, value);
    this.changed.fire();
  }

  showCount(): void {
    const countdown = this.waiting.find(({ deadline }) => deadline)?.countdown;
    this.count.text = `$(bell-dot) ${this.waiting.length} waiting${countdown ? ` · ${countdown}` : ""}`;
  }

  getChildren(parent?: Item): Item[] {
    if (!parent) return [...this.waiting, ...this.unused];
    if (!("request" in parent)) return [];
    return [...parent.facts, ...listedFiles(parent.revision.request).map((change) => ({ waiting: parent, change }))];
  }

  getTreeItem(item: Item): vscode.TreeItem {
    if (item instanceof UnusedEdit) return unusedItem(item);
    if ("change" in item) return fileItem(item);
    if ("icon" in item) return factItem(item);
    const { request } = item;
    const icon = { call: request.changes ? "diff" : "terminal", plan: "checklist", question: "question" }[request.kind];
    return {
      ...item.labels(this.waiting),
      id: request.id,
      tooltip: visible(item.details.slice(0, MAX_TOOLTIP)),
      iconPath: new vscode.ThemeIcon(icon),
      collapsibleState:
        request.draft || filesOfSet(request).length > 0 ? vscode.TreeItemCollapsibleState.Expanded : undefined,
      contextValue: item.buttonsIn(),
      command: { title: "Show", command: "assent.showPending", arguments: [request.id] },
    };
  }

  dispose(): void {
    vscode.Disposable.from(this.tree, this.count, this.changed).dispose();
  }
}

function unusedItem(edit: UnusedEdit): vscode.TreeItem {
  const when = new Date(edit.time).toLocaleString();
  return {
    label: plain(oneLine(`Your version of ${path.basename(edit.name)}`, 120)),
    description: `not used, ${when}`,
    tooltip: `Your edits to ${shownName(edit.name)} were not used (${when}).`,
    iconPath: new vscode.ThemeIcon("edit"),
    contextValue: "unusedEdit",
    command: { title: "Open", command: "assent.openUnusedEdit", arguments: [edit] },
  };
}

function factItem({ icon, tone, label, text }: Fact): vscode.TreeItem {
  return {
    label: plain(label ?? text),
    description: label && plain(text),
    tooltip: label ? `${label}: ${text}` : text,
    iconPath: new vscode.ThemeIcon(icon, tone && new vscode.ThemeColor(TONES[tone])),
  };
}

function fileItem({ waiting, change }: FileItem): vscode.TreeItem {
  const { Checked, Unchecked } = vscode.TreeItemCheckboxState;
  const folder = path.dirname(vscode.workspace.asRelativePath(change.path)).replace(/^\.$/, "");
  return {
    id: `${waiting.request.id} ${change.path}`,
    label: plain(oneLine(path.basename(change.path), 120)),
    description: plain(
      oneLine(
        [
          change.isOptional ? "git-ignored" : withCounts(STATES[verbOf(change)], lineCounts([change])),
          folder,
          change.note,
        ]
          .filter(Boolean)
          .join(", "),
        200,
      ),
    ),
    checkboxState: waiting.rejectedFiles.has(change.path) ? Unchecked : Checked,
    command: {
      title: "Show",
      command: "assent.showProposedFile",
      arguments: [{ request: waiting.request.id, file: change.path }],
    },
  };
}
