import { markOf } from "./byte-order-marks";

/** How a front end sees text files. The editor knows the user's encodings and unsaved edits; others know UTF-8. */
export interface Documents {
  /** The text without its byte order mark. Throws where the bytes are not text. */
  decode(bytes: Uint8Array, path: string): Promise<string>;
  /** Bytes in the encoding that `decode` takes this file to have. */
  encode(text: string, path: string): Promise<Uint8Array>;
  /** The text of an editor that has unsaved changes to this file. */
  unsaved(path: string): string | undefined;
  /** Whether an editor that has no text to give, such as a notebook's, has unsaved changes to this real path. */
  hasOtherUnsaved(path: string): boolean;
  /** Replaces the text of that editor and saves it. Throws unless the editor still holds `base`. */
  saveUnsaved(path: string, text: string, base: string | undefined): Promise<void>;
}

/** Such an editor would save over the write, or lose what the user typed. */
export function checkNoOtherUnsaved(path: string, documents: Documents): void {
  if (documents.hasOtherUnsaved(path))
    throw new Error(
      `${path} has unsaved changes in an editor, so nothing was written. It must be saved or reverted first.`,
    );
}

/** For front ends with no editor: files are UTF-8 unless a byte order mark says otherwise, and nothing is unsaved. */
export const utf8Documents: Documents = {
  decode(bytes, path) {
    const text = new TextDecoder(markOf(bytes)?.encoding).decode(bytes);
    return text.includes("\0") ? Promise.reject(new Error(`${path} is not text.`)) : Promise.resolve(text);
  },
  encode: (text) => Promise.resolve(Buffer.from(text)),
  unsaved: () => undefined,
  hasOtherUnsaved: () => false,
  saveUnsaved: (path) => Promise.reject(new Error(`No editor holds ${path}.`)),
};
