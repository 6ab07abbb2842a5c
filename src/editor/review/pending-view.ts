import path from "node:path";
import * as vscode from "vscode";
import { grouped } from "../../gate/phrases";
import type { FileChange } from "../../changes/change-set";
import { actionsOf, countdownOf, detailsOf, subjectOf } from "../../gate/wording";
import { oneLine, plural, visible } from "../../policy/text";
import { setContext } from "../commands";
import { plain } from "../plain";
import { Waiting } from "./waiting";

const MAX_TOOLTIP = 3000;

/** One file of a request that changes several. */
interface FileItem {
  readonly waiting: Waiting;
  readonly change: FileChange;
}

type Item = Waiting | FileItem;

/** Where waiting requests stay in sight: the Pending view, its badge and a count in the status bar. */
export class PendingView implements vscode.TreeDataProvider<Item>, vscode.Disposable {
  private waiting: readonly Waiting[] = [];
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
    this.tree.onDidChangeCheckboxState(({ items }) => {
      for (const [item, state] of items) {
        if (!(item instanceof Waiting))
          item.waiting.setRejected(item.change.path, state === vscode.TreeItemCheckboxState.Unchecked);
      }
    });
  }

  update(waiting: readonly Waiting[]): void {
    this.waiting = waiting;
    const tooltip = `Assent: ${plural(waiting.length, "request")} waiting for your answer`;
    this.tree.badge = { value: waiting.length, tooltip };
    this.showCount();
    this.count.tooltip = tooltip;
    if (waiting.length > 0) this.count.show();
    else this.count.hide();
    const urisOf = (fits: (request: Waiting["request"]) => unknown): string[] =>
      waiting
        .filter(({ request }) => fits(request))
        .flatMap(({ editors }) => editors.uris)
        .map(String);
    setContext("waiting", waiting.length > 0);
    setContext(
      "grantable",
      urisOf(({ always }) => always),
    );
    setContext(
      "previewable",
      waiting.some(({ request }) => request.detour?.kind === "preview"),
    );
    setContext(
      "plans",
      urisOf(({ kind }) => kind === "plan"),
    );
    setContext(
      "planWaiting",
      waiting.some(({ request }) => request.kind === "plan"),
    );
    setContext(
      "setWaiting",
      waiting.some((each) => filesOf(each).length > 0),
    );
    this.changed.fire();
  }

  showCount(): void {
    const deadline = this.waiting.find(({ deadline }) => deadline)?.deadline;
    const countdown = deadline ? ` · ${countdownOf(deadline).replace("It is ", "")}` : "";
    this.count.text = `$(bell-dot) ${this.waiting.length} waiting${countdown}`;
  }

  getChildren(parent?: Item): Item[] {
    if (!parent) return [...this.waiting];
    return parent instanceof Waiting ? filesOf(parent).map((change) => ({ waiting: parent, change })) : [];
  }

  getTreeItem(item: Item): vscode.TreeItem {
    if (!(item instanceof Waiting)) return fileItem(item);
    const { request } = item;
    const icon = { call: request.changes ? "diff" : "terminal", plan: "checklist", question: "question" }[request.kind];
    return {
      ...labelsOf(request),
      id: request.id,
      tooltip: visible(detailsOf(request).slice(0, MAX_TOOLTIP)),
      iconPath: new vscode.ThemeIcon(icon),
      collapsibleState: filesOf(item).length > 0 ? vscode.TreeItemCollapsibleState.Expanded : undefined,
      contextValue: request.always ? "grantable" : "request",
      command: { title: "Show", command: "assent.showPending", arguments: [request.id] },
    };
  }

  dispose(): void {
    vscode.Disposable.from(this.tree, this.count, this.changed).dispose();
  }
}

function filesOf({ request }: Waiting): readonly FileChange[] {
  const files = request.changes?.files ?? [];
  return files.length > 1 ? files : [];
}

function fileItem({ waiting, change }: FileItem): vscode.TreeItem {
  const { Checked, Unchecked } = vscode.TreeItemCheckboxState;
  const state =
    change.after === undefined ? "deleted" : change.movedFrom ? "moved" : change.before === undefined ? "new" : "";
  const folder = path.dirname(vscode.workspace.asRelativePath(change.path)).replace(/^\.$/, "");
  return {
    id: `${waiting.request.id} ${change.path}`,
    label: plain(oneLine(path.basename(change.path), 120)),
    description: plain(oneLine([folder, state, change.note].filter(Boolean).join(", "), 200)),
    checkboxState: waiting.rejectedFiles.has(change.path) ? Unchecked : Checked,
    command: {
      title: "Show",
      command: "assent.showProposedFile",
      arguments: [{ request: waiting.request.id, file: change.path }],
    },
  };
}

export function labelsOf({ kind, call, verdict, changes, agent }: Waiting["request"]): {
  label: string;
  description: string;
} {
  const count = changes?.files.length ?? 0;
  const label =
    kind !== "call"
      ? { plan: "Plan", question: "Go on?" }[kind]
      : count > 1
        ? plural(count, "file")
        : subjectOf(call.args);
  const description = `${agent === undefined ? "" : `“${agent}” `}${grouped(actionsOf(verdict.reasons)).join(", ")}`;
  return { label: plain(oneLine(label, 120)), description: plain(oneLine(description, 200)) };
}
