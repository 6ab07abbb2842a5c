import { isUtf8 } from "node:buffer";
import { lstatSync, readFileSync, readlinkSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { ABSENT, checkSize, type DiskState, isRegularFile, readDiskState, sameContent } from "../file-state";
import { plural } from "../../base/text";
import type { FileWrite } from "../writes";
import type { Limits, WrittenPaths, Written } from "./entries";

const MAX_WRITTEN_BYTES = 256 * 1024 * 1024;

/** One path where the real tree differs from what the command left. It is all in memory, so it outlives the layers. */
export type Difference = Pick<FileWrite, "path" | "before" | "after"> &
  Pick<Written, "isOutdated" | "isHidden" | "top">;

/** A folder comes before what is in it. */
export async function differencesOf(written: WrittenPaths, limits: Limits): Promise<Difference[]> {
  const differences: Difference[] = [];
  let [bytes, visits] = [0, 0];
  for (const [path, entry] of [...written].sort(([a], [b]) => (a < b ? -1 : 1))) {
    if (++visits % 200 === 0) await setImmediate();
    const before = entry.real ? readDiskState(path) : ABSENT;
    const after = stateOf(path, entry, before);
    if (sameContent(before, after) && [entry.mode, modeOf(after)].includes(modeOf(before))) continue;
    const { isHidden, top, real } = entry;
    const isOutdated =
      entry.isOutdated ||
      (real?.isFile() === true && lstatSync(path, { throwIfNoEntry: false })?.ctimeMs !== real.ctimeMs);
    differences.push({ path, before, after, isOutdated, isHidden, top });
    bytes += sizeOf(before) + sizeOf(after);
    if (differences.length > limits.changed) throw tooMuch(plural(limits.changed, "path"));
    if (bytes > limits.bytes) throw tooMuch(plural(limits.bytes, "byte"));
  }
  return differences;
}

function tooMuch(limit: string): Error {
  return new Error(`The changes come to more than ${limit}, which is too much for one review. Nothing was written.`);
}

export function modeOf(state: DiskState): number | undefined {
  return isRegularFile(state) || state.kind === "folder" ? state.mode : undefined;
}

export function sizeOf(state: DiskState): number {
  return state.kind === "file" ? state.bytes.length : state.kind === "large" ? state.size : 0;
}

/** No setuid or setgid bit is carried. The owner keeps the access that applying and undoing need. */
function stateOf(path: string, { kind, source, mode }: Written, before: DiskState): DiskState {
  if (kind === "absent") return ABSENT;
  if (kind === "folder") {
    const own = before.kind === "folder" ? (before.mode ?? 0) & 0o7000 : 0;
    return { kind, mode: own | (mode & 0o777) | 0o700 };
  }
  if (kind === "file") {
    checkSize(path, lstatSync(source).size, MAX_WRITTEN_BYTES);
    return { kind, bytes: readFileSync(source), mode: (mode & 0o777) | 0o400 };
  }
  const target = readlinkSync(source, "buffer");
  if (!isUtf8(target)) throw new Error(`The target of the link ${path} is not UTF-8, so it cannot be reviewed.`);
  return { kind, target: target.toString() };
}
