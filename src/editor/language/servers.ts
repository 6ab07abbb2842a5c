import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";

const START_MS = 8000;
const POLL_MS = 200;

export interface Place {
  readonly uri: vscode.Uri;
  /** Counted from 0. */
  readonly line: number;
  /** For a symbol: its kind and name. */
  readonly label?: string;
}

/** The languages whose server has had its time to start. */
const awaited = new Set<string>();

/** Opening a file starts its server, and until that is ready the editor answers with nothing. True if it may be new. */
export async function awaitServer({ uri, languageId }: vscode.TextDocument, signal: AbortSignal): Promise<boolean> {
  const isNew = !awaited.has(languageId);
  const deadline = performance.now() + START_MS;
  while (isNew && performance.now() < deadline && (await fileSymbols(uri)).length === 0)
    await sleep(POLL_MS, undefined, { signal });
  awaited.add(languageId);
  // While TypeScript loads a project, it answers the other queries from the open files alone. This one waits.
  await ask("TypeDefinition", uri, new vscode.Position(0, 0));
  return isNew;
}

export async function definitions(uri: vscode.Uri, position: vscode.Position): Promise<Place[]> {
  const found = await ask<vscode.Location | vscode.LocationLink>("Definition", uri, position);
  return found.map((each) =>
    "uri" in each
      ? placeOf(each)
      : placeOf({ uri: each.targetUri, range: each.targetSelectionRange ?? each.targetRange }),
  );
}

export async function references(uri: vscode.Uri, position: vscode.Position): Promise<Place[]> {
  return (await ask<vscode.Location>("Reference", uri, position)).map(placeOf);
}

export async function fileSymbols(uri: vscode.Uri): Promise<Place[]> {
  const within = (symbols: readonly vscode.DocumentSymbol[], depth: number): Place[] =>
    symbols.flatMap((symbol) => [
      { uri, line: symbol.selectionRange.start.line, label: "  ".repeat(depth) + labelOf(symbol) },
      ...within(symbol.children, depth + 1),
    ]);
  return within(await ask<vscode.DocumentSymbol>("DocumentSymbol", uri), 0).sort((a, b) => a.line - b.line);
}

export async function workspaceSymbols(name: string): Promise<Place[]> {
  const found = await ask<vscode.SymbolInformation>("WorkspaceSymbol", name);
  return found.map((symbol) => ({ ...placeOf(symbol.location), label: labelOf(symbol) }));
}

async function ask<Result>(provider: string, ...args: unknown[]): Promise<Result[]> {
  return (
    (await vscode.commands.executeCommand<Result[] | undefined>(`vscode.execute${provider}Provider`, ...args)) ?? []
  );
}

function placeOf({ uri, range }: vscode.Location): Place {
  return { uri, line: range.start.line };
}

function labelOf({ kind, name }: { readonly kind: vscode.SymbolKind; readonly name: string }): string {
  return `${vscode.SymbolKind[kind]?.toLowerCase() ?? "symbol"} ${name}`;
}
