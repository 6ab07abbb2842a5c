import { readFileSync, statSync } from "node:fs";

/** `undefined` for anything but a readable file of at most this size. */
export function textOf(file: string, maxBytes = Infinity): string | undefined {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= maxBytes ? readFileSync(file, "utf8") : undefined;
  } catch {
    return undefined;
  }
}
