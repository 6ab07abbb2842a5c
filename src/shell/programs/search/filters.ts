import picomatch from "picomatch";
import { checkStars } from "../../../policy/globs";
import { fitsWildcards, isComputed } from "../../../policy/words";

/** `undefined` where it is not certain. Such a filter may take a file in, and never leaves one out. */
export type Maybe = boolean | undefined;

const NOT_ASCII = /[^ -~]/;
const PLAIN_GLOB = /^(?:[\w.*/@ -]|\{[\w.-]+(?:,[\w.-]+)+\})+$/;
const MAX_GLOB = 200;

/** As `fnmatch` without flags, where a star also takes slashes. */
export function fitsName(glob: string, text: string, ignoreCase = false): Maybe {
  if (/[?[\\]/.test(glob) || isComputed(glob)) return undefined;
  if (!ignoreCase) return fitsWildcards(glob, text, "*");
  return NOT_ASCII.test(glob + text) ? undefined : fitsWildcards(glob.toLowerCase(), text.toLowerCase(), "*");
}

/** A glob with `**` and braces, whose single star stops at a slash. It is compiled when first needed. */
export function pathMatcher(glob: string, ignoreCase: boolean): (path: string) => Maybe {
  if (glob.length > MAX_GLOB || !PLAIN_GLOB.test(glob) || /[^/]\*\*|\*\*[^/]|\.\.|\/\/|^\.\//.test(glob)) {
    return () => undefined;
  }
  if (!/[/{]/.test(glob)) return (path) => !path.includes("/") && fitsName(glob, path, ignoreCase);
  checkStars(glob);
  let matches: picomatch.Matcher | undefined;
  return (path) => {
    if (NOT_ASCII.test(path)) return undefined;
    return (matches ??= picomatch(glob, { dot: true, nocase: ignoreCase, strictSlashes: true, windows: false }))(path);
  };
}
