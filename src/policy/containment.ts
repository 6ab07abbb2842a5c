import { isLoopback } from "./addresses";
import type { Analysis, Policy } from "./analysis";
import { brokers, callsStandIn, lacksStandIn } from "./brokered";
import { isFile, runsUnknownCode, type Effect, type RunEffect } from "./effects";
import { below, isInWorkspace, temporaryEntry, type Places } from "./places";
import { isShownSoftware } from "./reference-material";
import { touchesSecret } from "./sensitive";

const RUNNING_TOOLS = ["execute_command", "execute_code"];
/** A whole word that is an address, also after `NAME=` or `--option=`. */
const ADDRESS = /^(?:[\w-]+=)?(?!file:|sqlite)([a-z][a-z\d+]*):\/\/(?:[^\s/@]*@)?([^\s/?#]+)\S*$/;

type PathTest = (path: string) => boolean;

/** Whether the call can do in the sandbox what it is meant to do, as far as its effects tell. It is not in a draft. */
export function isContainable(call: Analysis, policy: Policy): boolean {
  const { tool, folder, background } = call;
  if (policy.backEnd !== "overlay" && needsOverlays(call, policy)) return false;
  const isBrokered = brokers(policy) && call.effects.some((effect) => runsUnknownCode(effect) && !callsStandIn(effect));
  const effects = isBrokered ? call.effects.filter((effect) => !isServed(effect)) : call.effects;
  const { places, sandboxed } = policy;
  // A preview's sandbox ends with its command. With `contain` it lasts, and so do its jobs and its /tmp.
  const lasts = policy.sandbox === "contain";
  const isUnknown = effects.some(runsUnknownCode);
  if (!RUNNING_TOOLS.includes(tool) || (background && !(lasts && isUnknown))) return false;
  const isOwn = isUnknown ? sandboxed.ownTemporaries(effects) : (path: string) => isKept(path, policy);
  const isInside = (path: string): boolean => isInWorkspace(path, places) || (lasts && isOwn(path));
  if ((folder && !isInside(folder.real)) || effects.some((effect) => needsHost(effect, places, isInside))) return false;
  const runs = effects.filter((effect) => effect.kind === "run");
  const named = runs.flatMap((run) => addressesIn(run, isBrokered));
  const hosts = [...effects.flatMap((effect) => ("host" in effect ? effect.host : [])), ...named];
  const reachesJob = lasts && hosts.length > 0 && hosts.every(isLoopback) && sandboxed.hasJobs();
  return (reachesJob || keepsToItself(runs, hosts)) && usesOnlyScratch(effects, places, isInside);
}

/** A plain copy is not at the workspace's path, and has no `/tmp` of its own. */
function needsOverlays({ command = "", effects }: Analysis, policy: Policy): boolean {
  const { places } = policy;
  const names = places.roots
    .flatMap(({ spelled, real }) => [spelled, real])
    .map((root) => `/${below(places.home.spelled, root) ?? root.slice(1)}`);
  const writesOutside = (effect: Effect): boolean =>
    isFile(effect) && effect.kind !== "read" && !isInWorkspace(effect.path.real, places);
  return (
    names.some((name) => command.includes(name)) ||
    effects.some((effect) => lacksStandIn(effect, policy) || writesOutside(effect))
  );
}

/** Beside unknown code, the proxy and the stand-ins serve these. Installs and git's remote commands need the real files. */
function isServed(effect: Effect): boolean {
  return "host" in effect ? !isLoopback(effect.host) : callsStandIn(effect);
}

/** Whether the effect of a containable call can happen only in the sandbox, or should. */
export function needsSandbox(effect: Effect, policy: Policy): boolean {
  return runsUnknownCode(effect) || "host" in effect || (isFile(effect) && isKept(effect.path.real, policy));
}

/** Whether an earlier call left this path, or a folder above it, in the sandbox's /tmp. */
function isKept(path: string, { places, sandboxed }: Policy): boolean {
  const entry = temporaryEntry(path);
  return entry !== undefined && !isInWorkspace(path, places) && sandboxed.hasTemporary(entry);
}

function needsHost(effect: Effect, places: Places, isInside: PathTest): boolean {
  if (isFile(effect))
    return touchesSecret(effect, places) || (effect.kind !== "read" && /\/\.git(\/|$)/.test(effect.path.real));
  if (effect.kind === "run") return effect.needs !== undefined || !isInside(effect.folder.real);
  return effect.kind === "tool" || (effect.kind === "opaque" && effect.needs !== undefined);
}

/** The hosts that its words name, but for those that the sandbox's proxy can reach, if that may be used. */
export function addressesIn({ words, understood }: RunEffect, hasProxy = false): string[] {
  if (understood) return [];
  return words.flatMap((word) => {
    const [, scheme = "", host] = ADDRESS.exec(word) ?? [];
    return host === undefined || (hasProxy && /^(git\+)?https?$/.test(scheme) && !isLoopback(host)) ? [] : host;
  });
}

/** Only a server that the line starts can be reached, and a job that the line does not use or end was meant to stay. */
function keepsToItself(runs: readonly RunEffect[], hosts: readonly string[]): boolean {
  const jobs = runs.filter(({ job }) => job === "starts");
  if (hosts.length > 0)
    return hosts.every(isLoopback) && jobs.some((job) => runsUnknownCode(job) && addressesIn(job).length === 0);
  return jobs.length > 0 === runs.some(({ job }) => job === "ends");
}

/** Outside the workspace it may use software, and new files in /tmp that the line itself goes on to use. Others would be lost. */
function usesOnlyScratch(effects: readonly Effect[], places: Places, isInside: PathTest): boolean {
  const made = new Map<string, { used: boolean }>();
  const removed: string[] = [];
  const use = (path: string): boolean => {
    const holders = [...made].filter(([each]) => below(each, path) !== undefined || below(path, each) !== undefined);
    for (const [, scratch] of holders) scratch.used = true;
    return holders.some(([each]) => below(each, path) !== undefined);
  };
  const canRead = (path: string): boolean => isInside(path) || isShownSoftware(path, places) || use(path);
  for (const effect of effects) {
    if (effect.kind === "run" && effect.outside && !effect.outside.every(canRead)) return false;
    if (!isFile(effect) || isInside(effect.path.real)) continue;
    const { real } = effect.path;
    if (effect.kind === "read") {
      if (!canRead(real)) return false;
    } else if (effect.kind === "delete") {
      if (!use(real)) removed.push(real);
    } else if (!effect.isNew || !temporaryEntry(real)) return false;
    else if (!made.has(real)) made.set(real, { used: false });
  }
  return [...made.values()].every(({ used }) => used) && removed.every((path) => made.has(path));
}
