import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { cp } from "node:fs/promises";
import path from "node:path";
import { orUndefined } from "../../base/errors";
import { foldersAbove, isAtOrBelow, realPathOf, statsOf } from "../../base/files";
import { removeTree } from "../../base/remove-tree";
import type { DraftView } from "../../paths/draft-view";
import { moved } from "../../policy/places";
import { findProgram, shellFor } from "../../processes/shells";
import type { AgentView } from "../../sandbox/view";
import { withPathReplaced } from "../../workspace/draft/relocate";
import { launcherIn } from "../hooks/install-launcher";
import type { OwnFolder } from "./needs";
import type { Profile } from "./presets";

/** A project's own settings may call Assent's hook, which cannot run in the sandbox and would block every call. */
const IDLE_HOOK = "#!/bin/sh\ncat > /dev/null\necho {}\n";

export interface Surroundings {
  /** The draft's folder for the agent. */
  readonly kept: string;
  /** Where the draft is a plain copy, its settings must name that in place of the workspace. */
  readonly copies: DraftView["copies"];
  readonly root: string;
  readonly home: string;
  readonly store: string;
  readonly isHidden: (file: string) => boolean;
}

/** The files that an agent has in the sandbox. Nothing that it writes to them reaches the real ones. */
export class AgentFiles implements AgentView {
  readonly software: readonly string[];
  readonly files: readonly string[];
  readonly folders: AgentView["folders"];
  /** Read-only inside, and at the same path. */
  readonly given: string;

  constructor(
    { command, args, entry }: Profile,
    private readonly own: readonly OwnFolder[],
    private readonly surroundings: Surroundings,
  ) {
    const { kept, root, home, store } = surroundings;
    const program = orUndefined(() => programOf(command, entry?.env?.PATH ?? process.env.PATH));
    const named = [program ?? [], args.filter((word) => path.isAbsolute(word))].flat();
    this.software = named.flatMap((file) => installationOf(path.resolve(root, file)));
    this.files = (entry?.files ?? []).map((file) => path.resolve(home, file.replace(/^~(\/|$)/, "")));
    this.given = path.join(kept, "given");
    this.folders = [
      ...own.map(({ at }, index) => ({ source: this.sourceOf(index), at: path.resolve(root, at), takesWrites: true })),
      { source: this.given, at: this.given, takesWrites: false },
      {
        source: path.dirname(launcherIn(kept, "linux")),
        at: path.dirname(launcherIn(store, "linux")),
        takesWrites: false,
      },
    ];
  }

  async prepare(): Promise<void> {
    const { kept, copies, isHidden } = this.surroundings;
    const forCopy = (text: string): string =>
      copies.reduce((each, { root, base }) => withPathReplaced(each, root, base), text);
    await this.clear();
    for (const { source } of this.folders) mkdirSync(source, { recursive: true, mode: 0o700 });
    writeFileSync(launcherIn(kept, "linux"), IDLE_HOOK, { mode: 0o700 });
    const filter = (file: string): boolean => existsSync(file) && !isHidden(file);
    for (const [index, { at, copied = [], written = {} }] of this.own.entries()) {
      const inside = (name: string): string => path.join(this.sourceOf(index), name);
      for (const name of copied.filter((each) => filter(path.join(at, each))))
        await cp(path.join(at, name), inside(name), { recursive: true, dereference: true, filter });
      for (const [name, text] of Object.entries(written))
        if (text !== undefined) writeFileSync(inside(name), forCopy(text), { mode: 0o600, flag: "wx" });
    }
  }

  /** Removes all but its sessions: the copy of its sign-in, and whatever it left there. No program may run in the sandbox. */
  async clear(): Promise<void> {
    for (const [index, { sessions }] of this.own.entries()) {
      const source = this.sourceOf(index);
      // A link in its place would have another folder emptied.
      if (!statsOf(source)?.isDirectory()) await removeTree(source);
      for (const name of existsSync(source) ? readdirSync(source) : [])
        if (!sessions?.test(name)) await removeTree(path.join(source, name));
    }
  }

  /** Without mounts, its folders are linked at their own paths below `mirror`, and its variables must lead there. */
  inPrivateHome(variables: NodeJS.ProcessEnv, mirror: string): NodeJS.ProcessEnv {
    const { home } = this.surroundings;
    const homes = [{ spelled: home, real: realPathOf(home) ?? home }];
    const real = (folder: string): string => moved(folder, homes, "spelled", "real");
    const places = [home, ...this.own.map(({ at }) => at)].map(real);
    const leadsThere = ([name, value = ""]: [string, string | undefined]): boolean =>
      /(^|_)(HOME|CONFIG_DIR)$/.test(name) &&
      path.isAbsolute(value) &&
      places.some((place) => isAtOrBelow(place, real(value)));
    const changed = Object.entries(variables).filter(leadsThere);
    return { ...variables, ...Object.fromEntries(changed.map(([name, value]) => [name, mirror + real(value!)])) };
  }

  private sourceOf(index: number): string {
    return path.join(this.surroundings.kept, String(index));
  }
}

/** Throws where it is not on the PATH. */
export function programOf(command: string, searched: string | undefined): string {
  return command.includes("/") ? command : findProgram({ ...shellFor("linux"), programs: [command] }, searched);
}

/** A program or script, and the packages that Node would find for it. A project that it lies in stays closed. */
function installationOf(file: string): string[] {
  const real = realPathOf(file);
  if (!real || !statSync(real).isFile()) return [];
  const packages = foldersAbove(real).flatMap((folder) =>
    ["node_modules", "package.json"].map((name) => path.join(folder, name)),
  );
  return [file, real, ...(/\.[cm]?js$|\/node_modules\//.test(real) ? packages : [])];
}
