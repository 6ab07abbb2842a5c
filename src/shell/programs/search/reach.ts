import type { Found, Walk } from "../../../paths/walk";
import type { Call, PathList } from "../../call";
import { sweep } from "../../trees";

export const MAX_PATHS = 10_000;

/** As a program prints what it found below the word `start`. */
export function printedPath(start: string, relative: string): string {
  return start === "" || start.endsWith("/") ? start + relative : `${start}/${relative}`;
}

/** Visits all that a walk from a word reaches. Returns whether that is known. */
export function visitBelow(call: Call, start: string, how: Walk, visit: (found: Found) => void): boolean {
  const place = call.locate(start || ".");
  if (!place) return false;
  call.findings.walks(place.real);
  return !place.stats?.isDirectory() || sweep(call.findings, place, how, visit, true) !== undefined;
}

/** The paths that a search may print. An empty start is the current folder, where it is printed without `./`. */
export function pathsBelow(
  call: Call,
  starts: readonly string[],
  how: (start: string) => Walk,
  nullSeparated: boolean,
  takes = (found: Found): boolean => found.kind === "file",
): PathList {
  const paths = (): string[] | undefined => {
    const all: string[] = [];
    for (const start of starts) {
      if (start === "-") return undefined;
      const add = (found: Found): void => void (takes(found) && all.push(printedPath(start, found.relative)));
      if (!call.locate(start || ".")?.stats?.isDirectory()) all.push(start);
      else if (!visitBelow(call, start, how(start), add)) return undefined;
    }
    return all.length > MAX_PATHS ? undefined : all;
  };
  return { paths, nullSeparated };
}

/** The depth that the last of `options` gives, if that is a plain number. */
export function depthOf(call: Call, options: string): number | undefined {
  const depth = call.values(options).at(-1) ?? "";
  return /^\d+$/.test(depth) ? Number(depth) : undefined;
}
