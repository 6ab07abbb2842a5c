import type { Documents } from "./documents";
import { type Disk, type FileState, type LargeFile, type Reach, realDisk } from "./file-state";
import { sameLines } from "./line-endings";
import { checkUnchanged, type Original, staleError } from "./staleness";

/** A file at one moment, on disk and in the editor. */
export interface Snapshot extends Original {
  readonly reach: Reach;
  readonly disk: Disk;
  readonly state: FileState;
  /** `undefined` for a binary file, a link or no file. */
  readonly savedText: string | undefined;
  /** The name under which an editor holds unsaved changes to it. */
  readonly editor: string | undefined;
  /** What the user sees: the unsaved text, else the saved one. */
  readonly text: string | undefined;
}

export async function takeSnapshot(
  path: string,
  reach: Reach,
  documents: Documents,
  disk = realDisk,
): Promise<Snapshot> {
  const real = disk.realPath(path, reach);
  const state = disk.read(real);
  const savedText =
    state.kind === "file" ? await documents.decode(state.bytes, path).catch(() => undefined) : undefined;
  const editor =
    state.kind === "link" || !disk.isReal(real)
      ? undefined
      : [path, real].find((name) => documents.unsaved(name) !== undefined);
  const text = editor === undefined ? savedText : documents.unsaved(editor);
  return { path, reach, disk, real, state, savedText, editor, text };
}

export function exists(file: Snapshot): boolean {
  return file.state.kind !== "absent" || file.text !== undefined;
}

/** The same file now. Throws if its content changed; saving the text that was unsaved is no change. */
export async function retake(then: Snapshot, documents: Documents): Promise<Snapshot> {
  const now = await takeSnapshot(then.path, then.reach, documents, then.disk);
  const onlySaved = then.editor !== undefined && now.editor === undefined;
  checkUnchanged(onlySaved ? { ...then, state: now.state } : then, now);
  if (!sameLines(then.text, now.text)) throw staleError(then.path);
  return now;
}

/** A line that stands in for what has no text. */
export function describeState(state: FileState | LargeFile): string | undefined {
  if (state.kind === "absent") return undefined;
  if (state.kind === "large") return `Large file, ${state.size} bytes`;
  return state.kind === "link" ? `Symbolic link to ${state.target}` : `Binary file, ${state.bytes.length} bytes`;
}

export function textOf({ path, state, text }: Pick<Snapshot, "path" | "state" | "text">): string {
  if (text === undefined) throw new Error(`${path} is not text. ${describeState(state)}.`);
  return text;
}
