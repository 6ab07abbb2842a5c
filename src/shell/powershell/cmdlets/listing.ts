import { posix } from "node:path";
import type { Found, Walk } from "../../../paths/walk";
import { rootOf } from "../../../policy/places";
import { search, sweep } from "../../trees";
import type { Use } from "../cmdlet";
import { expandWildcards, filterMatcher, hasWildcard, wildcardMatcher, type Matcher } from "../paths";
import { ANYTHING, itemsOf, type Value } from "../values";

/** Lists names, and gives the next stage at least the files that `Get-ChildItem` would. */
export function listChildren(use: Use): void {
  const { site, call } = use;
  const { findings, folder } = site;
  const recurses = use.has("Recurse", "Depth");
  // Version 5.1 always follows links.
  const followsLinks = recurses && (use.has("FollowSymlink") || findings.resolver.platform.windows);
  const how: Walk = { followsLinks, maxDepth: recurses ? undefined : 1 };
  const given = use.value("Path") ?? use.value("LiteralPath");
  const written = use.paths({ literal: true, reads: true });
  // A path that turns out to be $null means the current folder.
  if (given ? given.kind !== "texts" || given.items.length === 0 : !use.input) written.push(".");

  const isLiteral = use.has("LiteralPath") || use.input?.kind === "files";
  const starts = written.flatMap((path) => {
    const matches = isLiteral ? [path] : expandWildcards(path || ".", site);
    const found: { path: string; leaf?: Matcher }[] = matches.map((each) => ({ path: each }));
    if (!recurses || isFolder(use, path)) return found;
    // With -Recurse, a last name that is no folder is looked for at any depth below its parent.
    const leaf = wildcardMatcher(posix.basename(path), findings);
    const parent = posix.dirname(path).replace(/:$/, ":/");
    return [...found, ...expandWildcards(parent, site).map((each) => ({ path: each, leaf }))];
  });
  for (const { path } of starts) {
    if (recurses) search(findings, path, folder, { ...how, namesOnly: true });
    else use.use("lists", path);
  }
  if (use.has("Name")) return;

  const admits = filtersOf(use);
  const listed = ({ path, leaf }: (typeof starts)[number]): string[] => {
    const start = call.locate(path);
    if (!start) return [];
    const paths = leaf || (start.stats?.isDirectory() && written.includes(path)) ? [] : [start.spelled];
    const matches = (name: string): boolean => admits(name) && (!leaf || start.stats === undefined || leaf(name));
    const visit = ({ name, kind, relative, path: found }: Found): void => {
      const isLeftOut = use.isOn(kind === "folder" ? "File" : "Directory") && kind !== "link";
      // All that is below a folder which the leaf matches is listed too.
      const fits = matches(name) || (admits(name) && relative.split("/").some((each) => leaf?.(each)));
      if (fits && !isLeftOut) paths.push(found.spelled);
    };
    findings.walks(start.real);
    findings.globsIn(start.real, matches);
    sweep(findings, start, how, visit, true);
    return paths;
  };
  use.output = filesOf(use, () => starts.flatMap(listed));
}

/** The files themselves, as `Get-Item` gives them. */
export function itemsAt(use: Use, paths: readonly string[]): Value {
  return filesOf(use, () => paths.flatMap((path) => use.call.locate(path)?.spelled ?? []));
}

/** An item of `Env:` is no file, and the next cmdlet could set it. */
function filesOf(use: Use, paths: () => string[]): Value {
  const given = [use.value("Path"), use.value("LiteralPath"), use.input].flatMap((value) =>
    value ? itemsOf(value) : [],
  );
  return given.some((path) => /^env:/i.test(path)) ? ANYTHING : { kind: "files", paths };
}

function isFolder({ call }: Use, path: string): boolean {
  const found = hasWildcard(path) ? undefined : call.locate(path);
  if (!found) return false;
  return found.stats?.isDirectory() ?? rootOf(found.real, call.findings.resolver)?.real === found.real;
}

function filtersOf(use: Use): Matcher {
  const filter = filterMatcher(use.text("Filter") ?? "*");
  // Version 5.1 ignores -Include beside -LiteralPath.
  const included = use.has("LiteralPath") || use.input ? undefined : use.value("Include");
  const patterns = included ? itemsOf(included).filter(Boolean) : [];
  const matchers = patterns.map((pattern) => wildcardMatcher(pattern, use.site.findings));
  return (name) => filter(name) && (matchers.length === 0 || matchers.some((matches) => matches(name)));
}
