import type { FilePath } from "../../policy/effects";
import { checkGlob } from "../../policy/globs";
import { messageOf } from "../../base/errors";
import { isComputed, SPLIT } from "../../policy/words";
import type { Findings } from "../findings";

// In a pattern, a backslash stands before each character that was quoted and would otherwise be special.

const MAX_MATCHES = 10_000;
const MAX_NAME = 1000;
const PIECE = /\\(.)|(\*+)|(\?)|\[([!^]?)(\]?[^\]]*)\]|(.)/gs;

export function quoted(text: string): string {
  return text.replace(/[\\*?[\]~]/g, "\\$&");
}

export function unquoted(pattern: string): string {
  return pattern.includes("\\") ? pattern.replace(/\\(.)/gs, "$1") : pattern;
}

export function isGlob(pattern: string): boolean {
  const active = pattern.replace(/\\./gs, "_");
  return /[*?]/.test(active) || (active.includes("[") && active.lastIndexOf("]") > active.indexOf("[") + 1);
}

/** Where locales and versions of bash differ, it takes the wider reading. Throws on what it cannot read. */
export function nameMatcher(pattern: string): (name: string) => boolean {
  if (pattern.length > MAX_NAME) throw new Error("it is longer than any name");
  checkGlob(pattern);
  const escaped = (char: string): string => char.replace(/[.*+?^${}()|[\]\\]/, "\\$&");
  const source = pattern.replace(
    PIECE,
    (_, literal?: string, star?: string, one?: string, not?: string, set?: string, other?: string) => {
      if (star) return ".*";
      if (one) return ".";
      if (set === undefined) return escaped(literal ?? other!);
      if (!/^[\w.,+ -]+$/.test(set)) throw new Error(`[${set}] is more than a list of plain characters`);
      if (/[^\d]-.|.-[^\d]/.test(set)) return ".";
      return `[${not ? "^" : ""}${set}]`;
    },
  );
  const exact = new RegExp(`^${source}$`, "s");
  // In the C locale, `?` is one byte.
  const asBytes = (name: string): string => Buffer.from(name).toString("latin1");
  return (name) => exact.test(name) || (/[^\0-\x7f]/.test(name) && exact.test(asBytes(name)));
}

/** The words that bash makes of a pattern: its matches, or else its own text. */
export function expandGlob(pattern: string, folder: FilePath | undefined, findings: Findings): string[] {
  const names = pattern.split("/");
  let matchers: (((name: string) => boolean) | undefined)[];
  try {
    matchers = names.map((name) => (isGlob(name) ? nameMatcher(name) : undefined));
  } catch (error) {
    findings.opaque(`uses a file pattern whose matches Assent cannot list: ${messageOf(error)}`);
    return [SPLIT];
  }
  let paths = [""];
  for (const [index, name] of names.entries()) {
    const matches = matchers[index];
    const slash = index < names.length - 1 ? "/" : "";
    paths = paths.flatMap((path) => {
      const found = matches ? namesIn(path, matches, /^\\?\./.test(name), slash !== "") : [unquoted(name)];
      return found.map((each) => path + each + slash);
    });
    if (paths.length > MAX_MATCHES) throw new Error("a glob in it matches more than 10,000 names; narrow it");
  }
  if (!matchers.at(-1)) paths = paths.filter((path) => exists(path));
  for (const path of paths) findings.globbed.set(path, Math.max(paths.length, findings.globbed.get(path) ?? 0));
  // Such a name is not valid text, or would pass for a computed word.
  if (paths.some((path) => isComputed(path) || path.includes("\uFFFD"))) return [SPLIT];
  return paths.length > 0 ? paths.sort() : [unquoted(pattern)];

  function exists(path: string): boolean {
    const stats = findings.locate(path, folder, !path.endsWith("/"))?.stats;
    return path.endsWith("/") ? stats?.isDirectory() === true : stats !== undefined;
  }

  function namesIn(path: string, matches: (name: string) => boolean, hidden: boolean, onlyFolders: boolean): string[] {
    const entries = findings.globEntries(path, folder, matches)?.filter(({ kind }) => !onlyFolders || kind !== "file");
    if (!entries) return [];
    // Before bash 5.2, `.*` also matches `.` and `..`.
    const all = [...entries.map(({ name }) => name), ".", ".."];
    return all.filter((name) => (hidden || !name.startsWith(".")) && matches(name));
  }
}
