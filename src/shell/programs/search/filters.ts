import picomatch from "picomatch";
import { checkGlob } from "../../../policy/globs";
import { fitsWildcards, isComputed } from "../../../policy/words";

/** `undefined` where it is not certain. Such a filter may take a file in, and never leaves one out. */
export type Maybe = boolean | undefined;

const NOT_ASCII = /[^ -~]/;
const PLAIN_GLOB = /^(?:[\w.*/@ -]|\{[\w.-]+(?:,[\w.-]+)+\})+$/;
const MAX_GLOB = 200;

/** As `fnmatch` without flags, where a star also takes slashes. */
export function fitsName(glob: string, text: string, ignoreCase = false): Maybe {
  if (glob.includes("\\") || isComputed(glob)) return undefined;
  const first = glob.search(/[?[]/);
  if (first >= 0) {
    // What does not fit with a star in the place of its brackets does not fit with them.
    const last = Math.max(...["?", "[", "]"].map((char) => glob.lastIndexOf(char)));
    return fitsName(`${glob.slice(0, first)}*${glob.slice(last + 1)}`, text, ignoreCase) && undefined;
  }
  if (!ignoreCase) return fitsWildcards(glob, text, "*");
  return NOT_ASCII.test(glob + text) ? undefined : fitsWildcards(glob.toLowerCase(), text.toLowerCase(), "*");
}

/** A glob with `**` and braces, whose single star stops at a slash. It is compiled when first needed. */
export function pathMatcher(glob: string, ignoreCase: boolean): (path: string) => Maybe {
  if (/^[\w.*?[\]-]+$/.test(glob)) return (path) => (path.includes("/") ? undefined : fitsName(glob, path, ignoreCase));
  if (glob.length > MAX_GLOB || !PLAIN_GLOB.test(glob) || /[^/]\*\*|\*\*[^/]|\.\.|\/\/|^\.\//.test(glob)) {
    return () => undefined;
  }
  checkGlob(glob);
  let matches: picomatch.Matcher | undefined;
  return (path) => {
    if (NOT_ASCII.test(path)) return undefined;
    return (matches ??= picomatch(glob, { dot: true, nocase: ignoreCase, strictSlashes: true, windows: false }))(path);
  };
}
