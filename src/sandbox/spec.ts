import { parentOf } from "../policy/places";

/** A copy-on-write view of one workspace folder. All paths are real, and all but `root` are on one volume. */
export interface Overlay {
  readonly root: string;
  /** Read-only layers over `root`, lowest first. */
  readonly layers: readonly string[];
  /** Takes what the command writes. */
  readonly upper: string;
  /** The empty folder that overlayfs needs beside `upper`. */
  readonly work: string;
}

/** What a contained program finds at a path, and below it as far as no other place is listed. */
export type Place =
  /** The sandbox's own processes, or harmless devices. */
  | { readonly kind: "processes" | "devices" }
  /** Empty at first, and gone at the end. */
  | { readonly kind: "temporary"; readonly bytes: number }
  | { readonly kind: "overlay"; readonly overlay: Overlay }
  /** The host's file or folder, but none of its sockets. With `takesWrites`, writes may succeed and are thrown away. */
  | { readonly kind: "host"; readonly takesWrites: boolean }
  /** It cannot be read. With `mayBeReplaced`, a write to it does no harm, since it will be dropped. */
  | { readonly kind: "hidden"; readonly isFolder: boolean; readonly mayBeReplaced?: boolean }
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "link"; readonly target: string };

/** All that a contained program may see and reach. It has no network, and no process or file that is not listed. */
export interface SandboxSpec {
  /** By real, absolute path. */
  readonly places: ReadonlyMap<string, Place>;
  readonly variables: NodeJS.ProcessEnv;
  /** Where the program starts. */
  readonly folder: string;
}

/** The nearest listed path at or above this one. */
export function nearestIn(places: SandboxSpec["places"], path: string): string {
  return path === "/" || places.has(path) ? path : nearestIn(places, parentOf(path));
}
