import { readFileSync, statSync } from "node:fs";
import { orUndefined } from "../base/errors";

/** `undefined` for anything but a readable file of at most this size. */
export function textOf(file: string, maxBytes = Infinity): string | undefined {
  const stats = orUndefined(() => statSync(file, { throwIfNoEntry: false }));
  return stats?.isFile() && stats.size <= maxBytes ? orUndefined(() => readFileSync(file, "utf8")) : undefined;
}
