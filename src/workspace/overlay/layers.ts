import { randomUUID } from "node:crypto";
import { chmodSync, mkdirSync, realpathSync, statSync } from "node:fs";
import path from "node:path";
import type { Documents } from "../documents";
import { isBelow } from "../../base/files";
import { removeTree } from "../../base/remove-tree";
import type { ChangedPath } from "../../policy/effects";
import type { Overlay } from "../../sandbox/spec";
import { type Limits, LIMITS, type Written, type WrittenPaths } from "./entries";
import { type LayerVersion, OutputLayer } from "./output-layer";
import type { Proposal } from "../proposal";
import { CommandChanges } from "./command-changes";
import { UpperReader } from "./read-upper";
import { type Sorting, sortOut } from "./sort-out";

export interface LayersOptions {
  readonly roots: readonly string[];
  /** Private scratch for one run, outside the roots. */
  readonly folder: string;
  readonly documents: Documents;
  readonly limits?: Partial<Limits>;
}

export interface CaptureOptions {
  /** The id for the undo journal. */
  readonly call: string;
  /** Git-ignored output is among the changes. */
  readonly withOutput: boolean;
  readonly isHidden: (path: string) => boolean;
}

/** What was written in the sandbox. Nothing of it has reached the workspace. */
export interface SandboxChanges {
  readonly proposal: Proposal;
  /** Each path that the proposal may touch, also where it shows a folder of output as one entry. */
  readonly changed: readonly ChangedPath[];
  /** Must be called last. Git-ignored output that was not among the changes is kept only if they were accepted. */
  end(isAccepted: boolean): Promise<void>;
}

/** The copy-on-write views of one run, and the git-ignored output that its commands have left. */
export class Layers {
  private readonly limits: Limits;
  private readonly folder: string;
  /** One for each outermost root, and none once they are disposed. */
  private layers: readonly OutputLayer[];

  constructor(private readonly options: LayersOptions) {
    this.limits = { ...LIMITS, ...options.limits };
    mkdirSync(options.folder, { recursive: true, mode: 0o700 });
    this.folder = realpathSync(options.folder);
    const roots = [...new Set(options.roots.map((root) => realpathSync(root)))];
    const outermost = roots.filter((root) => !roots.some((other) => other !== root && isBelow(root, other)));
    this.layers = outermost.map((root) => new OutputLayer(root, this.folder));
  }

  /**
   * Has `run` run a command in fresh overlays, and reads what it wrote. `existed` says whether the real tree had a path
   * when the command started. `held` names the top git-ignored paths that were written and are not among the changes.
   */
  async capture<Ran extends Pick<Sorting, "existed">>(
    { call, withOutput, isHidden }: CaptureOptions,
    run: (overlays: readonly Overlay[]) => Promise<Ran>,
  ): Promise<Ran & SandboxChanges & { readonly held: readonly string[] }> {
    const { layers, limits } = this;
    const folder = path.join(this.folder, randomUUID());
    const versions = layers.map((layer) => layer.hold());
    const discard = (): Promise<unknown> =>
      Promise.all([...versions.map((each) => each.release()), removeTree(folder)]);
    try {
      mkdirSync(folder, { mode: 0o700 });
      // The file system's clock lags the process's, so a file's time is only comparable to another file's.
      const beganAt = statSync(folder).ctimeMs;
      const overlays = layers.map(({ root }, at) => overlayOf(root, versions[at]!, path.join(folder, String(at))));
      const ran = await run(overlays);
      const written: WrittenPaths[] = [];
      for (const [at, overlay] of overlays.entries()) {
        const all = await new UpperReader(overlay, beganAt, limits.written).read();
        const sorting = { root: overlay.root, earlier: versions[at]!.entries, isHidden, existed: ran.existed };
        written.push(await sortOut(all, sorting));
        await versions[at]!.release();
      }
      const outputs = written.map((paths) => [...paths].filter(([, { top }]) => top !== undefined));
      const reviewed = written.flatMap((paths) => [...paths]).filter(([, { top }]) => withOutput || !top);
      const proposal = await CommandChanges.of(call, new Map(reviewed), this.options.documents, limits);
      const end = async (isAccepted: boolean): Promise<void> => {
        try {
          for (const [at, output] of isAccepted && this.layers === layers ? outputs.splice(0).entries() : []) {
            if (!withOutput) layers[at]!.add(new Map(output));
            // Output that reached the real tree would be hidden by the layer's older version.
            else layers[at]!.dropOutput(topsOf(output.filter(([file]) => proposal.refused?.has(file) === false)));
          }
        } finally {
          await discard();
        }
      };
      return { ...ran, proposal, changed: proposal.changed, held: withOutput ? [] : [...topsOf(outputs.flat())], end };
    } catch (error) {
      await discard();
      throw error;
    }
  }

  /** Whether the run's layer has output at, below or above this real path. */
  hasOutputAt(file: string): boolean {
    return this.layers.some((layer) => layer.hasAt(file));
  }

  /** Proposes all of the run's layer. What is applied leaves it. */
  async keepOutput(call: string): Promise<SandboxChanges> {
    const versions = this.layers.map((layer) => layer.hold());
    try {
      const written = new Map(versions.flatMap(({ entries }) => [...entries]));
      const proposal = await CommandChanges.of(call, written, this.options.documents, this.limits);
      const end = (isAccepted: boolean): Promise<void> => {
        for (const layer of isAccepted ? this.layers : [])
          layer.forget((file) => written.has(file) && proposal.refused?.has(file) === false);
        return Promise.resolve();
      };
      return { proposal, changed: proposal.changed, end };
    } finally {
      await Promise.all(versions.map((version) => version.release()));
    }
  }

  dispose(): Promise<void> {
    this.layers = [];
    return removeTree(this.folder);
  }
}

function topsOf(output: readonly [string, Written][]): Set<string> {
  return new Set(output.map(([, { top }]) => top!));
}

function overlayOf(root: string, output: LayerVersion, place: string): Overlay {
  const [upper, work] = [`${place}.upper`, `${place}.work`];
  mkdirSync(upper);
  mkdirSync(work);
  // The command sees the upper layer's mode as that of the workspace folder.
  chmodSync(upper, statSync(root).mode & 0o777);
  return { root, layers: output.entries.size > 0 ? [output.folder] : [], upper, work };
}
