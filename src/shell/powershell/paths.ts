import { posix } from "node:path";
import { messageOf } from "../../base/errors";
import { COMPUTED, isComputed } from "../../policy/words";
import { nameMatcher } from "../bash/globs";
import type { Site } from "../call";
import type { Findings } from "../findings";
import { mayBeSecret } from "../variables";
import { itemsOf, type Value } from "./values";

export type Matcher = (name: string) => boolean;

export interface Reading {
  /** Wildcards are left as they are. */
  readonly literal?: boolean;
  /** It only reads, so the `Env:` drive is understood. */
  readonly reads?: boolean;
}

export function hasWildcard(text: string): boolean {
  return /[*?[]/.test(text);
}

/** Matches at least the names that PowerShell's wildcard does. */
export function wildcardMatcher(pattern: string, findings: Findings): Matcher {
  try {
    if (/`|\[\]/.test(pattern) || isComputed(pattern)) throw new Error("it is escaped or computed");
    const matches = nameMatcher(pattern.toLowerCase().replace(/\[[^[\]]*\]|\\/g, "?"));
    return (name) => name === pattern || matches(name.toLowerCase());
  } catch (error) {
    findings.opaque(`uses a file pattern whose matches Assent cannot list: ${messageOf(error)}`);
    return () => true;
  }
}

/** The same for the wildcards of Windows, which also match short names: `*.htm` finds `a.html`. */
export function filterMatcher(filter: string): Matcher {
  const extension = /^\*(\.\w+)+$/.exec(filter)?.[1]?.toLowerCase();
  if (extension !== undefined) return (name) => name.toLowerCase().includes(extension);
  return /^[\w.-]*\w$/.test(filter) ? (name) => name.toLowerCase() === filter.toLowerCase() : () => true;
}

/** The files that a cmdlet takes a value for. What is not known to be a file makes the line opaque. */
export function pathsIn(value: Value, site: Site, { literal, reads }: Reading = {}): string[] {
  const written = value.kind === "names" ? (value.paths() ?? [COMPUTED]) : itemsOf(value);
  site.findings.spend(written.length >> 3);
  const paths = written.flatMap((text) => filePath(text, site, reads) ?? []);
  if (value.kind === "names") for (const path of paths) site.findings.globbed.set(path, Infinity);
  return literal ? paths : paths.flatMap((path) => expandWildcards(path, site));
}

function filePath(written: string, { findings, folder }: Site, reads = false): string | undefined {
  const { home, platform } = findings.resolver;
  if (isComputed(written)) return void findings.opaque("uses a path that is known only when it runs");
  const variable = /^env:[/\\]?(.*)/is.exec(written)?.[1];
  if (variable !== undefined && reads) {
    if (!/^\w+$/.test(variable)) findings.environment();
    else if (mayBeSecret(variable.toUpperCase())) findings.environment(variable);
    return undefined;
  }
  const path = written.replaceAll("\\", "/").replace(/^~(?=\/|$)/, () => home.spelled);
  // A drive such as HKLM: or Function:, or a provider's name. `~x` is below the home folder in some versions.
  if (/^~|:/.test(platform.windows ? path.replace(/^[a-z]:\//i, "") : path)) {
    return void findings.opaque(`uses ${written}, which may not be a file`);
  }
  // PowerShell works out `..` before it follows links.
  return !platform.windows && folder && path.includes("..") ? posix.resolve(folder.spelled, path) : path;
}

/** A path's matches, hidden ones too, or else the path itself. */
export function expandWildcards(pattern: string, { findings, folder }: Site): string[] {
  if (!/[*?[`]/.test(pattern)) return [pattern];
  let paths = [""];
  for (const [index, name] of pattern.split("/").entries()) {
    const matches = /[*?[`]/.test(name) ? wildcardMatcher(name, findings) : undefined;
    paths = paths.flatMap((path) => {
      const parent = index === 0 ? "" : `${path}/`;
      if (!matches) return parent + name;
      const entries = findings.globEntries(parent, folder, matches) ?? [];
      return entries.flatMap((entry) => (matches(entry.name) ? parent + entry.name : []));
    });
    findings.spend(paths.length);
  }
  for (const path of paths) findings.globbed.set(path, paths.length);
  return paths.length > 0 ? paths : [pattern];
}
