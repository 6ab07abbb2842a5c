import * as vscode from "vscode";
import type { Journal, Scope, UndoResult } from "../../workspace/journal";
import { plural } from "../../base/text";
import { refSentence } from "../../present/undo";
import { offer, showInfo, showWarning } from "../messages";
import { plain } from "../plain";

const MAX_LISTED = 8;
const [KEEP, OVERWRITE] = ["Skip These Files", "Overwrite Later Edits"];

export function nameOf(path: string): string {
  return vscode.workspace.asRelativePath(path);
}

export function someOf(lines: readonly string[]): string[] {
  const rest = lines.length - MAX_LISTED;
  return rest > 0 ? [...lines.slice(0, MAX_LISTED), `and ${rest} more`] : [...lines];
}

/**
 * Undoes, and says what came of it. It first asks where the person may not mean all of it: about a run that is not the
 * open one, files that someone else may have changed, and each conflict. Resolves with false where they cancel.
 */
export async function undo(journal: Journal, scope: Scope, what: string, isOutOfSight = false): Promise<boolean> {
  const skip = await confirmed(journal, scope, what, isOutOfSight);
  const result = skip && (await resolved(journal, scope, skip));
  if (result) report(journal, result, what);
  return result !== undefined;
}

function report(journal: Journal, { call, restored, refs, missed, notes }: UndoResult, what: string): void {
  if (missed.length + notes.length > 0) showWarning(someOf([...missed, ...notes]).join(" "));
  if (restored.length === 0 && refs.every(({ kind }) => kind === "leave")) return showInfo("The undo changed no file.");
  const done = missed.length > 0 ? "Partly undid" : "Undid";
  const sentences = someOf(refs.map((step) => refSentence(step, true)));
  offer(
    [`${done} ${what}: ${plural(restored.length, "file")} restored.`, ...sentences].join(" "),
    "Take Back the Undo",
    () => undo(journal, { call }, "the undo"),
  );
}

/** The files that the person wants left alone, or nothing if they cancel. */
async function confirmed(
  journal: Journal,
  scope: Scope,
  what: string,
  isOutOfSight: boolean,
): Promise<string[] | undefined> {
  const { steps, mustStay } = await journal.refs(scope);
  const staying = new Set(mustStay);
  const files = (await journal.changed(scope)).files.filter(({ path, isRef }) => !isRef && !staying.has(path));
  const moves = steps.filter(({ kind }) => kind !== "leave").map((step) => refSentence(step));
  // There is nothing to ask about, and the undo says why.
  if (files.length + moves.length === 0) return [];
  const isDoubtful = scope.path === undefined && files.some(({ isUnattributed }) => isUnattributed);
  if (!isDoubtful && !isOutOfSight) return [];
  const items = files.map(({ path, status, isUnattributed }) => ({
    path,
    label: plain(nameOf(path)),
    description: isUnattributed ? `${status} while a command ran` : status,
    picked: true,
  }));
  const picked = await vscode.window.showQuickPick(items, {
    title: plain([`Undo ${what}?`, ...someOf(moves)].join(" ")),
    placeHolder: isDoubtful
      ? "Untick any file that you changed yourself, outside this editor"
      : "Untick any file that should stay as it is",
    canPickMany: true,
    ignoreFocusOut: true,
  });
  const undone = new Set(picked);
  return picked && items.filter((item) => !undone.has(item)).map(({ path }) => path);
}

async function resolved(journal: Journal, scope: Scope, skip: string[]): Promise<UndoResult | undefined> {
  const resolution = { overwrite: [] as string[], skip };
  for (;;) {
    const result = await journal.undo(scope, resolution);
    const { conflicts } = result;
    if (conflicts.length === 0) return result;
    const message = `Undoing would overwrite later edits in ${plural(conflicts.length, "file")}.`;
    const detail = plain(someOf(conflicts.map(nameOf)).join("\n"));
    const choice = await vscode.window.showWarningMessage(message, { modal: true, detail }, KEEP, OVERWRITE);
    if (choice === undefined) return undefined;
    resolution[choice === OVERWRITE ? "overwrite" : "skip"].push(...conflicts);
  }
}
