import { isLoopback } from "./addresses";
import type { Policy } from "./analysis";
import type { Effect } from "./effects";
import { canBroker } from "./host-programs";

// What a command in the sandbox can ask of the host: a connection, a package, or one call of a host program.

/** These modes refuse what would ask, so for them a line that needs the host does not fit the sandbox. */
export function brokers({ mode, backEnd }: Policy): boolean {
  return backEnd !== "none" && mode !== "plan" && mode !== "dont_ask";
}

/** A wrapper's inner program is listed as understood, and may be found elsewhere than on the sandbox's PATH. */
export function callsStandIn(effect: Effect): boolean {
  return effect.kind === "run" && !effect.understood && effect.needs !== undefined && canBroker(effect.words);
}

/** Only overlays let a program of the host, git's remote helper among them, work on the draft without following its links. */
export function lacksStandIn(effect: Effect, { backEnd }: Policy): boolean {
  return backEnd !== "overlay" && (callsStandIn(effect) || (effect.kind === "run" && effect.needs === "remote"));
}

/** What the host will be asked for when this effect happens in the sandbox, as far as the line tells. */
export function hostUseOf(effect: Effect): Effect | undefined {
  if ("host" in effect) return isLoopback(effect.host) ? undefined : effect;
  if (effect.kind !== "run" || effect.understood) return undefined;
  if (effect.needs === "packages") return { ...effect, family: "@packages", closed: false };
  return callsStandIn(effect) || effect.needs === "remote" ? (effect.onHost ?? effect) : undefined;
}
