import { chmodSync, lstatSync, type Stats } from "node:fs";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { statsOf } from "../../base/files";
import { plural } from "../../base/text";
import type { Overlay } from "../../sandbox/spec";
import { isWhiteout, kindOf, namesIn, type Written } from "./entries";
import { opaqueAmong } from "./opaque";

/** What lay under the upper layer at one path. */
interface Below {
  readonly real: Stats | undefined;
  readonly layer: Stats | undefined;
  /** The real folder, or one above it, was put there while the command ran. */
  readonly isSwapped: boolean;
  /** The run's layer has deleted or replaced a folder above it. */
  readonly isCovered: boolean;
}

/** What the command found there. */
function seenIn({ real, layer, isCovered }: Below): Stats | undefined {
  return isCovered || (layer && isWhiteout(layer)) ? undefined : (layer ?? real);
}

/** Lists what a command wrote and deleted, path by path. It follows no link, in any layer. */
export class UpperReader {
  private readonly written = new Map<string, Written>();
  /** Folders that the upper layer and a lower one both have. */
  private readonly shared = new Map<string, { below: Below; names: ReadonlySet<string> }>();
  private visits = 0;

  constructor(
    private readonly overlay: Overlay,
    /** By the file system's clock. */
    private readonly beganAt: number,
    private readonly limit: number,
  ) {}

  async read(): Promise<Map<string, Written>> {
    const { root, layers, upper } = this.overlay;
    chmodSync(upper, 0o700);
    const layer = layers[0] ? statsOf(layers[0]) : undefined;
    const top = { real: statsOf(root), layer, isSwapped: false, isCovered: false };
    for (const name of namesIn(upper, root)) await this.visit(name, top);
    for (const folder of await opaqueAmong(upper, [...this.shared.keys()])) {
      const { below, names } = this.shared.get(folder)!;
      await this.deleteIn(folder, below, names);
    }
    return new Map([...this.written].sort(([a], [b]) => (a < b ? -1 : 1)));
  }

  private async visit(name: string, parent: Below): Promise<void> {
    const source = path.join(this.overlay.upper, name);
    const [stats, below] = [lstatSync(source), this.below(name, parent)];
    const [kind, seen] = [kindOf(stats), seenIn(below)];
    const needed = kind === "folder" ? 0o700 : kind === "file" ? 0o400 : 0;
    if ((stats.mode & needed) !== needed) chmodSync(source, stats.mode | needed);
    const isOnlyPassed = kind === "folder" && seen?.isDirectory() && ((seen.mode ^ stats.mode) & 0o777) === 0;
    if (!isOnlyPassed && (kind !== "absent" || seen)) await this.add(name, kind, stats.mode, below);
    if (kind !== "folder") return this.deleteIn(name, below);
    const names = namesIn(source, path.join(this.overlay.root, name));
    if (seen?.isDirectory()) this.shared.set(name, { below, names: new Set(names) });
    // Where the run's layer had deleted the real folder, nothing of it comes back.
    else if (below.real?.isDirectory()) await this.deleteIn(name, below, new Set(names));
    for (const child of names) await this.visit(path.join(name, child), below);
  }

  private async deleteIn(folder: string, below: Below, kept?: ReadonlySet<string>): Promise<void> {
    const { root, layers } = this.overlay;
    const list = (stats: Stats | undefined, base: string): string[] =>
      stats?.isDirectory() ? namesIn(path.join(base, folder), path.join(root, folder)) : [];
    for (const child of new Set([...list(below.real, root), ...list(below.layer, layers[0]!)])) {
      if (kept?.has(child)) continue;
      const name = path.join(folder, child);
      const inner = this.below(name, below);
      await this.add(name, "absent", 0, inner);
      await this.deleteIn(name, inner);
    }
  }

  private below(name: string, parent: Below): Below {
    const { root, layers } = this.overlay;
    const real = parent.real?.isDirectory() ? statsOf(path.join(root, name)) : undefined;
    const layer = parent.layer?.isDirectory() ? statsOf(path.join(layers[0]!, name)) : undefined;
    // A rename gives a folder a new change time and leaves its modification time.
    const isRenamed = real !== undefined && real.ctimeMs > this.beganAt && real.mtimeMs <= this.beganAt;
    const isCovered = parent.isCovered || parent.layer?.isDirectory() === false;
    return { real, layer, isSwapped: parent.isSwapped || isRenamed, isCovered };
  }

  private async add(name: string, kind: Written["kind"], mode: number, { real, isSwapped }: Below): Promise<void> {
    const { root, upper } = this.overlay;
    const changedAt = real?.isDirectory() ? real.birthtimeMs : real?.ctimeMs;
    const isOutdated = changedAt !== undefined && (isSwapped || changedAt > this.beganAt);
    const source = path.join(upper, name);
    this.written.set(path.join(root, name), { kind, source, mode: mode & 0o7777, real, isOutdated });
    if (this.written.size > this.limit) {
      throw new Error(`The command wrote or deleted more than ${plural(this.limit, "path")}, so none was kept.`);
    }
    if (++this.visits % 1000 === 0) await setImmediate();
  }
}
