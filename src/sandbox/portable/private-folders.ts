// Without mounts, the places of a sandbox become permissions, and a home folder of its own that stands for the user's.
import { isAtOrBelow, realPathOf } from "../../base/files";
import { hostSockets } from "../bubblewrap/mounts";
import { nearestIn, type Place, type SandboxSpec } from "../spec";
import type { FileAccess } from "./settings";

/** They name folders in which tools keep settings or downloads. */
const PRIVATE_VARIABLES =
  /^(HOME|XDG_\w+_HOME|CARGO_HOME|GOPATH|GOMODCACHE|GOCACHE|GRADLE_USER_HOME|UV_CACHE_DIR|pnpm_config_store_dir)$/;

/** What the private folders hold, by the path on the host that each entry stands for. */
export type PrivateEntry =
  | { readonly kind: "folder" }
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "link"; readonly target: string };

/** `mirror` is a folder of the run's own. What stands for a path of the host lies at that same path below it. */
export function privateVariables(variables: NodeJS.ProcessEnv, mirror: string): NodeJS.ProcessEnv {
  const moved = Object.entries(variables).flatMap(([name, value]) =>
    PRIVATE_VARIABLES.test(name) && value?.startsWith("/") ? [[name, mirror + (realPathOf(value) ?? value)]] : [],
  );
  return { ...variables, ...(Object.fromEntries(moved) as NodeJS.ProcessEnv) };
}

/** A toolchain is linked and stays read-only. A cache must take writes, and so starts empty. */
export function privateEntries(
  places: SandboxSpec["places"],
  variables: NodeJS.ProcessEnv,
  mirror: string,
): Map<string, PrivateEntry> {
  const tops = Object.entries(privateVariables(variables, mirror)).flatMap(([name, value]) =>
    value !== variables[name] ? value!.slice(mirror.length) : [],
  );
  const inMirror = (text: string): string => text.replaceAll(`"${variables.HOME}/`, `"${mirror}${variables.HOME}/`);
  const entryFor = (at: string, place: Place): PrivateEntry | undefined => {
    if (place.kind === "host") return { kind: "link", target: at };
    if (place.kind === "link") return place;
    if (place.kind === "kept") return { kind: "link", target: place.source };
    if (place.kind === "text") return { kind: "text", text: inMirror(place.text) };
    return place.kind === "cache" ? { kind: "folder" } : undefined;
  };
  const entries = new Map<string, PrivateEntry>(tops.map((top) => [top, { kind: "folder" }]));
  for (const [at, place] of [...places].sort(([a], [b]) => a.length - b.length)) {
    const entry = tops.some((top) => at !== top && isAtOrBelow(at, top)) ? entryFor(at, place) : undefined;
    if (entry) entries.set(at, entry);
  }
  return entries;
}

/** What the sandbox may open of the host. The real workspace is hidden, so that no path leads there by mistake. */
export function hostAccess(places: SandboxSpec["places"]): Omit<FileAccess, "sealed"> {
  const [writable, readable, hidden]: [string[], string[], string[]] = [[], [], []];
  for (const [at, place] of places) {
    if (place.kind === "host" || place.kind === "link" || (place.kind === "cache" && place.isOnHost)) readable.push(at);
    else if (place.kind === "kept") (place.takesWrites ? writable : readable).push(place.source);
    else if (place.kind === "draft") (place.takesWrites ? hidden : readable).push(at);
    else if (place.kind === "hidden" || place.kind === "text") hidden.push(at);
  }
  const isShown = (file: string): boolean =>
    ["host", "cache"].includes(places.get(nearestIn(places, file))?.kind ?? "");
  const sockets = hostSockets().flatMap((each) => realPathOf(each) ?? []);
  // A link to the workspace or the home folder would show all of it.
  const leadsAway = (at: string): boolean => places.get(at)?.kind === "link" && !isShown(realPathOf(at) ?? "/");
  return {
    writable,
    readable: readable.filter((at) => !leadsAway(at)),
    hidden: [...hidden, ...sockets.filter(isShown)],
  };
}
