import { isUtf8 } from "node:buffer";
import { outsideChange } from "../proposals";
import type { Proposed } from "./action";
import type { Fields } from "./wire";

/** How a host's tool turns its input, and the file's present text, into the text that it writes. */
export interface WriteBehaviour {
  /** Undefined where the file goes away. */
  written(input: Fields, before: string | undefined): string | undefined;
  /** The input that is meant to write this text. */
  inputFor?(text: string, before: string | undefined): Fields;
}

export function proposedBy(writing: WriteBehaviour, file: string, input: Fields): Proposed {
  const outside = outsideChange(file, writing.inputFor !== undefined, (before, bytes) => {
    if (bytes && !isUtf8(bytes)) throw new Error(`${file} is not UTF-8 text, so the change to it cannot be shown.`);
    return writing.written(input, before);
  });
  const { before } = outside.change;
  return {
    ...outside,
    inputFor(text) {
      const edited = { ...input, ...writing.inputFor?.(text, before) };
      if (writing.written(edited, before) !== text)
        throw new Error("This tool cannot write the reviewed text exactly.");
      return edited;
    },
  };
}

export function withLf(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

export function mixesEndings(text: string): boolean {
  return text.includes("\r\n") && /(?<!\r)\n/.test(text);
}

export function withCrlf(text: string): string {
  return text.replace(/\r?\n/g, "\r\n");
}

/** Where the text is not there to the letter, hosts guess at what was meant, and nobody would have seen the result. */
export function replaced(text: string | undefined, old: string, fresh: string, isEvery: boolean): string {
  if (old === "") {
    if (text) throw new Error("old_string is empty, but the file is not.");
    return fresh;
  }
  if (text === undefined) throw new Error("The file does not exist.");
  const pieces = text.split(old);
  if (pieces.length === 1) throw new Error("old_string is not in the file. Read the file, and copy the text exactly.");
  if (pieces.length > 2 && !isEvery) throw new Error("old_string is in the file more than once. Give more context.");
  return pieces.join(fresh);
}
