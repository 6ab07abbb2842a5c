// A call is judged as if the draft were at the workspace's path. For a command in a plain copy, that holds only while
// none of its paths names the real workspace, or climbs out of the copy.
import type { DraftView } from "../paths/draft-view";
import { Resolver, type ResolverOptions } from "../paths/resolver";
import type { Analysis } from "../policy/analysis";
import { type Effect, type FilePath, isFile } from "../policy/effects";
import { below, join, moved } from "../policy/places";
import { quoteForPowerShell, quoteWord } from "../policy/words";
import { analyseCommand } from "../shell/analyse";

/** No command can know it, so a path that leaves it cannot find back. */
const ALIAS = `${Math.random().toString(36).slice(2, 8)}/`;

/** Models start many commands in this way. Elsewhere in a line, the workspace's path may be data. */
const LEADING_CD = /^cd (["']?)(\/[\w./@+-]+)\1(?= *(?:&&|;|\n))/;
const LEADING_SET_LOCATION =
  /^(?:cd|sl|Set-Location) (?:-(?:Literal)?Path )?(["']?)([a-z]:[\\/](?:(?<=["'].*)[ ()]|[\p{L}\d_.\\/@+~-])*)\1(?= *(?:&&|;|\r?\n))/iu;

/** The command would not do in the copy what it seems to do. */
export class MissesCopy extends Error {}

/** The command as it is to run in the copy. Throws where a path of it would miss the copy. */
export function commandForCopy(
  { command, folder }: Analysis,
  view: DraftView,
  resolver: Resolver,
  options: ResolverOptions,
): string | undefined {
  if (command === undefined || !folder) return undefined;
  const { windows } = resolver.platform;
  const adapted = command.replace(
    windows ? LEADING_SET_LOCATION : LEADING_CD,
    (whole: string, _quote: string, target: string) => {
      const real = resolver.real(target);
      const inCopy = moved(real, view.copies, "root", "base");
      if (inCopy === real) return whole;
      return windows ? `Set-Location -LiteralPath ${quoteForPowerShell(inCopy)}` : `cd ${quoteWord(inCopy)}`;
    },
  );
  checkPaths(adapted, folder, view, resolver.host, options);
  return adapted;
}

/** Reads the command once more, with the copy under a name of its own. */
function checkPaths(
  command: string,
  folder: FilePath,
  view: DraftView,
  host: Resolver,
  options: ResolverOptions,
): void {
  const { copies } = view;
  const depth = Math.max(...copies.flatMap(({ root, base }) => [root, base]).map((path) => path.split("/").length));
  const top = copies[0]!.base.replace(/(?<=\/).*/, ALIAS);
  const aliases = copies.map((copy, index) => ({ ...copy, alias: join(top + ALIAS.repeat(depth), String(index)) }));
  const toAlias = (path: string): string => moved(path, aliases, "root", "alias");
  const fromAlias = (path: string): string => moved(path, aliases, "alias", "root");
  const aliased = {
    holdsAll: true,
    copies: aliases.map(({ alias, base }) => ({ root: alias, base })),
    reach: (path: string): string => (fromAlias(path) === path ? path : view.reach(fromAlias(path))),
  };
  const roots = host.roots.map(({ real }) => toAlias(real));
  const resolver = new Resolver({ ...options, roots }, { view: aliased, host });
  const start = toAlias(folder.real);
  for (const path of analyseCommand(command, { spelled: start, real: start }, { resolver }).flatMap(pathsOf)) {
    const copy = copies.find(({ root }) => below(root, path, host.ignoresCase) !== undefined);
    // A secret file is not in the copy, so the real one is meant.
    const inCopy = copy && join(copy.root, below(copy.root, path, host.ignoresCase)!).replace(/\/$/, "");
    if (copy && view.reach(inCopy!) !== inCopy)
      throw new MissesCopy(
        `${path} is in the real workspace. Use a relative path, or one in the draft at ${copy.base}`,
      );
    const real = fromAlias(path);
    // Elsewhere a link stands for it.
    if (host.platform.windows && real !== path && view.reach(real) === real)
      throw new MissesCopy(`${real} is a secret or restricted file, which the draft lacks. Give the whole path`);
    if (path.startsWith(top.slice(0, -1)) && real === path)
      throw new MissesCopy("a relative path leads out of the draft, which lies elsewhere. Give the whole path");
  }
}

function pathsOf(effect: Effect): readonly string[] {
  if (isFile(effect)) return [effect.path.real];
  return effect.kind === "run" ? [effect.folder.real, ...(effect.outside ?? [])] : [];
}
