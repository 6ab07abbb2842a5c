import * as vscode from "vscode";
import type { Project } from "../../engine/project";
import type { LogEntry } from "../../log";
import { registerCommands } from "../commands";
import { LazyTree } from "./lazy-tree";

/** The History view and its commands. */
export function historyView(project: Project): vscode.Disposable {
  const tree = new LazyTree("assent.history", async () => new (await import("./view")).History(project));
  return vscode.Disposable.from(
    tree,
    registerCommands({
      searchHistory: tree.command((history) => history.search()),
      filterHistory: tree.command((history) => history.chooseFilter()),
      clearHistoryFilter: tree.command((history) => history.setFilter({})),
      exportHistory: tree.command((history) => history.export()),
      showOlderCalls: tree.command((history) => history.showOlder()),
      showLoggedCall: tree.command((history, entry) => history.open(entry as LogEntry)),
    }),
  );
}
