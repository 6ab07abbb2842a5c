import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import path from "node:path";
import { orUndefined } from "../../base/errors";
import { realPathOf, stampAt, statsOf } from "../../base/files";
import { TEMPORARY } from "../../policy/places";
import type { SharedAccess } from "../../sandbox/access";
import { personalGitSettings } from "../../sandbox/git";
import { SERVICE_PORTS } from "../../sandbox/inside";
import type { Launch } from "../../sandbox/launch";
import { portableLauncher } from "../../sandbox/portable/launch";
import { hostAccess, privateEntries, privateVariables } from "../../sandbox/portable/private-folders";
import { hasOwnLoopback } from "../../sandbox/portable/settings";
import { SandboxNetwork } from "../../sandbox/proxy/network";
import { Sandbox } from "../../sandbox/sandbox";
import { containedVariables } from "../../sandbox/variables";
import { visiblePlaces } from "../../sandbox/view";
import { atEntry, removeAt, writeAt } from "./confined";
import { objectFolders, restoreSettings } from "./git-copy";
import { variablesForCopy } from "./relocate";
import type { RunOptions } from "./running-draft";
import type { StoredDraft } from "./stored-draft";
import { hiddenFilesFor, type Hiding } from "./survey";

/** The portable sandbox around a plain copy. */
export class CopySandbox {
  private constructor(
    readonly sandbox: Sandbox,
    readonly variables: NodeJS.ProcessEnv,
    private readonly launcher: (command: readonly string[]) => Launch,
    private readonly own: string,
    /** The stamps of git's settings files, which nothing inside can change. */
    private readonly seals: ReadonlyMap<string, string>,
  ) {}

  static async start(
    stored: StoredDraft,
    options: RunOptions,
    hiding: Hiding,
    access: SharedAccess,
  ): Promise<CopySandbox> {
    // The path of a socket must be short, and that goes for those which programs put in their temporary folder.
    const own = realpathSync(mkdtempSync(path.join(TEMPORARY, "assent-")));
    const removeOwn = (): void => (process.off("exit", removeOwn), rmSync(own, { recursive: true, force: true }));
    process.once("exit", removeOwn);
    try {
      // It also tells whose folder this was, should this process be killed.
      symlinkSync(stored.at("tmp"), path.join(own, "tmp"));
      const started = await CopySandbox.startWith(own, stored, options, hiding, access);
      void started.sandbox.ended.then(removeOwn);
      return started;
    } catch (error) {
      removeOwn();
      throw error;
    }
  }

  private static async startWith(
    own: string,
    stored: StoredDraft,
    { roots, home, store, maxWrittenBytes, agent }: RunOptions,
    hiding: Hiding,
    access: SharedAccess,
  ): Promise<CopySandbox> {
    const { trees, gitFolders } = stored.record;
    const [temporary, mirror] = [stored.at("tmp"), stored.privateFolder];
    const inside = { folder: own, ports: { proxy: await proxyPort() } };
    const [gitSettings, network] = await Promise.all([
      personalGitSettings(home, trees[0]!),
      SandboxNetwork.read(home, trees, access, inside),
      agent?.prepare(),
    ]);
    const places = visiblePlaces({
      ...{ roots, home, agent, gitSettings, temporary, own, closed: [store], caches: mirror },
      drafted: [...trees, ...gitFolders.map((each) => each.path)],
      objects: objectFolders(stored).flatMap((folder) => realPathOf(folder) ?? []),
      toolSettings: network.files,
      hiddenFiles: hiddenFilesFor(hiding, [...trees, home]),
      isHidden: (file) => hiding.isHidden(file),
    });
    mkdirSync(mirror, { recursive: true });
    const usual = network.variables(containedVariables(process.env, realPathOf(home) ?? home));
    for (const [at, entry] of privateEntries(places, usual, mirror)) {
      const state = entry.kind === "text" ? ({ kind: "file", bytes: Buffer.from(entry.text) } as const) : entry;
      // What a command has put in its place stays.
      orUndefined(() => atEntry({ root: "/", base: mirror }, at, (place) => writeAt(place, state), true));
    }
    // An agent must find its own folders, whatever a command has left there.
    for (const [at, place] of places) {
      if (place.kind !== "kept" || !agent?.folders.some(({ source }) => source === place.source)) continue;
      const link = (entry: string): true => (removeAt(entry), symlinkSync(place.source, entry), true);
      if (!atEntry({ root: "/", base: mirror }, at, link, true) && place.takesWrites)
        throw new Error(`the agent cannot be given its own ${at}, since a folder above it is a link or a file there`);
    }
    const [sealed, ofHost] = [restoreSettings(stored), hostAccess(places)];
    const copies = new Set([...stored.areas, ...stored.gitAreas].map(({ base }) => base));
    const files = {
      sealed,
      outlet: own,
      readable: [...ofHost.readable, stored.at("hidden")],
      writable: [...ofHost.writable, ...copies, mirror],
      hidden: [...ofHost.hidden, store],
    };
    const launcher = await portableLauncher(files, inside.ports.proxy, stored.at("launch"), trees);
    const sandbox = await network.around(own, (proxy, setup) => {
      const services = new Map([["proxy", proxy]]);
      return Sandbox.start((command) => launcher(withFoldersClosed(trees, command)), {
        setup,
        own,
        services,
        access,
        written: stored.folder,
        maxWrittenBytes,
      });
    });
    const variables = {
      ...variablesForCopy(stored, privateVariables(usual, mirror)),
      TMPDIR: path.join(own, "tmp"),
      // Zsh keeps its here-documents in /tmp, whatever TMPDIR says.
      TMPPREFIX: path.join(own, "tmp", "zsh"),
    };
    return new CopySandbox(sandbox, variables, launcher, own, new Map(sealed.map((file) => [file, stampAt(file)])));
  }

  /** On Linux, a file that was replaced from outside is no longer read-only inside. */
  get isSealed(): boolean {
    return [...this.seals].every(([file, stamp]) => stampAt(file) === stamp);
  }

  /** The words that start a program of Assent's own in a second sandbox like this one. */
  wordsFor(program: string): string[] {
    // It may lie where the sandbox cannot read.
    const copy = path.join(this.own, "program");
    if (!statsOf(copy)) copyFileSync(program, copy);
    const launch = this.launcher([copy]);
    return [launch.program, ...launch.args];
  }
}

/** On Linux an empty folder in memory hides the workspace. It would take a write without an error, and lose it. */
function withFoldersClosed(folders: readonly string[], command: readonly string[]): readonly string[] {
  if (process.platform !== "linux") return command;
  const script = 'while [ "$1" != -- ]; do mkdir -p "$1" && chmod a-w "$1"; shift; done 2> /dev/null; shift; exec "$@"';
  return ["/bin/sh", "-c", script, "sh", ...folders, "--", ...command];
}

async function proxyPort(): Promise<number> {
  if (hasOwnLoopback(process.platform)) return SERVICE_PORTS.proxy;
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
