import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { statsOf } from "../workspace/file-state";
import type { Overlay } from "./overlay";

/**
 * A topmost layer in which empty, unreadable files stand for hidden ones. Bubblewrap reads the whole mount table for
 * each mount, so a mount for each of hundreds of files would take seconds.
 */
export class MaskLayer {
  private readonly folders = new Map<string, boolean>();

  constructor(
    private readonly overlay: Overlay,
    private readonly folder: string,
  ) {}

  get masked(): Overlay {
    const { overlay, folder, folders } = this;
    return folders.get(".") ? { ...overlay, layers: [...overlay.layers, folder] } : overlay;
  }

  /** False where the file must be hidden in another way. */
  mask(file: string): boolean {
    const name = path.relative(this.overlay.root, file);
    if (!this.mirror(path.dirname(name))) return false;
    writeFileSync(path.join(this.folder, name), "", { mode: 0, flag: "wx" });
    return true;
  }

  /** The topmost layer gives a folder its mode. One that its owner cannot write could be neither filled nor removed. */
  private mirror(name: string): boolean {
    if (!this.folders.has(name)) {
      const { root, layers } = this.overlay;
      const seen = [root, ...layers].map((layer) => statsOf(path.join(layer, name))).findLast(Boolean);
      const mode = seen?.isDirectory() ? seen.mode & 0o777 : 0;
      const canMirror = mode >= 0o700 && (name === "." || this.mirror(path.dirname(name)));
      if (canMirror) {
        mkdirSync(path.join(this.folder, name));
        chmodSync(path.join(this.folder, name), mode);
      }
      this.folders.set(name, canMirror);
    }
    return this.folders.get(name)!;
  }
}
