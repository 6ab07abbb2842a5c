import { existsSync, statSync } from "node:fs";
import { isAtOrBelow, realPathOf, statsOf, textOf } from "../base/files";
import { targetOf, type HiddenFiles, type HiddenPath, type Hiding } from "../paths/hidden-files";
import { listingOf } from "../paths/listings";
import { below, join } from "../policy/places";
import { gitPlacesOf, withoutCredentials } from "./git";
import { nearestIn, type Overlay, type Place, type SandboxSpec } from "./spec";
import { softwareOf } from "./software";

const TEMPORARY_FOLDERS = ["/tmp", "/var/tmp", "/run", "/dev/shm"];
const TEMPORARY_BYTES = 2 ** 30;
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
  readonly isHidden: (path: string) => boolean;
  readonly gitSettings: string;
}

/** What a contained command sees: nothing of the host but what is listed. */
export async function visiblePlaces(options: ViewOptions): Promise<Hiding & Pick<SandboxSpec, "places">> {
  const view = new View(options);
  view.addOwnFolders();
  view.addWorkspace();
  view.addSoftware();
  const hiding = await view.hideSecrets();
  view.addLinks();
  return { ...hiding, places: view.places };
}

class View {
  readonly places = new Map<string, Place>();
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
    this.places.set("/proc", { kind: "processes" }).set("/dev", { kind: "devices" });
    for (const folder of [...TEMPORARY_FOLDERS, this.home].filter((each) => each !== "/"))
      this.places.set(folder, { kind: "temporary", bytes: TEMPORARY_BYTES });
  }

  addWorkspace(): void {
    for (const overlay of this.options.overlays) this.places.set(overlay.root, { kind: "overlay", overlay });
    for (const place of this.options.roots
      .flatMap((root) => gitPlacesOf(realPathOf(root) ?? root))
      .filter((each) => !this.holdsOwnFiles(each))) {
      if (this.ownerAt(place) !== "host") this.gitFolders.push(place);
      this.show(place, false);
    }
  }

  addSoftware(): void {
    const { system, toolchains, settings } = softwareOf(this.options.home, this.roots, process.env);
    for (const places of [system, toolchains]) {
      const found = places.flatMap((place) => this.follow(place) ?? []).sort((a, b) => a.length - b.length);
      for (const place of found) {
        if (this.ownerAt(place) !== "sandbox" || this.isPrivate(place)) continue;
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
    for (const { path, isFolder } of all.filter((each) => !this.isCovered(each))) {
      // A write is dropped only for a file that is hidden by its own name, not by a link's.
      const mayBeReplaced = !isFolder && this.options.isHidden(path);
      if (this.ownerAt(path) === "host") this.places.set(path, { kind: "hidden", isFolder, mayBeReplaced });
    }
    for (const file of new Set([...found.gitSettings, ...this.gitFolders.map((folder) => join(folder, "config"))]))
      this.cleanSettings(file, withoutCredentials);
    return found;
  }

  addLinks(): void {
    for (const [spelled, target] of [...this.links].sort(([a], [b]) => a.length - b.length)) {
      const isShown = target === this.home || this.ownerAt(target) === "host";
      if (isShown && this.ownerAt(spelled) === "sandbox") this.places.set(spelled, { kind: "link", target });
    }
  }

  /** Whose files are at this path. They are nobody's in a place below which nothing is seen. */
  private ownerAt(path: string): "sandbox" | "host" | "nobody" {
    const kind = this.places.get(nearestIn(this.places, path))?.kind;
    if (kind === "overlay" || kind === "host") return "host";
    return kind === "hidden" || kind === "text" || kind === "link" ? "nobody" : "sandbox";
  }

  /** Returns whether it is a folder. */
  private show(place: string, takesWrites: boolean): boolean {
    const stats = statSync(place);
    if (stats.isDirectory() || stats.isFile()) this.places.set(place, { kind: "host", takesWrites });
    return stats.isDirectory();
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
    if (this.ownerAt(file) === "sandbox") this.places.set(file, { kind: "text", text });
    else if (!this.roots.some((root) => isAtOrBelow(file, root))) this.cleanSettings(file, withoutCredentials);
  }

  private cleanSettings(path: string, clean: (text: string) => string): void {
    if (this.ownerAt(path) !== "host" || realPathOf(path) !== path) return;
    const text = textOf(path);
    if (text === undefined || clean(text) === text || this.isCovered({ path, isFolder: false })) return;
    this.places.set(path, { kind: "text", text: clean(text) });
  }

  /** Whether kept output has taken this path's place. A mount there would follow a link that a command made. */
  private isCovered({ path, isFolder }: HiddenPath): boolean {
    const overlay = this.options.overlays.find(({ root }) => isAtOrBelow(path, root));
    const names = overlay ? below(overlay.root, path)!.split("/") : [];
    return (overlay?.layers ?? []).some((layer) => {
      let at = layer;
      for (const [index, name] of names.entries()) {
        const stats = statsOf((at = join(at, name)), "ENAMETOOLONG");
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
      TEMPORARY_FOLDERS.some((folder) => isAtOrBelow(folder, place)) || /^\/(etc$|(proc|sys|dev)\b)/.test(place);
    if (isShared || isAtOrBelow(this.home, place)) return true;
    // Certificates have the names of keys.
    if (/^\/etc\/.*(cert|bundle)\.pem$/.test(place)) return false;
    return this.options.isHidden(statSync(place).isDirectory() ? join(place, "any file") : place);
  }

  private holdsOwnFiles(place: string): boolean {
    return [this.home, ...this.roots].some((folder) => isAtOrBelow(folder, place));
  }

  private follow(spelled: string): string | undefined {
    const real = existsSync(spelled) ? realPathOf(spelled) : undefined;
    if (real && real !== spelled && !/\/\.\.?(\/|$)/.test(spelled)) this.links.set(spelled, real);
    return real;
  }
}
