import type { Documents } from "./documents";
import { stateWith } from "./encoding";
import type { FileState } from "./file-state";
import { cellsOf, EMPTY_NOTEBOOK, isNotebookPath, withCells } from "./notebook";
import { describeState, exists, type Snapshot } from "./snapshot";

/** What a file holds, or would hold. */
export interface Content {
  /** The file that it comes from, and whose encoding it has. */
  readonly source: Snapshot;
  /** `source` is moved, not copied. */
  readonly moved?: boolean;
  /** The file's own text. */
  readonly raw: string | undefined;
  /** What people and models read and edit: `raw`, or a notebook's cells. */
  readonly text: string | undefined;
  /** The notebook whose cells `text` numbers. */
  readonly notebook?: string;
  /** Set once the text is edited. */
  readonly edited?: FileState;
}

/** A file as it is now, and what each call in turn makes of it; no content means no file. */
export interface StagedFile {
  readonly base: Snapshot;
  readonly steps: readonly { readonly call: string; readonly content: Content | undefined }[];
}

export function finalContent({ steps }: StagedFile): Content | undefined {
  return steps.at(-1)?.content;
}

export function contentOf(source: Snapshot): Content | undefined {
  if (!exists(source)) return undefined;
  const cells = cellsOf(source.path, source.text);
  const notebook = cells === undefined ? undefined : source.text;
  return { source, raw: source.text, text: cells ?? source.text, notebook };
}

export function shown(content: Content | undefined): string | undefined {
  return content && (content.text ?? describeState(content.source.state));
}

export function blankContent(base: Snapshot, text: string): Content {
  const notebook = isNotebookPath(base.path) && text.startsWith("<<< ") ? EMPTY_NOTEBOOK : undefined;
  return { source: { ...base, state: { kind: "absent" }, savedText: undefined }, raw: "", text: "", notebook };
}

/** Throws where the text could not be written. */
export async function withText(content: Content, text: string, documents: Documents): Promise<Content> {
  const raw = content.notebook === undefined ? text : withCells(content.notebook, text);
  return { ...content, text, raw, edited: await stateWith(content.source, raw, documents) };
}
