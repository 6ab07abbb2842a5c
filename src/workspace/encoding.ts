import { markOf, withoutMark } from "./byte-order-marks";
import type { Documents } from "./documents";
import { checkSize, type FileState } from "./file-state";
import type { Snapshot } from "./snapshot";

type Saved = Pick<Snapshot, "path" | "state" | "savedText">;

/** `text` in the encoding of `file`. Throws rather than alter a character of either. */
async function encodeLike(file: Saved, text: string, documents: Documents): Promise<Uint8Array> {
  const { path, state, savedText } = file;
  checkSize(path, text.length);
  if (state.kind === "file" && savedText !== undefined) {
    if (Buffer.compare(await encode(file, savedText, documents), state.bytes) !== 0) {
      throw new Error(
        `${path} is not in the encoding that it is read with, so writing it would damage other characters. ` +
          "The user can name its encoding in the editor's files.encoding setting, or convert the file.",
      );
    }
  }
  const bytes = await encode(file, text, documents);
  checkSize(path, bytes.length);
  const readBack = await documents.decode(bytes, path).catch(() => undefined);
  if (readBack !== text && readBack !== withoutMark(text)) {
    throw new Error(`The new text has characters that the encoding of ${path} cannot hold.`);
  }
  return bytes;
}

/** The file as it would be once saved. */
export async function withUnsavedText(file: Snapshot, documents: Documents): Promise<FileState> {
  if (file.editor === undefined || file.text === undefined) return file.state;
  return stateWith(file, file.text, documents);
}

export async function stateWith(file: Saved, text: string, documents: Documents): Promise<FileState> {
  const mode = file.state.kind === "file" ? file.state.mode : undefined;
  return { kind: "file", bytes: await encodeLike(file, text, documents), mode };
}

/** A file keeps its byte order mark, or its lack of one, whatever the editor would give a new file. */
async function encode({ path, state }: Saved, text: string, documents: Documents): Promise<Uint8Array> {
  if (state.kind !== "file") return documents.encode(text, path);
  const mark = markOf(state.bytes);
  if (mark) return mark.encode(`\uFEFF${text}`);
  const bytes = await documents.encode(text, path);
  return bytes.subarray(markOf(bytes)?.bytes.length ?? 0);
}
