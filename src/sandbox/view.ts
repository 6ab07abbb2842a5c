import { existsSync, statSync } from "node:fs";
import { realPathOf, targetOf, type HiddenFiles, type HiddenPath, type Hiding } from "../paths/hidden-files";
import { listingOf } from "../paths/listings";
import { statsOf } from "../paths/resolver";
import { textOf } from "../paths/text-of";
import { below, join } from "../policy/places";
import { overlayArguments, ownsKernelFiles } from "./bubblewrap";
import { gitPlacesOf, withoutCredentials } from "./git";
import { MaskLayer } from "./masks";
import { hostMountPoints, hostSockets, isWithin, Mounts } from "./mounts";
import type { Overlay } from "./overlay";
import { softwareOf } from "./software";

const TEMPORARY_FOLDERS = ["/tmp", "/var/tmp", "/run", "/dev/shm"];
const TEMPORARY_BYTES = 2 ** 30;
/** Tools pass a mount by where a mask makes them fail, so the files nearest the top, such as `.env`, get mounts. */
const MOUNTED_SECRETS = 8;
/** Beside the names that are secret everywhere. */
const TOOL_CREDENTIALS = /\/(npmrc|pip\.conf|\.?condarc|settings(-security)?\.xml|auth\.(json|toml)|credentials)$/;
const SYSTEM_CREDENTIALS = [
  "/usr/etc/npmrc",
  "/usr/local/etc/npmrc",
  "/usr/local/var",
  "/etc/maven/settings-security.xml",
];

export interface ViewOptions {
  readonly overlays: readonly Overlay[];
  /** As the user spells them. */
  readonly roots: readonly string[];
  readonly home: string;
  /** Assent's own folders. */
  readonly closed: readonly string[];
  readonly hiddenFiles: HiddenFiles;
  /** A private folder, which is removed when the command has ended. */
  readonly scratch: string;
  readonly isHidden: (path: string) => boolean;
  readonly gitSettings: string;
  /** Saves a text outside the sandbox, and returns the file's path. */
  readonly save: (text: string) => string;
}

/** The arguments that build what a contained command sees: nothing of the host but what is listed. */
export async function viewArguments(options: ViewOptions): Promise<{ args: string[] } & Pick<Hiding, "existed">> {
  const view = new View(options);
  view.addOwnFolders();
  view.addWorkspace();
  view.addSoftware();
  const { existed } = await view.hideSecrets();
  return { args: view.finish(), existed };
}

class View {
  private readonly mounts = new Mounts();
  private readonly mountPoints = hostMountPoints();
  private readonly home: string;
  private readonly roots: readonly string[];
  private readonly gitFolders: string[] = [];
  private readonly hidden: HiddenPath[] = [];
  /** Spelled paths, and where they lead. */
  private readonly links = new Map<string, string>();

  constructor(private readonly options: ViewOptions) {
    this.home = this.follow(options.home) ?? options.home;
    this.roots = options.overlays.map(({ root }) => root);
    for (const root of options.roots) this.follow(root);
  }

  addOwnFolders(): void {
    this.mounts.add("/proc", "own", ["--proc", "/proc"], ownsKernelFiles());
    this.mounts.add("/dev", "own", ["--dev", "/dev"], true);
    for (const folder of [...TEMPORARY_FOLDERS, this.home].filter((each) => each !== "/"))
      this.mounts.add(folder, "own", ["--size", String(TEMPORARY_BYTES), "--tmpfs", folder]);
  }

  addWorkspace(): void {
    for (const overlay of this.options.overlays) this.mounts.add(overlay.root, "host", overlayArguments(overlay));
    for (const place of this.options.roots
      .flatMap((root) => gitPlacesOf(realPathOf(root) ?? root))
      .filter((each) => !this.holdsOwnFiles(each))) {
      if (this.mounts.kindAt(place) !== "host") this.gitFolders.push(place);
      this.show(place, false);
    }
  }

  addSoftware(): void {
    const { system, toolchains, settings } = softwareOf(this.options.home, process.env);
    for (const places of [system, toolchains]) {
      const found = places.flatMap((place) => this.follow(place) ?? []).sort((a, b) => a.length - b.length);
      for (const place of found) {
        if (this.mounts.kindAt(place) !== "own" || this.isPrivate(place)) continue;
        if (this.show(place, places === toolchains) && places === toolchains) this.findCredentials(place);
      }
    }
    this.hidden.push(...SYSTEM_CREDENTIALS.flatMap(targetOf));
    for (const file of settings) {
      const text = textOf(file);
      if (text !== undefined && !this.options.isHidden(file)) this.addSettings(file, withoutCredentials(text));
    }
    this.addSettings(join(this.home, ".gitconfig"), this.options.gitSettings);
    this.cleanSettings("/etc/maven/settings.xml", (text) => text.replace(/<(password|passphrase)>[^]*?<\/\1>/g, ""));
  }

  async hideSecrets(): Promise<Hiding> {
    const closed = this.options.closed.flatMap(targetOf);
    const unvisited = [...closed.map(({ path }) => path), this.home];
    const found = await this.options.hiddenFiles.below([...this.roots, ...this.gitFolders], unvisited);
    const all = [...closed, ...this.hidden, ...found.hidden.filter(({ path }) => !this.isPublic(path))].sort(
      (a, b) => a.path.length - b.path.length,
    );
    this.hide(all.filter((each) => !this.isCovered(each)));
    for (const file of new Set([...found.gitSettings, ...this.gitFolders.map((folder) => join(folder, "config"))]))
      this.cleanSettings(file, withoutCredentials);
    return found;
  }

  finish(): string[] {
    for (const [spelled, real] of [...this.links].sort(([a], [b]) => a.length - b.length)) {
      const isShown = real === this.home || this.mounts.kindAt(real) === "host";
      if (isShown && this.mounts.kindAt(spelled) === "own")
        this.mounts.add(spelled, "closed", ["--symlink", real, spelled]);
    }
    return this.mounts.toArguments();
  }

  private hide(paths: readonly HiddenPath[]): void {
    const { overlays, scratch, isHidden } = this.options;
    const masks = new Map(overlays.map((each, at) => [each.root, new MaskLayer(each, join(scratch, `masks-${at}`))]));
    let files = 0;
    for (const [path, isFolder] of new Map(paths.map(({ path, isFolder }) => [path, isFolder]))) {
      const layer = isFolder ? undefined : masks.get(this.mounts.pointOf(path));
      // A mask can be written over. That is dropped only for a file that is hidden by its own name, not by a link's.
      if (!layer || ++files <= MOUNTED_SECRETS || !isHidden(path) || !layer.mask(path))
        this.mounts.close(path, isFolder);
    }
    for (const [root, { masked }] of masks) this.mounts.add(root, "host", overlayArguments(masked));
  }

  /** A socket or a pipe that is seen through an overlay leads nowhere, whereas a read-only bind leaves it open. */
  private show(place: string, writable: boolean): boolean {
    const stats = statSync(place);
    if (!stats.isDirectory() && !stats.isFile()) return false;
    if (stats.isDirectory() && !this.mountPoints.some((point) => below(place, point))) {
      this.mounts.add(place, "host", ["--overlay-src", place, "--tmp-overlay", place], !writable);
      return true;
    }
    this.mounts.add(place, "host", ["--ro-bind", place, place]);
    if (stats.isFile()) return false;
    const sockets = [...hostSockets(), ...this.mountPoints].flatMap((path) => realPathOf(path) ?? []);
    for (const path of sockets)
      if (isWithin(place, path) && statsOf(path)?.isSocket()) this.hidden.push({ path, isFolder: false });
    return true;
  }

  /** Tools keep credentials at the top of their folder or in its `etc`, and so does each version that nvm installs. */
  private findCredentials(toolchain: string): void {
    const versions = listingOf(join(toolchain, "versions/node")).entries.map(({ path }) => path);
    const settings = [toolchain, ...versions].map((folder) => join(folder, "etc"));
    for (const folder of [toolchain, join(toolchain, "conf"), ...settings]) {
      const named = listingOf(folder).entries.filter(({ path }) => TOOL_CREDENTIALS.test(path));
      this.hidden.push(...named.flatMap(({ path }) => targetOf(path)), ...this.options.hiddenFiles.directlyIn(folder));
    }
  }

  private addSettings(spelled: string, text: string): void {
    const inHome = below(this.options.home, spelled);
    const file = inHome === undefined ? spelled : join(this.home, inHome);
    if (this.mounts.kindAt(file) === "own")
      this.mounts.add(file, "closed", ["--ro-bind", this.options.save(text), file]);
    else if (!this.roots.some((root) => isWithin(root, file))) this.cleanSettings(file, withoutCredentials);
  }

  private cleanSettings(path: string, clean: (text: string) => string): void {
    if (this.mounts.kindAt(path) !== "host" || realPathOf(path) !== path) return;
    const text = textOf(path);
    if (text === undefined || clean(text) === text || this.isCovered({ path, isFolder: false })) return;
    this.mounts.add(path, "closed", ["--ro-bind", this.options.save(clean(text)), path]);
  }

  /** Whether kept output has taken this path's place. A mount there would follow a link that a command made. */
  private isCovered({ path, isFolder }: HiddenPath): boolean {
    const overlay = this.options.overlays.find(({ root }) => isWithin(root, path));
    const names = overlay ? below(overlay.root, path)!.split("/") : [];
    return (overlay?.layers ?? []).some((layer) => {
      let at = layer;
      for (const [index, name] of names.entries()) {
        const stats = statsOf((at = join(at, name)));
        if (!stats) return false;
        if (index === names.length - 1 && !isFolder ? !stats.isFile() : !stats.isDirectory()) return true;
      }
      return false;
    });
  }

  /** Python's HTTP clients load this list of authorities on import. It is hidden only along with its package. */
  private isPublic(path: string): boolean {
    return path.endsWith("/certifi/cacert.pem") && !this.options.isHidden(path.replace(/cacert\.pem$/, "core.py"));
  }

  private isPrivate(place: string): boolean {
    const isShared =
      TEMPORARY_FOLDERS.some((folder) => isWithin(place, folder)) || /^\/(etc$|(proc|sys|dev)\b)/.test(place);
    if (isShared || isWithin(place, this.home)) return true;
    // Certificates have the names of keys.
    if (/^\/etc\/.*(cert|bundle)\.pem$/.test(place)) return false;
    return this.options.isHidden(statSync(place).isDirectory() ? join(place, "any file") : place);
  }

  private holdsOwnFiles(place: string): boolean {
    return [this.home, ...this.roots].some((folder) => isWithin(place, folder));
  }

  private follow(spelled: string): string | undefined {
    const real = existsSync(spelled) ? realPathOf(spelled) : undefined;
    if (real && real !== spelled && !/\/\.\.?(\/|$)/.test(spelled)) this.links.set(spelled, real);
    return real;
  }
}
