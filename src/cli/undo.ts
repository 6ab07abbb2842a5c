import path from "node:path";
import { isOwned } from "../agent/saved-runs";
import type { Assent } from "../app/assent";
import { changesIn, gapsIn } from "../changes/undo/history";
import { planUndo } from "../changes/undo/plan-undo";
import { RunStore } from "../changes/undo/run-store";
import { oneLine, plural } from "../policy/text";
import { EXIT, failure } from "./exit";
import { confirmed, open } from "./open";
import { print, tell } from "./print";

interface UndoFlags {
  readonly yes?: boolean;
  readonly run?: string;
  readonly overwrite?: boolean;
  readonly skipConflicts?: boolean;
}

export async function undo(flags: UndoFlags): Promise<void> {
  if (flags.overwrite && flags.skipConflicts) throw failure("Give --overwrite or --skip-conflicts, not both.");
  // A broken configuration may be the very thing to undo.
  const { assent, terminal, root } = open({}, { mayBeBroken: true });
  const nameOf = (file: string): string => oneLine(path.relative(root, file), 500);
  const overlapping = (files: readonly string[]): Error =>
    failure(
      `Nothing was undone: later edits overlap in ${files.map(nameOf).join(", ")}. Add --skip-conflicts or --overwrite.`,
      EXIT.failed,
    );
  await assent.recover();
  const run = assent.earlierRuns().find(({ id }) => id === (flags.run ?? id));
  if (!run && flags.run !== undefined) throw failure(`This workspace has no run ${flags.run}.`);
  if (!run) return print("This workspace has no run to undo.");
  if (isOwned(assent.storeFolder, run.id)) throw failure("That run is still going. Stop it first.", EXIT.failed);
  const journal = await assent.journalOf(run.id);
  const { files, missed } = await journal.changed();
  for (const gap of missed) tell(["yellow", gap]);
  const title = `The run “${oneLine(run.title, 80)}”`;
  if ((await journal.undoable()).length === 0) return print(`${title} has nothing to undo.${await hint(assent)}`);
  print(`${title} changed ${plural(files.length, "file")}:`);
  for (const file of files) print(`  ${file.status.padEnd(8)}${nameOf(file.path)}`);
  const store = new RunStore(assent.storeFolder, run.id);
  const { conflicts } = await planUndo("", changesIn(store.entries(), {}), {}, store, assent.host.documents);
  if (conflicts.length > 0) {
    if (!flags.overwrite && !flags.skipConflicts) throw overlapping(conflicts);
    const fate = flags.overwrite ? "Those edits will be lost." : "Those files will stay as they are.";
    print(["yellow", `Later edits overlap in ${conflicts.map(nameOf).join(", ")}. ${fate}`]);
  }
  if (!(await confirmed(terminal, "Undo it?", flags.yes))) return;
  const result = await journal.undo({}, { [flags.overwrite ? "overwrite" : "skip"]: conflicts });
  if (result.conflicts.length > 0) throw overlapping(result.conflicts);
  for (const gap of result.missed.filter((each) => !missed.includes(each))) tell(["yellow", gap]);
  print(`Restored ${plural(result.restored.length, "file")}.`);
  // A gap says what may have gone unrecorded. The rest are recorded changes that stay.
  const gaps = gapsIn(store.entries(), {});
  if (result.missed.some((each) => !gaps.includes(each))) throw failure("The run is not wholly undone.", EXIT.failed);
}

/** An earlier run is never undone unless it is named. */
async function hint(assent: Assent): Promise<string> {
  for (const { id, title } of assent.earlierRuns()) {
    if ((await (await assent.journalOf(id)).undoable()).length > 0)
      return `\nFor “${oneLine(title, 80)}”, run: assent undo --run ${id}`;
  }
  return "";
}
