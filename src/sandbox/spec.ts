import { parentOf } from "../policy/places";

/** A folder of the workspace as a draft has it. All paths are real, and `upper` and `work` are on one volume. */
export interface Overlay {
  readonly root: string;
  /** Read-only, lowest first. */
  readonly layers: readonly string[];
  /** Takes what is written. */
  readonly upper: string;
  /** The empty folder that overlayfs needs beside `upper`. */
  readonly work: string;
}

/** The host's `source`, seen at another path. */
export interface Bind {
  readonly source: string;
  readonly at: string;
}

/** What puts a draft in the workspace's place. The sandbox sees part of the result, and a command outside it all. */
export interface DraftMounts {
  readonly overlays: readonly Overlay[];
  readonly binds: readonly Bind[];
}

/** What a contained program finds at a path, and below it as far as no other place is listed. */
export type Place =
  /** The sandbox's own processes, or harmless devices. */
  | { readonly kind: "processes" | "devices" }
  /** Empty at first, and gone at the end. */
  | { readonly kind: "temporary"; readonly bytes: number }
  /** A folder of the run's own that outlasts the sandbox. */
  | { readonly kind: "kept"; readonly source: string; readonly takesWrites: boolean }
  /** What the draft's mounts have there. */
  | { readonly kind: "draft"; readonly takesWrites: boolean }
  /** The host's file or folder, but none of its sockets. With `takesWrites`, writes may succeed and are thrown away. */
  | { readonly kind: "host"; readonly takesWrites: boolean }
  /** The host's folder, if it has one, with the sandbox's writes in a folder of the run's own that outlasts it. */
  | { readonly kind: "cache"; readonly isOnHost: boolean; readonly kept: string }
  /** It cannot be read. */
  | { readonly kind: "hidden"; readonly isFolder: boolean }
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "link"; readonly target: string };

/** All that contained programs may see and reach. They have no network, and no process or file that is not listed. */
export interface SandboxSpec {
  readonly mounts: DraftMounts;
  /** By real, absolute path. */
  readonly places: ReadonlyMap<string, Place>;
}

/** The nearest listed path at or above this one. */
export function nearestIn(places: SandboxSpec["places"], path: string): string {
  return path === "/" || places.has(path) ? path : nearestIn(places, parentOf(path));
}
