import type { Effect } from "../../../src/policy/effects";
import { below } from "../../../src/policy/places";
import type { Program } from "../../../src/shell/program";
import type { Options, Project } from "../project";

export const withSubcommands = (program: Program): Program[] => [
  program,
  ...Object.values(program.commands ?? {}).flatMap(withSubcommands),
];

/**
 * A line's effects, joined by "; ", in the order found and without repeats:
 *
 *   reads a, lists a, writes a, deletes a   a path from the workspace, from ~, or in full; `a/**` with all below it
 *   reads $NAME, reads $*                   the environment
 *   fetches host, sends host
 *   @checks                                 a run of a family
 *   run(git push *)                         a run with the grant that it gets
 *   exact                                   a run that only its whole line can allow, or `run(…)` with a `*`
 *   forced -f                               a run that no `*` covers, with the words that a rule must spell out
 *   opaque
 *
 * A run that is understood is left out, and "nothing" stands for no other effect.
 */
export function effectsOf(project: Project, command: string, options?: Options): string {
  const short = (path: string) => {
    const inHome = below(project.home.root, path);
    return (
      below(project.root, path)?.replace(/^$/, ".") ?? (inHome === undefined ? path : `~/${inHome}`.replace(/\/$/, ""))
    );
  };
  const shown = (effect: Effect): string | undefined => {
    switch (effect.kind) {
      case "read":
      case "write":
      case "delete": {
        if (effect.label) return `reads $${/variable (.*)/.exec(effect.label)?.[1] ?? "*"}`;
        return `${effect.namesOnly ? "list" : effect.kind}s ${short(effect.path.real)}${effect.tree && effect.folder ? "/**" : ""}`;
      }
      case "fetch":
        return `fetches ${effect.host}`;
      case "send":
        return `sends ${effect.host}`;
      case "run": {
        const { understood, family, destructive = [], grantLength, words, closed } = effect;
        if (understood || family) return family;
        if (destructive.length > 0) return `forced ${[...new Set(destructive)].join(" ")}`;
        return grantLength === undefined
          ? "exact"
          : `run(${words.slice(0, grantLength).join(" ")}${closed ? "" : " *"})`;
      }
      default:
        return effect.kind;
    }
  };
  return (
    [...new Set(project.command(command, options).effects.flatMap((effect) => shown(effect) ?? []))].join("; ") ||
    "nothing"
  );
}
