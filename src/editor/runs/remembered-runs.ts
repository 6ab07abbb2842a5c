import type * as vscode from "vscode";
import type { OpenRuns } from "./open-runs";

export interface RememberedRuns {
  readonly open: readonly string[];
  readonly front?: string;
}

const KEY = "openRuns";

/** The runs that the window had open when it was last reloaded or closed. */
export function rememberedRuns(state: vscode.Memento): RememberedRuns {
  return state.get<RememberedRuns>(KEY, { open: [] });
}

export function rememberRuns(state: vscode.Memento, runs: OpenRuns): vscode.Disposable {
  return runs.onDidChange(() => {
    const now: RememberedRuns = { open: runs.all.map(({ id }) => id), front: runs.front?.id };
    if (JSON.stringify(now) !== JSON.stringify(rememberedRuns(state))) void state.update(KEY, now);
  });
}
