import type { Effect } from "../policy/effects";
import type { Documents } from "./documents";
import { RunStore } from "./undo/run-store";
import { type Plan, transact } from "./undo/transaction";

export { recover } from "./undo/transaction";

let lastTurn: Promise<unknown> = Promise.resolve();

/** One run's undo journal. */
export class Journal {
  private readonly store: RunStore;

  constructor(
    private readonly options: { folder: string; run: string; roots: readonly string[]; documents: Documents },
  ) {
    this.store = new RunStore(options.folder, options.run);
  }

  write(plan: () => Promise<Plan>): Promise<void> {
    const turn = lastTurn.then(async () => transact(await plan(), this.store, this.options.documents));
    lastTurn = turn.catch(() => undefined);
    return turn;
  }

  around<T>(_call: string, _effects: readonly Effect[], action: () => Promise<T>): Promise<T> {
    return action();
  }

  async undoable(): Promise<string[]> {
    await lastTurn;
    return [...new Set(this.store.entries().flatMap(({ changes }) => changes.map(({ call }) => call)))];
  }
}
