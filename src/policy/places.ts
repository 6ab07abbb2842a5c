import type { FilePath } from "./effects";

/** Where a policy applies. All paths are in the form of `FilePath`. */
export interface Places {
  readonly roots: readonly FilePath[];
  readonly home: FilePath;
  /** Assent's own stored data. */
  readonly store: FilePath;
  readonly platform: PlatformFacts;
  /** Whether the workspace's volume takes `A` and `a` for one name. */
  readonly ignoresCase: boolean;
  /**
   * Links with a secret or protected name, at the top of a workspace folder or of the home folder. A place that a
   * variable has moved counts as such a link.
   */
  readonly sensitiveLinks: readonly FilePath[];
  /** The same, among the settings files and git's hooks. */
  readonly settingsLinks: readonly FilePath[];
  /** Follows the links in an absolute path. */
  real(path: string): string;
}

export interface PlatformFacts {
  readonly windows: boolean;
  /** Its own tools are those of BSD, and its bash is 3.2. */
  readonly bsd?: boolean;
  /** Installed software, which may be read. */
  readonly software: RegExp;
  /** Folders that the system itself links elsewhere. */
  readonly aliases: Readonly<Record<string, string>>;
}

// `etc` and `var` below a prefix hold configuration and data, not software.
const UNIX_SOFTWARE =
  /^\/(usr|bin|sbin|lib|lib32|lib64|opt\/homebrew|nix\/store|Library\/Developer|System\/Library)(\/|$)(?!(local\/)?(etc|var|home)(\/|$))/;

const PLATFORMS = {
  linux: { windows: false, software: UNIX_SOFTWARE, aliases: {} },
  darwin: {
    windows: false,
    bsd: true,
    software: UNIX_SOFTWARE,
    aliases: { "/tmp": "/private/tmp", "/var": "/private/var", "/etc": "/private/etc" },
  },
  win32: { windows: true, software: /^[a-z]:\/program files( \(x86\))?(\/|$)/i, aliases: {} },
} satisfies Record<string, PlatformFacts>;

export function platformFacts(platform: string): PlatformFacts {
  return platform === "darwin" || platform === "win32" ? PLATFORMS[platform] : PLATFORMS.linux;
}

export function parentOf(path: string): string {
  const parent = path.slice(0, path.lastIndexOf("/"));
  return parent.includes("/") ? parent : `${parent}/`;
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function join(folder: string, name: string): string {
  if (name === "") return folder;
  return folder.endsWith("/") ? folder + name : `${folder}/${name}`;
}

/** The part of `path` below `folder`: empty for the folder itself, `undefined` for a path outside it. */
export function below(folder: string, path: string, ignoreCase = false): string | undefined {
  const starts = ignoreCase ? path.toLowerCase().startsWith(folder.toLowerCase()) : path.startsWith(folder);
  if (!starts) return undefined;
  if (path.length === folder.length || folder.endsWith("/")) return path.slice(folder.length);
  return path[folder.length] === "/" ? path.slice(folder.length + 1) : undefined;
}

/** The same path below the other folder of the first pair that holds it. One that climbs with `..` stays as it is. */
export function moved<Side extends string>(
  path: string,
  pairs: readonly Readonly<Record<Side, string>>[],
  from: Side,
  to: Side,
): string {
  const pair = pairs.find((each) => below(each[from], path) !== undefined);
  return pair && !/\/\.\.(\/|$)/.test(path) ? pair[to] + path.slice(pair[from].length) : path;
}

/** The workspace folder that really holds this path. */
export function rootOf(path: string, places: Places): FilePath | undefined {
  return places.roots.find((root) => below(root.real, path, places.ignoresCase) !== undefined);
}

/** Whether it is in a workspace folder, by that folder's real path or by the one given. */
export function isInWorkspace(path: string, { roots }: Places): boolean {
  return roots.some(({ real, spelled }) => (below(real, path) ?? below(spelled, path)) !== undefined);
}

/** A sandbox has one of its own. */
export const TEMPORARY = "/tmp";

/** The file or folder directly in `/tmp` that is, or holds, this path. */
export function temporaryEntry(path: string): string | undefined {
  const name = below(TEMPORARY, path)?.split("/", 1)[0];
  return name ? join(TEMPORARY, name) : undefined;
}

/** A path as people write it: relative to the workspace, from `~`, or in full. */
export function shortPath(path: string, places: Places): string {
  const root = rootOf(path, places);
  if (root) return below(root.real, path, places.ignoresCase) || ".";
  const inHome = below(places.home.real, path, places.ignoresCase);
  return inHome === undefined ? path : join("~", inHome);
}
