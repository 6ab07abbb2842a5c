import path from "node:path";
import { isOwned } from "../agent/saved-runs";
import type { Assent } from "../app/assent";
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
  if (!(await confirmed(terminal, "Undo it?", flags.yes))) return;
  let result = await journal.undo();
  if (result.conflicts.length > 0 && (flags.overwrite || flags.skipConflicts))
    result = await journal.undo({}, { [flags.overwrite ? "overwrite" : "skip"]: result.conflicts });
  if (result.conflicts.length > 0) {
    const names = result.conflicts.map(nameOf).join(", ");
    throw failure(
      `Nothing was undone: later edits overlap in ${names}. Add --skip-conflicts or --overwrite.`,
      EXIT.failed,
    );
  }
  for (const gap of result.missed.filter((each) => !missed.includes(each))) tell(["yellow", gap]);
  print(`Restored ${plural(result.restored.length, "file")}.`);
}

/** An earlier run is never undone unless it is named. */
async function hint(assent: Assent): Promise<string> {
  for (const { id, title } of assent.earlierRuns()) {
    if ((await (await assent.journalOf(id)).undoable()).length > 0)
      return `\nFor “${oneLine(title, 80)}”, run: assent undo --run ${id}`;
  }
  return "";
}
