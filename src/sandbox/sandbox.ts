import { removeTree } from "../base/remove-tree";
import { HiddenFiles, type Hiding } from "../paths/hidden-files";
import { type ContainedLaunch, launchOf } from "./bubblewrap/commands";
import { personalGitSettings } from "./git";
import { makeScratch } from "./scratch";
import type { Overlay, SandboxSpec } from "./spec";
import { containedVariables } from "./variables";
import { visiblePlaces } from "./view";

export interface SandboxOptions {
  readonly roots: readonly string[];
  readonly home: string;
  readonly store: string;
  /** How much one command may write to the workspace. */
  readonly maxWrittenBytes?: number;
}

/** Which files a contained command may not see. */
interface Restrictions {
  readonly isHidden: (path: string) => boolean;
  /** The same object for as long as `isHidden` follows the same rules. */
  readonly hiddenKey?: object;
}

/** An index is as old as the rules that it was made for, and serves every run under them. */
const indexes = new WeakMap<object, HiddenFiles>();

/** The sandbox of one run. */
export class Sandbox {
  readonly scratch: string;
  private readonly gitSettings: Promise<string>;

  constructor(private readonly options: SandboxOptions) {
    const { roots, home, store } = options;
    this.scratch = makeScratch(store, roots);
    this.gitSettings = personalGitSettings(home);
  }

  /** Specifies what a command may see, and has the back end say how to start it so. */
  async prepare(
    command: readonly string[],
    folder: string,
    overlays: readonly Overlay[],
    restrictions: Restrictions,
  ): Promise<ContainedLaunch & Pick<Hiding, "existed">> {
    const { roots, home, store, maxWrittenBytes } = this.options;
    const { isHidden, hiddenKey = restrictions } = restrictions;
    if (!indexes.has(hiddenKey)) indexes.set(hiddenKey, new HiddenFiles(isHidden, [...roots, home]));
    const { places, existed } = await visiblePlaces({
      ...{ overlays, roots, home, isHidden, closed: [store, this.scratch] },
      hiddenFiles: indexes.get(hiddenKey)!,
      gitSettings: await this.gitSettings,
    });
    const spec: SandboxSpec = { places, folder, variables: containedVariables(process.env, home) };
    return { ...launchOf(spec, command, this.scratch, maxWrittenBytes), existed };
  }

  dispose(): Promise<void> {
    return removeTree(this.scratch);
  }
}
