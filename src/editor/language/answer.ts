import * as vscode from "vscode";
import { withTimeout } from "../../base/waiting";
import type { Permit } from "../../gate/action";
import { isFile } from "../../policy/effects";
import { shortPath } from "../../present/actions";
import { firstPage, listedName } from "../../tools/page";
import type { Documents } from "../../workspace/documents";
import { exists, takeSnapshot, textOf } from "../../workspace/snapshot";
import { firstFolder } from "../folders";
import { awaitServer, definitions, fileSymbols, references, workspaceSymbols, type Place } from "./servers";
import type { Query } from "./query";

const TIMEOUT_SECONDS = 60;
const MAX_RESULTS = 300;
const MAX_LINE_LENGTH = 400;

const NOTHING =
  "Nothing was found in the files that you may read unasked. The language may have no server here: try grep.";
const JUST_STARTED = "[The language server may still be loading. If results are missing, ask again.]";
const NOT_THE_DRAFT =
  "[The language servers see the user's own files, not your draft: your changes are missing, and lines may differ.]";

export async function answer(query: Query, permit: Permit, documents: Documents): Promise<string> {
  const { spelled } = permit.verdict.effects.find(isFile)!.path;
  const uri = vscode.Uri.file(spelled);
  const notes = permit.worksInDraft ? [NOT_THE_DRAFT] : [];
  const late = new Error(`The language server did not answer within ${TIMEOUT_SECONDS} seconds.`);
  const lookUp = async (signal: AbortSignal): Promise<Place[]> => {
    const file = await takeSnapshot(uri.fsPath, "target", documents);
    if (!exists(file)) throw new Error(`${file.path} does not exist.`);
    const text = textOf(file);
    const position = ["definition", "references"].includes(query.find) ? positionOf(text, query) : undefined;
    if (await awaitServer(await vscode.workspace.openTextDocument(uri), signal)) notes.push(JUST_STARTED);
    if (position) return (query.find === "definition" ? definitions : references)(uri, position);
    return query.find === "file_symbols" ? fileSymbols(uri) : workspaceSymbols(query.symbol!.trim());
  };
  const found = await withTimeout(TIMEOUT_SECONDS * 1000, late, permit.signal, lookUp).catch((error: unknown) => {
    throw permit.worksInDraft && error instanceof Error ? new Error(`${error.message}\n${NOT_THE_DRAFT}`) : error;
  });
  // Not even their number is told: a search for guessed names would spell out what a secret file holds.
  const files = new Set(found.flatMap((place) => (place.uri.scheme === "file" ? place.uri.fsPath : [])));
  const readable = new Set([...files].filter((file) => file === uri.fsPath || permit.mayReadRealFile(file)));
  const shown = found.filter((place) => place.uri.scheme === "file" && readable.has(place.uri.fsPath));
  const lines = firstPage(await linesFor(shown.slice(0, MAX_RESULTS), query, documents), MAX_RESULTS);
  if (lines.length < shown.length) lines.push(`[${shown.length - lines.length} more not shown.]`);
  return [...(lines.length > 0 ? [...new Set(lines)] : [NOTHING]), ...notes].join("\n");
}

/** Of `a.b` it takes `b`. Without a line, the name's first use in the file. */
function positionOf(text: string, { symbol, line }: Query): vscode.Position {
  const name = symbol!.trim();
  const escaped = name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const word = new RegExp(`(?<![\\p{ID_Continue}$])${escaped}(?![\\p{ID_Continue}$])`, "u");
  const uses = text.split(/\r\n?|\n/).flatMap((each, at) => {
    const column = each.search(word);
    return column < 0 ? [] : new vscode.Position(at, column + name.length - 1);
  });
  if (uses.length === 0) throw new Error(`The file does not have the name ${name}.`);
  const use = line === undefined ? uses[0] : uses.find((each) => each.line === line - 1);
  if (use) return use;
  const lines = uses.map((each) => each.line + 1).sort((a, b) => Math.abs(a - line!) - Math.abs(b - line!));
  throw new Error(`Line ${line} does not have the name ${name}. The nearest that do: ${lines.slice(0, 5).join(", ")}.`);
}

async function linesFor(places: readonly Place[], { find }: Query, documents: Documents): Promise<string[]> {
  const root = firstFolder();
  const texts = new Map<string, string[]>();
  const textAt = async ({ uri: { fsPath }, line }: Place): Promise<string> => {
    if (!texts.has(fsPath)) {
      const file = await takeSnapshot(fsPath, "target", documents).catch(() => undefined);
      texts.set(fsPath, file?.text?.split(/\r\n?|\n/) ?? []);
    }
    return texts.get(fsPath)![line]?.trim() ?? "";
  };
  const lines: string[] = [];
  for (const place of places) {
    const file = find === "file_symbols" ? "" : `${listedName(shortPath(place.uri.fsPath, root))}:`;
    const text = place.label ?? (await textAt(place));
    lines.push(`${file}${place.line + 1}:${Buffer.from(text.slice(0, MAX_LINE_LENGTH)).toString()}`);
  }
  return lines;
}
