import type * as vscode from "vscode";

/** One side of a read-only diff. Its URI holds all of this, so that its text is found again after a reload. */
export interface DiffSide {
  readonly run: string;
  readonly path: string;
  readonly side: "before" | "after";
  /** The editor keeps a document for as long as its URI stays the same. */
  readonly version: number;
}

export function sideUri(file: vscode.Uri, scheme: string, side: DiffSide): vscode.Uri {
  return file.with({ scheme, query: JSON.stringify(side) });
}

export function sideOf(uri: vscode.Uri): DiffSide {
  return JSON.parse(uri.query) as DiffSide;
}
