import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { HiddenFiles } from "../paths/hidden-files";
import { textOf } from "../paths/text-of";
import { findBubblewrap, ISOLATION, startOf, systemCallFilter } from "./bubblewrap";
import { personalGitSettings } from "./git";
import { removeTree } from "../workspace/overlay/entries";
import type { Overlay } from "./overlay";
import { makeScratch } from "./scratch";
import { SizeWatch } from "./size-watch";
import { containedVariables } from "./variables";
import { viewArguments } from "./view";

/** Takes the cell's folder, the number of words that start bubblewrap, those words, and the command. */
const LAUNCHER =
  // Whatever descriptors this process inherited would lead out of the sandbox.
  "for fd in /proc/self/fd/*; do fd=${fd##*/}; ((fd > 2)) && exec {fd}>&-; done; " +
  // Linux cannot open Node's sockets as /dev/stdout. The pipe's reader is outside, so it outlives the sandbox.
  'exec > >(command -p cat) 2>&1; exec "${@:3:$2}" --args 3 --seccomp 4 --json-status-fd 5 -- ' +
  // The first process ignores signals and inherits orphans, so it is a shell that only waits.
  `"$BASH" --noprofile --norc -c '"$@"; exit' bash "\${@:3+$2}" 3<"$1/arguments" 4<"$1/filter" 5>"$1/status"`;

export interface SandboxOptions {
  readonly roots: readonly string[];
  readonly home: string;
  readonly store: string;
  /** How much one command may write to the workspace. */
  readonly maxWrittenBytes?: number;
}

/** How to start one program contained. */
export interface Cell {
  /** For bash. */
  readonly args: readonly string[];
  readonly variables: NodeJS.ProcessEnv;
  readonly size: SizeWatch;
  /** Whether the workspace had this path just before the program started. */
  readonly existed: (path: string) => boolean;
  /** Whether the sandbox was set up and the program ran to an end. Otherwise the output is bubblewrap's. */
  hasRun(): boolean;
  close(): void;
}

/** Which files a contained command may not see. */
interface Permit {
  readonly isHidden: (path: string) => boolean;
  /** The same object for as long as `isHidden` follows the same rules. */
  readonly hiddenKey?: object;
}

/** An index is as old as the rules that it was made for, and serves every conversation under them. */
const indexes = new WeakMap<object, HiddenFiles>();

/** The sandbox of one conversation. */
export class Sandbox {
  readonly scratch: string;
  private readonly gitSettings: Promise<string>;

  constructor(private readonly options: SandboxOptions) {
    const { roots, home, store } = options;
    this.scratch = makeScratch(store, roots);
    this.gitSettings = personalGitSettings(home);
  }

  async enclose(
    command: readonly string[],
    folder: string,
    overlays: readonly Overlay[],
    permit: Permit,
  ): Promise<Cell> {
    const { roots, home, store, maxWrittenBytes } = this.options;
    const [bwrap, filter] = [findBubblewrap(), systemCallFilter()];
    if (!bwrap || !filter) throw new Error("bwrap is not on the PATH");
    const own = mkdtempSync(path.join(this.scratch, "cell-"));
    const remove = (): void => rmSync(own, { recursive: true, force: true });
    let saved = 0;
    const save = (content: string | Buffer, name = String(saved++)): string => {
      writeFileSync(path.join(own, name), content);
      return path.join(own, name);
    };
    let existed: Cell["existed"];
    try {
      const view = await viewArguments({
        ...{ overlays, roots, home, save, scratch: own, closed: [store, this.scratch] },
        hiddenFiles: this.indexFor(permit),
        isHidden: (file) => permit.isHidden(file),
        gitSettings: await this.gitSettings,
      });
      existed = view.existed;
      save([...ISOLATION, ...view.args, "--chdir", folder, ""].join("\0"), "arguments");
      save(filter, "filter");
    } catch (error) {
      remove();
      throw error;
    }
    const status = (name: string): string | undefined =>
      new RegExp(`"${name}": (\\d+)`).exec(textOf(path.join(own, "status")) ?? "")?.[1];
    const sandboxRoot = (): string | undefined => status("child-pid")?.replace(/.+/, "/proc/$&/root");
    const start = startOf(bwrap);
    const uppers = overlays.map(({ upper }) => upper);
    const size = new SizeWatch(uppers, sandboxRoot, maxWrittenBytes);
    return {
      args: ["--noprofile", "--norc", "-c", LAUNCHER, "bash", own, String(start.length), ...start, ...command],
      existed,
      variables: containedVariables(process.env, home),
      size,
      hasRun: () => status("exit-code") !== undefined,
      close() {
        size.stop();
        remove();
      },
    };
  }

  async dispose(): Promise<void> {
    await removeTree(this.scratch);
  }

  private indexFor(permit: Permit): HiddenFiles {
    const key = permit.hiddenKey ?? permit;
    if (!indexes.has(key))
      indexes.set(key, new HiddenFiles((file) => permit.isHidden(file), [...this.options.roots, this.options.home]));
    return indexes.get(key)!;
  }
}
