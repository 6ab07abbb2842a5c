import { markOf } from "./byte-order-marks";
import type { Documents } from "./documents";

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
