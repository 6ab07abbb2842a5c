import { readFileSync } from "node:fs";
import path from "node:path";

/** The examples of docs/library.md by heading, with each `// →` result turned into a call of `same`. */
export function examples(root: string): Map<string, string> {
  const sections = readFileSync(path.join(root, "docs/library.md"), "utf8").split(/^## /m);
  return new Map(
    sections.flatMap((section) =>
      [...section.matchAll(/^```\w*\r?\n(.*?)^```/gms)].map(([, code], at): [string, string] => [
        section.split(/\r?\n/)[0] + (at > 0 ? ` ${at + 1}` : ""),
        code!.replace(/^(.+); \/\/ → (.+)$/gm, "same($1, $2);"),
      ]),
    ),
  );
}

/** It needs a real editor, so the tests in the extension host run it. */
export const EDITOR_EXAMPLE = "From another extension";
