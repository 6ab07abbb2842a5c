import { randomUUID } from "node:crypto";
import { chmodSync, mkdirSync, realpathSync, statSync } from "node:fs";
import path from "node:path";
import type { Documents } from "../documents";
import { isBelow, removeTree } from "../../base/files";
import type { ChangedPath } from "../../policy/effects";
import type { Overlay } from "../../sandbox/spec";
import { type Limits, LIMITS, type WrittenPaths } from "./entries";
import { type LayerVersion, OutputLayer } from "./output-layer";
import type { Proposal } from "../proposal";
import { CommandChanges } from "./command-changes";
import { UpperReader } from "./read-upper";
import { sortOut } from "./sort-out";

export interface LayersOptions {
  readonly roots: readonly string[];
  /** Private scratch for one run, outside the roots. */
  readonly folder: string;
  readonly documents: Documents;
  readonly limits?: Partial<Limits>;
}

export interface ReadOptions {
  /** The id for the undo journal. */
  readonly call: string;
  /** Git-ignored output is among the changes. */
  readonly withOutput: boolean;
  readonly isHidden: (path: string) => boolean;
  /** Whether the real tree had this path when the command started. */
  readonly existed: (path: string) => boolean;
}

export interface SandboxChanges {
  readonly proposal: Proposal;
  readonly changed: readonly ChangedPath[];
  /** Must be called last. Git-ignored output that was not among the changes is kept for later commands, or dropped. */
  end(isAccepted: boolean): Promise<void>;
}

/** One command's view of the workspace. */
export interface CommandLayers {
  readonly overlays: readonly Overlay[];
  /**
   * Once, after the command has ended. `output` names the top git-ignored paths that were written and are not among
   * the changes. If it throws, the layers are discarded.
   */
  read(reading: ReadOptions): Promise<SandboxChanges & { readonly output: readonly string[] }>;
  discard(): Promise<void>;
}

interface View {
  readonly layer: OutputLayer;
  readonly version: LayerVersion;
  readonly overlay: Overlay;
}

/** The copy-on-write views of one run, and the git-ignored output that its commands have left. */
export class Layers {
  private readonly limits: Limits;
  private opened: { readonly folder: string; readonly layers: readonly OutputLayer[] } | undefined;

  constructor(private readonly options: LayersOptions) {
    this.limits = { ...LIMITS, ...options.limits };
  }

  async begin(): Promise<CommandLayers> {
    const { folder: scratch, layers } = this.open();
    const folder = path.join(scratch, randomUUID());
    const views: View[] = [];
    const discard = async (): Promise<void> => {
      await Promise.all([...views.map(({ version }) => version.release()), removeTree(folder)]);
    };
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      // The file system's clock lags the process's, so a file's time is only comparable to another file's.
      const beganAt = statSync(folder).ctimeMs;
      for (const [index, layer] of layers.entries()) views.push(viewOf(layer, path.join(folder, String(index))));
      const read: CommandLayers["read"] = (reading) =>
        this.read(views, beganAt, reading, discard).catch(async (error: unknown) => {
          await discard();
          throw error;
        });
      return { overlays: views.map(({ overlay }) => overlay), read, discard };
    } catch (error) {
      await discard();
      throw error;
    }
  }

  /** Whether the run's layer has output at, below or above this real path. */
  hasOutputAt(file: string): boolean {
    return this.opened?.layers.some((layer) => layer.hasAt(file)) ?? false;
  }

  /** Proposes all of the run's layer. What is applied leaves it. */
  async keepOutput(call: string): Promise<SandboxChanges> {
    const layers = this.opened?.layers ?? [];
    const versions = layers.map((layer) => layer.hold());
    try {
      const written = new Map(versions.flatMap(({ entries }) => [...entries]));
      const proposal = await CommandChanges.of(call, written, this.options.documents, this.limits);
      const end = (isAccepted: boolean): Promise<void> => {
        for (const layer of (isAccepted && this.opened?.layers) || [])
          layer.forget((file) => written.has(file) && proposal.refused?.has(file) === false);
        return Promise.resolve();
      };
      return { proposal, changed: proposal.changed, end };
    } finally {
      await Promise.all(versions.map((version) => version.release()));
    }
  }

  async dispose(): Promise<void> {
    this.opened = undefined;
    await removeTree(this.options.folder);
  }

  private open(): NonNullable<Layers["opened"]> {
    if (this.opened) return this.opened;
    mkdirSync(this.options.folder, { recursive: true, mode: 0o700 });
    const folder = realpathSync(this.options.folder);
    const roots = [...new Set(this.options.roots.map((root) => realpathSync(root)))];
    const outermost = roots.filter((root) => !roots.some((other) => other !== root && isBelow(root, other)));
    return (this.opened = { folder, layers: outermost.map((root) => new OutputLayer(root, folder)) });
  }

  private async read(
    views: readonly View[],
    beganAt: number,
    { call, withOutput, isHidden, existed }: ReadOptions,
    discard: () => Promise<void>,
  ): ReturnType<CommandLayers["read"]> {
    const found: { layer: OutputLayer; written: WrittenPaths; output: WrittenPaths }[] = [];
    for (const { layer, version, overlay } of views) {
      const all = await new UpperReader(overlay, beganAt, this.limits.written).read();
      const written = await sortOut(all, { root: overlay.root, earlier: version.entries, isHidden, existed });
      found.push({ layer, written, output: new Map([...written].filter(([, { top }]) => top !== undefined)) });
      await version.release();
    }
    const reviewed = found.flatMap(({ written }) => [...written]).filter(([, { top }]) => withOutput || !top);
    const proposal = await CommandChanges.of(call, new Map(reviewed), this.options.documents, this.limits);
    const topsOf = (output: WrittenPaths): Set<string> => new Set([...output.values()].map(({ top }) => top!));
    let isEnded = false;
    const end = async (isAccepted: boolean): Promise<void> => {
      const isOver = isEnded || !views.every(({ layer }) => this.opened?.layers.includes(layer));
      isEnded = true;
      try {
        for (const { layer, output } of isOver ? [] : found) {
          // Output that reached the real tree would be hidden by the layer's older version.
          const applied = [...output].filter(
            ([file]) => isAccepted && withOutput && proposal.refused?.has(file) === false,
          );
          layer.dropOutput(topsOf(new Map(applied)));
          if (!withOutput && isAccepted) layer.add(output);
        }
      } finally {
        await discard();
      }
    };
    return {
      proposal,
      changed: proposal.changed,
      output: withOutput ? [] : found.flatMap(({ output }) => [...topsOf(output)]),
      end,
    };
  }
}

function viewOf(layer: OutputLayer, place: string): View {
  const [upper, work] = [`${place}.upper`, `${place}.work`];
  mkdirSync(upper);
  mkdirSync(work);
  // The command sees the upper layer's mode as that of the workspace folder.
  chmodSync(upper, statSync(layer.root).mode & 0o777);
  const version = layer.hold();
  return {
    layer,
    version,
    overlay: { root: layer.root, layers: version.entries.size > 0 ? [version.folder] : [], upper, work },
  };
}
