import { writeFileSync } from "node:fs";
import { utf8Documents, type Documents } from "../../../src/workspace/documents";

/** A front end whose unsaved texts are the entries of `buffers`. */
export function withBuffers(buffers: Map<string, string>): Documents {
  return {
    ...utf8Documents,
    unsaved: (path) => buffers.get(path),
    async saveUnsaved(path, text) {
      writeFileSync(path, text);
      buffers.delete(path);
    },
  };
}

export const latin1Documents: Documents = {
  ...utf8Documents,
  decode: async (bytes) => Buffer.from(bytes).toString("latin1"),
  encode: async (text) => Buffer.from(text, "latin1"),
};

export const markingDocuments: Documents = { ...utf8Documents, encode: async (text) => Buffer.from(`\uFEFF${text}`) };
