import { oneLine } from "../base/text";
import type { FileChange } from "../workspace/change-set";
import type { Namer } from "./actions";

/** The two lines that name a file in a unified diff. */
export function diffHeading({ path, movedFrom = path, before, after }: FileChange, nameOf: Namer): string[] {
  const side = (prefix: string, name: string, text: string | undefined): string =>
    text === undefined ? "/dev/null" : prefix + oneLine(nameOf(name), 4096);
  return [`--- ${side("a/", movedFrom, before)}`, `+++ ${side("b/", path, after)}`];
}
