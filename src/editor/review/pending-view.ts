import * as vscode from "vscode";
import { actionsOf, detailsOf, subjectOf } from "../../gate/wording";
import { oneLine, plural, visible } from "../../policy/text";
import { setContext } from "../commands";
import { plain } from "../plain";
import type { Waiting } from "./waiting";

const MAX_TOOLTIP = 3000;

/** Where waiting requests stay in sight: the Pending view, its badge and a count in the status bar. */
export class PendingView implements vscode.TreeDataProvider<Waiting>, vscode.Disposable {
  private waiting: Waiting[] = [];
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly tree = vscode.window.createTreeView("assent.pending", { treeDataProvider: this });
  private readonly count = vscode.window.createStatusBarItem("assent.waiting", vscode.StatusBarAlignment.Left, 0);

  constructor() {
    this.count.name = "Assent Requests";
    this.count.command = "assent.showPending";
    this.count.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
  }

  update(waiting: Waiting[]): void {
    this.waiting = waiting;
    const tooltip = `Assent: ${plural(waiting.length, "request")} waiting for your answer`;
    this.tree.badge = { value: waiting.length, tooltip };
    this.count.text = `$(bell-dot) ${waiting.length} waiting`;
    this.count.tooltip = tooltip;
    if (waiting.length > 0) this.count.show();
    else this.count.hide();
    setContext("waiting", waiting.length > 0);
    const grantable = waiting.filter(({ request }) => request.always);
    setContext("grantable", grantable.flatMap(({ editors }) => editors.uris).map(String));
    this.changed.fire();
  }

  getChildren(parent?: Waiting): Waiting[] {
    return parent ? [] : this.waiting;
  }

  getTreeItem({ request }: Waiting): vscode.TreeItem {
    return {
      ...labelsOf(request),
      id: request.id,
      tooltip: visible(detailsOf(request).slice(0, MAX_TOOLTIP)),
      iconPath: new vscode.ThemeIcon(request.changes ? "diff" : "terminal"),
      contextValue: request.always ? "grantable" : "request",
      command: { title: "Show", command: "assent.showPending", arguments: [request.id] },
    };
  }

  dispose(): void {
    vscode.Disposable.from(this.tree, this.count, this.changed).dispose();
  }
}

export function labelsOf({ call, verdict }: Waiting["request"]): { label: string; description: string } {
  return {
    label: plain(oneLine(subjectOf(call.args), 120)),
    description: plain(oneLine(actionsOf(verdict.reasons).join(", "), 200)),
  };
}
