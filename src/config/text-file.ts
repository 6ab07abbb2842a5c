import { readFileSync, statSync } from "node:fs";
import { hasCode, messageOf, orUndefined } from "../base/errors";

const MAX_BYTES = 8_000_000;

/** `undefined` where there is no such file. */
export function readBytes(file: string): Buffer | undefined {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (!stats.isFile() || stats.size > MAX_BYTES) throw new Error("it is not a file of at most 8 MB");
    return readFileSync(file);
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR")) return undefined;
    throw new Error(`${file} cannot be read: ${messageOf(error)}`, { cause: error });
  }
}

/** A file that users write, without its byte order mark; `undefined` where there is none. */
export function readText(file: string): string | undefined {
  const bytes = readBytes(file);
  if (!bytes) return undefined;
  const text = orUndefined(() => new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  if (text === undefined || bytes.includes(0)) throw new Error(`${file} is not UTF-8 text. Save it as UTF-8.`);
  return text;
}
