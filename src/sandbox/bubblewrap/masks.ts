import { randomUUID } from "node:crypto";
import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { statsOf } from "../../base/files";
import { nearestIn, type Overlay, type Place, type SandboxSpec } from "../spec";

/** Tools pass a mount by where a mask makes them fail, so the files nearest the top, such as `.env`, get mounts. */
const MOUNTED_FILES = 8;

/**
 * The same places, with most hidden files as empty, unreadable ones in a topmost layer of their overlay. Bubblewrap
 * reads the whole mount table for each mount, so a mount for each of hundreds of files would take seconds.
 */
export function withMasks(given: SandboxSpec["places"], scratch: string): Map<string, Place> {
  const places = new Map(given);
  let files = 0;
  for (const [root, top] of given) {
    if (top.kind !== "overlay") continue;
    const { overlay } = top;
    const layer = path.join(scratch, `masks-${randomUUID()}`);
    const mirror = mirrorOf(overlay, layer);
    for (const [file, place] of given) {
      if (place.kind !== "hidden" || place.isFolder || nearestIn(given, path.dirname(file)) !== root) continue;
      const name = path.relative(root, file);
      if (++files <= MOUNTED_FILES || !place.mayBeReplaced || !mirror(path.dirname(name))) continue;
      writeFileSync(path.join(layer, name), "", { mode: 0, flag: "wx" });
      places.delete(file);
      places.set(root, { kind: "overlay", overlay: { ...overlay, layers: [...overlay.layers, layer] } });
    }
  }
  return places;
}

/** Makes a folder in the layer with the mode that it has below, unless its owner could then neither fill nor remove it. */
function mirrorOf({ root, layers }: Overlay, layer: string): (name: string) => boolean {
  const made = new Map<string, boolean>();
  return function mirror(name): boolean {
    if (!made.has(name)) {
      const seen = [root, ...layers].map((each) => statsOf(path.join(each, name))).findLast(Boolean);
      const mode = seen?.isDirectory() ? seen.mode & 0o777 : 0;
      const canMirror = mode >= 0o700 && (name === "." || mirror(path.dirname(name)));
      if (canMirror) {
        mkdirSync(path.join(layer, name));
        chmodSync(path.join(layer, name), mode);
      }
      made.set(name, canMirror);
    }
    return made.get(name)!;
  };
}
