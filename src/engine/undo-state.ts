import { undoableCalls } from "../workspace/undo/history";
import { RunStore } from "../workspace/undo/run-store";

/** The calls of a run that changed something, all of which an undo has taken back. */
export function undoneCalls(storeFolder: string, run: string): string[] {
  const entries = new RunStore(storeFolder, run).entries();
  const left = new Set(undoableCalls(entries));
  const own = entries.flatMap(({ changes }) => changes).filter(({ reverts }) => !reverts);
  return [...new Set(own.map(({ call }) => call))].filter((call) => !left.has(call));
}
