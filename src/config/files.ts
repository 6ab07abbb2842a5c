import path from "node:path";
import type { Variables } from "../policy/secret-text";
import { choicesFile, type ChoicesFile } from "../store/choices";
import { workspaceStore } from "../store/locations";
import { entriesOf, type ConfigEntry } from "./entries";
import type { ParsedFile, SettingsHost, SettingsLayer } from "./layers";
import type { Surface } from "./options";
import { parseSettings } from "./settings-file";
import { readText } from "./text-file";
import { parseYaml } from "./yaml-file";

export interface ProjectLocation {
  readonly roots: readonly string[];
  readonly home: string;
  /** The folder of Assent's stored data. */
  readonly store: string;
  readonly settings: SettingsHost;
  /** Only the editor remembers its mode. A library has no surface. */
  readonly surface?: Surface;
  readonly environment?: Variables;
}

export interface ConfigFile extends Pick<SettingsLayer, "source" | "origin" | "root"> {
  readonly file: string;
}

// A file under the other ending must not be passed over in silence.
const YAML_NAMES = ["config.yaml", "config.yml"];

/** The files that may hold options, in the order in which they are read. */
export function configFiles({ roots, home, store, settings }: ProjectLocation): ConfigFile[] {
  const { workspaceFile, configFile } = settings;
  const users = YAML_NAMES.map((name) => path.join(store, name)).map((file) => ({
    file,
    source: fromHome(file, home),
    origin: "user" as const,
  }));
  const folders = filesInFolders(roots, [".vscode/settings.json", ...YAML_NAMES.map((name) => `.assent/${name}`)]);
  const named =
    configFile === undefined ? [] : [{ file: path.resolve(configFile), source: configFile, origin: "user" as const }];
  const own = [...users, ...named].map(({ file }) => file);
  return [
    ...users,
    ...(workspaceFile
      ? [{ file: workspaceFile, source: path.basename(workspaceFile), origin: "workspace" as const }]
      : []),
    ...folders.filter(({ file }) => !own.includes(file)),
    ...named,
  ];
}

export function filesInFolders(roots: readonly string[], names: readonly string[]): ConfigFile[] {
  return roots.flatMap((root) =>
    names.map((name) => ({
      file: path.join(root, name),
      source: `${roots.length > 1 ? `${path.basename(root)}/` : ""}${name}`,
      origin: "workspace",
      root,
    })),
  );
}

export function variablesFile({ store }: ProjectLocation): string {
  return path.join(store, ".env");
}

export function fromHome(file: string, home: string): string {
  return file.startsWith(home + path.sep) ? `~${file.slice(home.length).replaceAll(path.sep, "/")}` : file;
}

export function parseFile({ file, source }: ConfigFile, text = readText(file)): ParsedFile {
  if (text === undefined) return { values: {} };
  return /(settings\.json|\.code-workspace)$/i.test(file) ? parseSettings(text, source) : parseYaml(text, source);
}

/** The entries of a file, or of another text for it. An allow rule that cannot be read is passed over. */
export function entriesIn(place: ConfigFile, text?: string, surface?: Surface): ConfigEntry[] {
  return entriesOf({ ...place, ...parseFile(place, text) }, () => undefined, surface);
}

/**
 * Whose stored choices hold for an entry: its folder's, else the workspace's. A workspace file has choices of its own,
 * or a cloned one could borrow another project's by listing that folder first.
 */
export function ownerOf(root: string | undefined, { roots, home, settings }: ProjectLocation): string {
  return root ?? settings.workspaceFile ?? (roots.join(path.delimiter) || home);
}

export function choicesOf(root: string | undefined, location: ProjectLocation): ChoicesFile {
  return choicesFile(location.store, ownerOf(root, location));
}

/** The path in the store that is locked while such a file is rewritten. */
export function settingsLock({ origin, root }: Pick<ConfigFile, "origin" | "root">, location: ProjectLocation): string {
  const { store } = location;
  return path.join(origin === "user" ? store : workspaceStore(store, ownerOf(root, location)), "settings");
}
