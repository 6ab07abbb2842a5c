import { isLoopback } from "./addresses";
import type { Analysis } from "./analysis";
import { isFile, runsUnknownCode, type Effect, type RunEffect } from "./effects";
import { below, type Places } from "./places";
import { touchesSecret } from "./sensitive";

const RUNNING_TOOLS = ["execute_command", "execute_code"];
/** The sandbox has an empty one of its own. */
const SCRATCH = "/tmp/";
/** A whole word that is an address, also after `NAME=` or `--option=`. */
const ADDRESS = /^(?:[\w-]+=)?(?!file:|sqlite)[a-z][a-z\d+]*:\/\/(?:[^\s/@]*@)?([^\s/?#]+)\S*$/;

/** Whether the call can do in the sandbox what it is meant to do, as far as its effects tell. */
export function isContainable({ tool, effects, folder, background }: Analysis, places: Places): boolean {
  if (background || !RUNNING_TOOLS.includes(tool) || (folder && !isInside(folder.real, places))) return false;
  const runs = effects.filter((effect) => effect.kind === "run");
  const hosts = [...effects.flatMap((effect) => ("host" in effect ? effect.host : [])), ...runs.flatMap(addressesIn)];
  return (
    !effects.some((effect) => needsHost(effect, places)) &&
    keepsToItself(runs, hosts) &&
    usesOnlyScratch(effects, places)
  );
}

function needsHost(effect: Effect, places: Places): boolean {
  if (isFile(effect))
    return touchesSecret(effect, places) || (effect.kind !== "read" && /\/\.git(\/|$)/.test(effect.path.real));
  if (effect.kind === "run") return effect.needs !== undefined || !isInside(effect.folder.real, places);
  return effect.kind === "tool" || (effect.kind === "opaque" && effect.needs !== undefined);
}

function addressesIn({ words, understood }: RunEffect): string[] {
  return understood ? [] : words.flatMap((word) => ADDRESS.exec(word)?.[1] ?? []);
}

/** Only a server that the line starts can be reached, and a job that the line does not use or end was meant to stay. */
function keepsToItself(runs: readonly RunEffect[], hosts: readonly string[]): boolean {
  const jobs = runs.filter(({ job }) => job === "starts");
  if (hosts.length > 0)
    return hosts.every(isLoopback) && jobs.some((job) => runsUnknownCode(job) && addressesIn(job).length === 0);
  return jobs.length > 0 === runs.some(({ job }) => job === "ends");
}

/** Outside the workspace it may use software, and new files in /tmp that the line itself goes on to use. Others would be lost. */
function usesOnlyScratch(effects: readonly Effect[], places: Places): boolean {
  const made = new Map<string, { used: boolean }>();
  const removed: string[] = [];
  const use = (path: string): boolean => {
    const holders = [...made].filter(([each]) => below(each, path) !== undefined || below(path, each) !== undefined);
    for (const [, scratch] of holders) scratch.used = true;
    return holders.some(([each]) => below(each, path) !== undefined);
  };
  const canRead = (path: string): boolean => isInside(path, places) || places.platform.software.test(path) || use(path);
  for (const effect of effects) {
    if (effect.kind === "run" && effect.outside && !effect.outside.every(canRead)) return false;
    if (!isFile(effect) || isInside(effect.path.real, places)) continue;
    const { real } = effect.path;
    if (effect.kind === "read") {
      if (!canRead(real)) return false;
    } else if (effect.kind === "delete") {
      if (!use(real)) removed.push(real);
    } else if (!effect.isNew || !real.startsWith(SCRATCH)) return false;
    else if (!made.has(real)) made.set(real, { used: false });
  }
  return [...made.values()].every(({ used }) => used) && removed.every((path) => made.has(path));
}

function isInside(path: string, { roots }: Places): boolean {
  return roots.some(({ real, spelled }) => (below(real, path) ?? below(spelled, path)) !== undefined);
}
