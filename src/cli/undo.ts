import path from "node:path";
import { isOwned, runFile, type RunSummary } from "../agent/saved-runs";
import type { Project } from "../engine/project";
import { orUndefined } from "../base/errors";
import { isAtOrBelow, statsOf } from "../base/files";
import { followFolderLinks } from "../workspace/file-state";
import type { ChangedFile, Journal, Scope } from "../workspace/journal";
import { oneLine, plural } from "../base/text";
import { refSentence } from "../present/undo";
import { EXIT, failure } from "./exit";
import { confirmed, open, type OpenProject } from "./open";
import { print, tell } from "./print";

interface UndoFlags {
  readonly yes?: boolean;
  readonly run?: string;
  readonly redo?: boolean;
  readonly keep?: readonly string[];
  readonly overwrite?: boolean;
  readonly skipConflicts?: boolean;
}

export interface UndoWords {
  /** What made the changes. */
  readonly subject: string;
  /** What to do about a file that the user changed, and how to take the undo back. */
  readonly toKeep: string;
  readonly toRedo: string;
}

const COMMAND_WORDS = { toKeep: "add --keep FILE to leave it alone", toRedo: "run: assent undo --redo" };

export async function undo(flags: UndoFlags): Promise<void> {
  if (flags.overwrite && flags.skipConflicts) throw failure("Give --overwrite or --skip-conflicts, not both.");
  // A broken configuration may be the very thing to undo.
  const opened = open({}, { mayBeBroken: true });
  const { project } = opened;
  await project.recover();
  const run = await chooseRun(project, flags);
  if (!run) return print(flags.redo ? "There is no undo to take back." : "This workspace has no run to undo.");
  if (isOwned(project.storeFolder, run.id)) throw failure("That run is still going. Stop it first.", EXIT.failed);
  const journal = await project.journalOf(run.id);
  const title = `“${oneLine(run.title, 80)}”`;
  const scope: Scope = flags.redo ? { call: journal.lastUndo()?.call } : {};
  if (flags.redo && scope.call === undefined) return print(`The run ${title} has no undo to take back.`);
  if (!flags.redo && (await journal.undoable()).length === 0) {
    const { missed, notes } = await journal.changed();
    for (const text of [...missed, ...notes]) tell(["yellow", text]);
    if (missed.length > 0) throw failure(`The run ${title} cannot be wholly undone.`, EXIT.failed);
    return print(`The run ${title} has nothing to undo.${await hint(project)}`);
  }
  const words = { subject: `${flags.redo ? "The undo of" : "The run"} ${title}`, ...COMMAND_WORDS };
  if ((await takeBack(opened, journal, scope, words, flags)) === "partly")
    throw failure(`The ${flags.redo ? "undo" : "run"} is not wholly undone.`, EXIT.failed);
}

/** Shows what an undo would do, asks, and does it. */
export async function takeBack(
  { terminal, root }: OpenProject,
  journal: Journal,
  scope: Scope,
  words: UndoWords,
  flags: UndoFlags,
): Promise<"wholly" | "partly" | "declined"> {
  const nameOf = (file: string): string => oneLine(path.relative(root, file), 500);
  const overlapping = (files: readonly string[]): Error =>
    failure(
      `Nothing was undone: later edits overlap in ${files.map(nameOf).join(", ")}. Add --skip-conflicts or --overwrite.`,
      EXIT.failed,
    );
  const { files: changed, missed, notes } = await journal.changed(scope);
  const files = changed.filter(({ isRef }) => !isRef);
  for (const text of [...missed, ...notes]) tell(["yellow", text]);
  const kept = keptAmong(changed, flags.keep ?? []);
  const refs = await journal.refs(scope, kept);
  const skip = [...kept, ...refs.mustStay];
  for (const text of refs.missed) tell(["yellow", text]);
  const staying = new Set(skip);
  const isStuck = refs.steps.every(({ kind }) => kind === "leave") && files.every((file) => staying.has(file.path));
  if (refs.missed.length > 0 && isStuck) throw failure("Nothing was undone.", EXIT.failed);
  print(`${words.subject} changed ${plural(files.length, "file")}:`);
  list(files, staying, nameOf, words.toKeep);
  for (const step of refs.steps) print(refSentence(step));
  const conflicts = await journal.conflicts(scope, { skip });
  if (conflicts.length > 0) {
    if (!flags.overwrite && !flags.skipConflicts) throw overlapping(conflicts);
    const fate = flags.overwrite ? "Those edits will be overwritten." : "Those files will stay as they are.";
    print(["yellow", `Later edits overlap in ${conflicts.map(nameOf).join(", ")}. ${fate}`]);
  }
  if (!(await confirmed(terminal, flags.redo ? "Take the undo back?" : "Undo it?", flags.yes))) return "declined";
  const result = await journal.undo(
    scope,
    flags.overwrite ? { skip, overwrite: conflicts } : { skip: [...skip, ...conflicts] },
  );
  if (result.conflicts.length > 0) throw overlapping(result.conflicts);
  const told = [...missed, ...refs.missed];
  for (const text of result.missed.filter((each) => !told.includes(each))) tell(["yellow", text]);
  const moved = result.refs.filter(({ kind }) => kind !== "leave").map((step) => refSentence(step, true));
  const way = flags.redo || result.restored.length + moved.length === 0 ? [] : [`To take that back, ${words.toRedo}`];
  print([`Restored ${plural(result.restored.length, "file")}.`, ...moved, ...way].join(" "));
  return result.missed.length + refs.missed.length > 0 ? "partly" : "wholly";
}

async function chooseRun(project: Project, { run: id, redo }: UndoFlags): Promise<RunSummary | undefined> {
  if (id === undefined) return redo ? project.lastUndoneRun() : lastRun(project);
  const run = project.earlierRuns().find((each) => each.id === id);
  if (!run) throw failure(`This workspace has no run ${id}.`);
  return run;
}

/** The run that began or changed files last. That is not the newest where an older one's draft was applied since. */
async function lastRun(project: Project): Promise<RunSummary | undefined> {
  const [newest, ...older] = project.earlierRuns();
  if (!newest) return undefined;
  let [last, lastAt] = [newest, Math.max(newest.at, (await project.journalOf(newest.id)).lastChangedAt())];
  for (const run of older) {
    if ((statsOf(runFile(project.storeFolder, run.id, "jsonl"))?.mtimeMs ?? 0) < newest.at) continue;
    const journal = await project.journalOf(run.id);
    const at = orUndefined(() => journal.lastChangedAt()) ?? 0;
    if (at > lastAt) [last, lastAt] = [run, at];
  }
  return last;
}

function keptAmong(files: readonly ChangedFile[], names: readonly string[]): string[] {
  return names.flatMap((name) => {
    const place = followFolderLinks(path.resolve(name));
    const kept = files.filter((file) => isAtOrBelow(file.path, place));
    if (kept.length === 0) throw failure(`--keep ${name}: the run changed nothing there.`);
    return kept.map((file) => file.path);
  });
}

function list(
  files: readonly ChangedFile[],
  kept: ReadonlySet<string>,
  nameOf: (file: string) => string,
  toKeep: string,
): void {
  const show = ({ path: file, status }: ChangedFile): void =>
    print(`  ${status.padEnd(8)}${nameOf(file)}${kept.has(file) ? " (stays)" : ""}`);
  files.filter(({ isUnattributed }) => !isUnattributed).forEach(show);
  const unattributed = files.filter(({ isUnattributed }) => isUnattributed);
  if (unattributed.length === 0) return;
  print(["yellow", `These changed while a command ran. If you changed one yourself, ${toKeep}:`]);
  unattributed.forEach(show);
}

/** An earlier run is never undone unless it is named. */
async function hint(project: Project): Promise<string> {
  for (const { id, title } of project.earlierRuns()) {
    if ((await (await project.journalOf(id)).undoable()).length > 0)
      return `\nFor “${oneLine(title, 80)}”, run: assent undo --run ${id}`;
  }
  return "";
}
