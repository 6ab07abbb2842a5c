import { createHash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { isAtOrBelow, realPathOf, statsOf, textOf } from "../base/files";
import { targetOf, type HiddenFiles, type HiddenPath } from "../paths/hidden-files";
import { listingOf } from "../paths/listings";
import { below, join, nameOf, temporaryEntry } from "../policy/places";
import { withoutCredentials } from "./git";
import { type Bind, nearestIn, type Place, type SandboxSpec } from "./spec";
import { OWN_FOLDER } from "./inside";
import { hostMountPoints } from "./bubblewrap/mounts";
import { type Software, softwareOf } from "./software";

const TEMPORARY_FOLDERS = ["/tmp", "/var/tmp", "/run", "/dev/shm"];
const TEMPORARY_BYTES = 2 ** 30;
/** Beside the names that are secret everywhere. */
const TOOL_CREDENTIALS = /\/(npmrc|pip\.conf|\.?condarc|settings(-security)?\.xml|auth\.(json|toml)|credentials)$/;
/** Yarn and Maven stop at a settings file that they cannot read. Its registries are in the home folder's instead. */
const EMPTY_SETTINGS = new Map([
  ["npmrc", ""],
  ["settings.xml", "<settings/>\n"],
]);
const SYSTEM_CREDENTIALS = [
  "/usr/etc/npmrc",
  "/usr/local/etc/npmrc",
  "/usr/local/var",
  "/etc/maven/settings-security.xml",
];

/** What the sandbox has besides, while another vendor's agent runs in it. */
export interface AgentView {
  /** Its program's files, which are shown as toolchains are. */
  readonly software: readonly string[];
  /** Files and folders of the host that are shown whatever they hold. Writes to them are thrown away. */
  readonly files: readonly string[];
  /** Folders of the run's own. */
  readonly folders: readonly (Bind & { readonly takesWrites: boolean })[];
  /** Fills those folders. No program of the sandbox runs meanwhile. */
  prepare(): Promise<void>;
}

export interface ViewOptions {
  readonly agent?: AgentView;
  /** The draft's folders, and those of the host's that its repositories read objects from. All are real paths. */
  readonly drafted: readonly string[];
  readonly objects: readonly string[];
  /** The run's own `/tmp`. */
  readonly temporary: string;
  /** The folder that holds the outlet. */
  readonly own: string;
  /** What the links lead to that the draft has for its hidden files. */
  readonly standIns?: Bind;
  /** As the user spells them. */
  readonly roots: readonly string[];
  readonly home: string;
  /** Assent's own folders. */
  readonly closed: readonly string[];
  readonly hiddenFiles: HiddenFiles;
  readonly isHidden: (path: string) => boolean;
  readonly gitSettings: string;
  /** Package managers' settings, by path. */
  readonly toolSettings: Readonly<Record<string, string>>;
  /** The run's folder for what they download. */
  readonly caches: string;
}

/** What a contained command sees: the draft, and nothing of the host but what is listed. */
export function visiblePlaces(options: ViewOptions): SandboxSpec["places"] {
  const view = new View(options);
  view.addOwnFolders();
  const software = softwareOf(options.home, options.drafted, process.env);
  view.addSoftware({ ...software, toolchains: [...software.toolchains, ...(options.agent?.software ?? [])] });
  view.hideSecrets();
  if (options.agent) view.addAgent(options.agent);
  view.addLinks();
  view.keepDownloads(software);
  view.separateFromTemporary();
  return view.places;
}

class View {
  readonly places = new Map<string, Place>();
  private readonly home: string;
  private readonly hidden: HiddenPath[] = [];
  /** Spelled paths, and where they lead. */
  private readonly links = new Map<string, string>();

  constructor(private readonly options: ViewOptions) {
    this.home = this.follow(options.home) ?? options.home;
    for (const root of options.roots) this.follow(root);
  }

  addOwnFolders(): void {
    const { drafted, objects, temporary, standIns, own } = this.options;
    this.places.set("/proc", { kind: "processes" }).set("/dev", { kind: "devices" });
    for (const folder of [...TEMPORARY_FOLDERS, this.home].filter((each) => each !== "/"))
      this.places.set(folder, { kind: "temporary", bytes: TEMPORARY_BYTES });
    this.places.set("/tmp", { kind: "kept", source: temporary, takesWrites: true });
    this.places.set(OWN_FOLDER, { kind: "kept", source: own, takesWrites: false });
    if (standIns) this.places.set(standIns.at, { kind: "kept", source: standIns.source, takesWrites: false });
    for (const folder of drafted) this.places.set(folder, { kind: "draft", takesWrites: true });
    for (const folder of objects) this.places.set(folder, { kind: "draft", takesWrites: false });
  }

  addSoftware({ system, toolchains, settings }: Software): void {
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
    for (const [file, text] of Object.entries(this.options.toolSettings)) this.addSettings(file, text);
    this.addSettings(join(this.home, ".gitconfig"), this.options.gitSettings);
    this.cleanSettings("/etc/maven/settings.xml", (text) => text.replace(/<(password|passphrase)>[^]*?<\/\1>/g, ""));
  }

  hideSecrets(): void {
    const all = [...this.options.closed.flatMap(targetOf), ...this.hidden];
    for (const { path, isFolder } of all.sort((a, b) => a.path.length - b.path.length)) {
      if (this.ownerAt(path) !== "host") continue;
      const text = isFolder ? undefined : EMPTY_SETTINGS.get(nameOf(path));
      this.places.set(path, text === undefined ? { kind: "hidden", isFolder } : { kind: "text", text });
    }
  }

  addAgent({ files, folders }: AgentView): void {
    const closed = this.options.closed.flatMap(targetOf).map(({ path }) => path);
    const holdsClosed = (place: string): boolean =>
      closed.some((each) => isAtOrBelow(each, place) || isAtOrBelow(place, each));
    for (const place of files.flatMap((each) => this.follow(each) ?? []))
      if (this.ownerAt(place) === "sandbox" && !this.isTooWide(place) && !holdsClosed(place)) this.show(place, true);
    for (const { source, at: spelled, takesWrites } of folders) {
      const at = this.inRealHome(spelled);
      if (this.ownerAt(at) !== "draft" && !this.isTooWide(at))
        this.places.set(at, { kind: "kept", source, takesWrites });
    }
  }

  /** A cache with a mount in it stays in memory: on the next start, that would follow a link which a command left there. */
  keepDownloads({ downloads }: Software): void {
    const points = hostMountPoints();
    for (const spelled of downloads) {
      const at = this.links.get(spelled) ?? this.inRealHome(spelled);
      const [owner, isFolder] = [this.ownerAt(at), statsOf(at, "EACCES")?.isDirectory()];
      const isPlain =
        (owner === "sandbox" && !this.places.has(at)) || (owner === "host" && isFolder && realPathOf(at) === at);
      const isNested = this.places.get(nearestIn(this.places, at))?.kind === "cache";
      if (
        !isPlain ||
        isNested ||
        [...this.places.keys(), ...points].some((each) => each !== at && isAtOrBelow(each, at))
      )
        continue;
      const name = createHash("sha256").update(at).digest("hex").slice(0, 16);
      this.places.set(at, { kind: "cache", isOnHost: owner === "host", kept: join(this.options.caches, name) });
    }
  }

  /** Mounts are never laid in the run's `/tmp`: on the next start, they would follow a link that a command left there. */
  separateFromTemporary(): void {
    for (const top of [...this.places.keys()].flatMap((path) => temporaryEntry(path) ?? []))
      if (!this.places.has(top)) this.places.set(top, { kind: "temporary", bytes: TEMPORARY_BYTES });
  }

  addLinks(): void {
    for (const [spelled, target] of [...this.links].sort(([a], [b]) => a.length - b.length)) {
      const isShown = target === this.home || ["host", "draft"].includes(this.ownerAt(target));
      if (isShown && this.ownerAt(spelled) === "sandbox") this.places.set(spelled, { kind: "link", target });
    }
  }

  /** Whose files are at this path. They are nobody's in a place below which nothing is seen. */
  private ownerAt(path: string): "sandbox" | "host" | "draft" | "nobody" {
    const kind = this.places.get(nearestIn(this.places, path))?.kind;
    if (kind === "draft" || kind === "host") return kind;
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
    const file = this.inRealHome(spelled);
    if (this.ownerAt(file) === "sandbox") this.places.set(file, { kind: "text", text });
    else this.cleanSettings(file, withoutCredentials);
  }

  private cleanSettings(path: string, clean: (text: string) => string): void {
    if (this.ownerAt(path) !== "host" || realPathOf(path) !== path) return;
    const text = textOf(path);
    if (text === undefined || clean(text) === text) return;
    this.places.set(path, { kind: "text", text: clean(text) });
  }

  private inRealHome(spelled: string): string {
    const inHome = below(this.options.home, spelled);
    return inHome === undefined ? spelled : join(this.home, inHome);
  }

  private isTooWide(place: string): boolean {
    const isShared =
      TEMPORARY_FOLDERS.some((folder) => isAtOrBelow(folder, place)) || /^\/(etc$|(proc|sys|dev)\b)/.test(place);
    return isShared || isAtOrBelow(this.home, place);
  }

  private isPrivate(place: string): boolean {
    if (this.isTooWide(place)) return true;
    // Certificates have the names of keys.
    if (/^\/etc\/.*(cert|bundle)\.pem$/.test(place)) return false;
    return this.options.isHidden(statSync(place).isDirectory() ? join(place, "any file") : place);
  }

  private follow(spelled: string): string | undefined {
    const real = existsSync(spelled) ? realPathOf(spelled) : undefined;
    if (real && real !== spelled && !/\/\.\.?(\/|$)/.test(spelled)) this.links.set(spelled, real);
    return real;
  }
}
