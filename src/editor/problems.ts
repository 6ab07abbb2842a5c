import * as vscode from "vscode";
import type { Problems } from "../agent/agent";
import { nextEvent } from "./events";

/** How long a language server gets to look at an edited file. What comes later is told at the next step. */
const WAIT_MS = 1000;

interface Problem {
  readonly path: string;
  readonly text: string;
}

/** For each file, the turn that last edited it, and how many turns had begun by then. */
const lastEdits = new Map<string, { by: number; during: number }>();
let turns = 0;

/** Watches for errors that were not there when it was called, but for those in files that another run has edited since. */
export function watchProblems(): Problems {
  const turn = ++turns;
  const isOthers = (file: string): boolean => {
    const edit = lastEdits.get(file);
    return edit !== undefined && edit.by !== turn && edit.during >= turn;
  };
  let known = errors();
  return {
    async news(edited, signal) {
      for (const file of edited) lastEdits.set(file, { by: turn, during: turns });
      // Language servers look at what is open.
      const open = new Set(
        vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === "file").map(({ fileName }) => fileName),
      );
      if (edited.some((file) => open.has(file)))
        await nextEvent(vscode.languages.onDidChangeDiagnostics, isOfFile, WAIT_MS, signal);
      const before = known;
      known = errors();
      return [...known].flatMap(([key, problem]) => (before.has(key) || isOthers(problem.path) ? [] : problem));
    },
  };
}

/** By file, message and count, so that an error that only moved is not new. */
function errors(): Map<string, Problem> {
  const found = new Map<string, Problem>();
  for (const [{ scheme, fsPath }, diagnostics] of vscode.languages.getDiagnostics()) {
    const counts = new Map<string, number>();
    for (const { severity, message, range } of diagnostics) {
      if (scheme !== "file" || severity !== vscode.DiagnosticSeverity.Error) continue;
      counts.set(message, (counts.get(message) ?? 0) + 1);
      found.set(`${fsPath}\n${counts.get(message)}\n${message}`, {
        path: fsPath,
        text: `${range.start.line + 1}: ${message}`,
      });
    }
  }
  return found;
}

function isOfFile({ uris }: vscode.DiagnosticChangeEvent): boolean {
  return uris.some(({ scheme }) => scheme === "file");
}
