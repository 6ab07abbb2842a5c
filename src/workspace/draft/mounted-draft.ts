import { closeSync, existsSync, mkdirSync, openSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { isAtOrBelow, realPathOf, statsOf, textOf } from "../../base/files";
import { removeTree } from "../../base/remove-tree";
import { TEMPORARY, temporaryEntry } from "../../policy/places";
import type { Ending } from "../../processes/ending";
import { runCommand } from "../../processes/run-command";
import type { CommandRun } from "../../processes/supervise";
import type { SharedAccess } from "../../sandbox/access";
import { launchOf, type OverlayLaunch } from "../../sandbox/bubblewrap/commands";
import { IN_OVERLAYS } from "../../sandbox/inside";
import type { Service } from "../../sandbox/outlet";
import { personalGitSettings } from "../../sandbox/git";
import { SandboxNetwork } from "../../sandbox/proxy/network";
import { Sandbox } from "../../sandbox/sandbox";
import type { Bind } from "../../sandbox/spec";
import { containedVariables } from "../../sandbox/variables";
import { visiblePlaces } from "../../sandbox/view";
import { type Area, inFolder } from "./confined";
import { objectFolders, settingsFiles } from "./git-copy";
import { HostPrograms } from "./host-programs/host-programs";
import { STAND_IN_FOLDER } from "./host-programs/stand-ins";
import { Masks } from "./masks";
import { outermost } from "./repositories";
import { hostVariables, type RunningDraft, type RunOptions } from "./running-draft";
import { areaOf, type StoredDraft } from "./stored-draft";
import { hiddenFilesFor, type Hiding } from "./survey";

/** A draft at the workspace's own path, for as long as its sandbox runs. */
export class MountedDraft implements RunningDraft {
  hostCommands = 0;

  private constructor(
    private readonly stored: StoredDraft,
    private readonly options: RunOptions,
    readonly sandbox: Sandbox<OverlayLaunch>,
    private readonly network: SandboxNetwork,
    private readonly masks: Masks,
    readonly areas: readonly Area[],
    private readonly gitMounts: readonly string[],
    /** Resolves once the overlays are gone, and the draft can be mounted again. */
    private readonly ended: Promise<void>,
  ) {}

  /** `hidden` are the secret and restricted paths in its shared folders. */
  static async start(
    stored: StoredDraft,
    options: RunOptions,
    hiding: Hiding,
    hidden: readonly string[],
    access: SharedAccess,
  ): Promise<MountedDraft> {
    const { roots, home, store, maxWrittenBytes, agent } = options;
    const { trees } = stored.record;
    const masks = new Masks(stored);
    try {
      const [gitSettings, network] = await Promise.all([
        personalGitSettings(home, trees[0]!),
        SandboxNetwork.read(home, trees, access, IN_OVERLAYS),
        masks.lay(hidden),
        agent?.prepare(),
      ]);
      const overlays = stored.areas.map(({ root, base: upper }, index) => {
        return { root, layers: masks.layersOf(root), upper, work: stored.at("work", index) };
      });
      // A mount would follow a link that a command has put in the place of a folder.
      const gitAreas = stored.gitAreas.filter(({ root }) => {
        const tree = areaOf(stored.areas, root);
        return existsSync(root) && (!tree || inFolder(tree, root, () => true));
      });
      const drafted = outermost([...trees, ...gitAreas.map(({ root }) => root)]);
      const real = drafted.map((source) => ({ source, at: stored.realNameOf(source) }));
      for (const folder of [stored.at("tmp"), ...overlays.map(({ work }) => work), ...real.map(({ at }) => at)])
        mkdirSync(folder, { recursive: true });
      const places = visiblePlaces({
        ...{ drafted, roots, home, agent, gitSettings, closed: [store], temporary: stored.at("tmp") },
        own: stored.at("own"),
        toolSettings: network.files,
        caches: stored.at("caches"),
        standIns: { source: masks.standIns, at: stored.realFolder },
        objects: objectFolders(stored).filter(
          (at) => !at.startsWith(stored.folder) || real.some((each) => isAtOrBelow(at, each.at)),
        ),
        hiddenFiles: hiddenFilesFor(hiding, [...trees, home]),
        isHidden: (file) => hiding.isHidden(file),
      });
      markAsHosts(stored, [...places.keys()]);
      const mounts = { overlays, binds: [...real, ...gitAreas.map(({ root, base }) => ({ source: base, at: root }))] };
      const limits = { written: stored.folder, maxWrittenBytes };
      const services = new Map<string, Service>();
      const own = stored.at("own");
      await removeTree(own);
      // Nothing calls before the first command.
      const surroundings = {
        words: (at: string) => mounted.hostProgramWords(at),
        sandboxVariables: () => mounted.sandboxVariables(),
      };
      services.set("program", new HostPrograms(stored, access, surroundings).service);
      const sandbox = await network.around(own, (proxy, setup) => {
        services.set("proxy", proxy);
        const launcher = (command: readonly string[]): OverlayLaunch =>
          launchOf({ mounts, places }, command, stored.at("launch"));
        return Sandbox.start(launcher, { ...limits, own, services, access, setup });
      });
      // An open folder stays the draft's, where a process id could come to mean another process.
      const handles = trees.map((tree) => openSync(sandbox.launch.mounted(tree), "r"));
      const areas = trees.map((root, index) => ({ root, base: `/proc/self/fd/${handles[index]}` }));
      const ended = sandbox.ended.then(() => (masks.close(), handles.forEach((handle) => closeSync(handle))));
      const mounted: MountedDraft = new MountedDraft(
        stored,
        options,
        sandbox,
        network,
        masks,
        areas,
        gitAreas.map(({ root }) => root),
        ended,
      );
      return mounted;
    } catch (error) {
      masks.close();
      throw error;
    }
  }

  get temporary(): Area {
    return { root: TEMPORARY, base: this.stored.at("tmp") };
  }

  get isRunning(): boolean {
    return this.sandbox.isRunning;
  }

  maskNewFiles(): void {
    this.masks.refresh();
  }

  layStandIns(): void {
    this.masks.standIn();
  }

  stop(): Promise<void> {
    void this.sandbox.stop();
    return this.ended;
  }

  run(command: CommandRun): Promise<Ending> {
    return this.sandbox.run({ ...command, variables: this.sandboxVariables() });
  }

  sandboxVariables(): NodeJS.ProcessEnv {
    const variables = this.network.variables(containedVariables(process.env, this.options.home));
    return { ...variables, PATH: `${STAND_IN_FOLDER}:${variables.PATH ?? "/usr/bin:/bin"}` };
  }

  runOnHost(command: CommandRun, programs: readonly string[], isOwn: (file: string) => boolean): Promise<Ending> {
    const { stored } = this;
    const settings = settingsFiles(stored) ?? [];
    const binds = [
      ...this.hostBinds([...command.args, ...settings.map((file) => textOf(file))], isOwn),
      ...settings.map((at) => ({ source: stored.realNameOf(at), at, isReadOnly: true })),
    ];
    const [program, ...args] = [...this.sandbox.launch.onHost(command.folder, binds), command.program, ...command.args];
    this.hostCommands++;
    return runCommand({
      ...command,
      program: program!,
      args,
      startsIn: "/",
      variables: hostVariables(stored, programs),
    }).finally(() => this.hostCommands--);
  }

  /** The words before a host program that code in the sandbox has called, and which no link of that code's may mislead. */
  hostProgramWords(folder: string): string[] {
    const { stored, areas } = this;
    const isOwn = (entry: string): boolean =>
      !stored.record.hostTemporaries.includes(entry) && statsOf(stored.at("tmp", path.basename(entry))) !== undefined;
    return this.sandbox.launch.onHost(folder, this.hostBinds([], isOwn), [
      TEMPORARY,
      ...areas.map(({ root }) => root),
      ...this.gitMounts,
    ]);
  }

  searching(program: string, folder: string): { words: string[]; startsIn: string } {
    const tree = areaOf(this.areas, folder)?.root;
    const files = tree === undefined ? { source: this.stored.at("tmp"), at: TEMPORARY } : { source: tree, at: tree };
    return { words: this.sandbox.launch.onlyReading(folder, files, program), startsIn: "/" };
  }

  /** The run's `/tmp`, with those of the host's entries there that these texts or the variables name. */
  private hostBinds(texts: readonly (string | undefined)[], isOwn: (file: string) => boolean): Bind[] {
    const { stored, options } = this;
    const mentioned = [...texts, ...Object.values(process.env)].join(" ").match(/\/tmp\/[\w.@+-]+/g) ?? [];
    const named = [...stored.record.trees, options.home, options.store, ...mentioned];
    const entries = new Set(named.flatMap((file) => temporaryEntry(realPathOf(file) ?? "") ?? []));
    const ofHost = [...entries].filter((entry) => !isOwn(entry));
    markAsHosts(stored, ofHost);
    const temporary = { source: stored.at("tmp"), at: TEMPORARY };
    return [temporary, ...ofHost.map((at) => ({ source: at, at })), ...ownedSshSettings(stored)];
  }
}

/** Mounting leaves an empty name in the run's `/tmp`, which must not pass for a file of its own. */
function markAsHosts(stored: StoredDraft, paths: readonly string[]): void {
  const known = stored.record.hostTemporaries;
  const all = new Set([...known, ...paths.flatMap((file) => temporaryEntry(file) ?? [])]);
  if (all.size > known.length) stored.save({ hostTemporaries: [...all] });
}

/** Among the draft's mounts, root's files show as nobody's, and ssh refuses such settings. It gets the user's own copies. */
function ownedSshSettings(stored: StoredDraft): Bind[] {
  const [at, source] = ["/etc/ssh/ssh_config.d", stored.at("launch", "ssh")];
  if (!statsOf(at)?.isDirectory()) return [];
  if (mkdirSync(source, { recursive: true, mode: 0o700 }) !== undefined)
    for (const name of readdirSync(at))
      writeFileSync(path.join(source, name), textOf(path.join(at, name)) ?? "", { mode: 0o600 });
  return [{ source, at }];
}
