import * as vscode from "vscode";
import { oneLine, plural, sizeText, visible } from "../../base/text";
import { MODES } from "../../policy/modes";
import { setContext } from "../commands";
import { plain } from "../plain";
import type { ListedRun, RunListing, RunState } from "./listing";

/** Leaves room in a side bar of the usual width for the mode and the state, which the editor would cut first. */
const MAX_TITLE = 20;

const ICONS: Record<RunState, [icon: string, colour?: string]> = {
  working: ["loading~spin"],
  waiting: ["bell-dot", "list.warningForeground"],
  "ready for review": ["git-pull-request", "charts.green"],
  "open elsewhere": ["lock"],
  done: ["check"],
  stopped: ["stop-circle"],
  failed: ["error", "list.errorForeground"],
  "cut off": ["debug-pause"],
};

/** The Runs view. Its elements are the runs' ids, which is what the commands on a row are given. */
export class RunsView implements vscode.TreeDataProvider<string>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<string[] | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly tree = vscode.window.createTreeView("assent.runs", { treeDataProvider: this });
  private shown: string[] = [];
  private readonly listeners: vscode.Disposable;

  constructor(private readonly listing: RunListing) {
    this.listeners = vscode.Disposable.from(
      listing.onDidChange(() => this.update()),
      this.tree.onDidChangeVisibility(() => this.selectFront()),
    );
    this.update();
  }

  getChildren(parent?: string): string[] {
    return parent ? [] : this.listing.rows.map(({ id }) => id);
  }

  getParent(): undefined {
    return undefined;
  }

  getTreeItem(id: string): vscode.TreeItem {
    const run = this.listing.find(id);
    if (!run) return {};
    const [icon, colour] = ICONS[run.state];
    const isBypass = run.mode === "bypass_permissions";
    const tint = isBypass ? "list.errorForeground" : colour;
    const summary = summaryOf(run);
    return {
      id: rowIdOf(run),
      label: plain(oneLine(run.title, MAX_TITLE)),
      description: plain(summary),
      tooltip: visible(`${run.title}\n${summary}`),
      accessibilityInformation: { label: visible(`${run.title}: ${summary}${run.isInFront ? ", in front" : ""}`) },
      iconPath: new vscode.ThemeIcon(icon, tint === undefined ? undefined : new vscode.ThemeColor(tint)),
      contextValue: actionsOf(run),
      command: { title: "Switch", command: "assent.switchRun", arguments: [id] },
    };
  }

  dispose(): void {
    vscode.Disposable.from(this.listeners, this.tree, this.changed).dispose();
  }

  private update(): void {
    const { rows } = this.listing;
    const contexts = {
      hasRuns: rows.some(({ mode }) => mode),
      // The run in front needs no row while it is alone: the conversation shows it.
      hasOtherRuns: rows.some(({ isInFront }) => !isInFront),
      hasDrafts: rows.some(({ draft }) => draft),
      draftWaits: rows.some(({ state }) => state === "ready for review"),
    };
    for (const [name, value] of Object.entries(contexts)) setContext(name, value);
    // While the whole list is redrawn, a click on a row is lost.
    const isSameList = rows.map(rowIdOf).join() === this.shown.join();
    this.shown = rows.map(rowIdOf);
    this.changed.fire(isSameList ? this.getChildren() : undefined);
    this.selectFront();
  }

  private selectFront(): void {
    const front = this.listing.rows.find(({ isInFront }) => isInFront);
    // The run may be closed before the editor gets to it.
    if (front && this.tree.visible && !this.tree.selection.includes(front.id))
      this.tree.reveal(front.id).then(undefined, () => undefined);
  }
}

/** For the `when` clauses of a row's commands. */
function actionsOf({ state, mode, isRunning, jobs, draft }: ListedRun): string {
  const actions = {
    review: state === "ready for review",
    show: draft,
    discard: draft && state !== "open elsewhere",
    stop: (isRunning && state !== "ready for review") || jobs > 0,
    close: mode,
  };
  return Object.entries(actions)
    .flatMap(([name, isOffered]) => (isOffered ? name : []))
    .join(" ");
}

/** No API clears a selection, but a row loses it with its id. */
function rowIdOf({ id, isInFront }: ListedRun): string {
  return `${id} ${isInFront}`;
}

/** Such as "Plan · working · 1 job". */
export function summaryOf({ mode, state, elsewhere, jobs, draft }: ListedRun): string {
  const size = draft?.bytes !== undefined && sizeText(draft.bytes);
  return [mode && MODES[mode].label, elsewhere ?? state, size, jobs > 0 && plural(jobs, "job")]
    .filter(Boolean)
    .join(" · ");
}
