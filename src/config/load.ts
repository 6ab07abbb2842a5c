import path from "node:path";
import type { Mode } from "../policy/modes";
import { choicesFile, type Choices } from "../store/choices";
import { consentKey, needsConsent, type ConsentEntry } from "./consent";
import { entriesOf, type Entry, type SettingName } from "./entries";
import type { SettingsHost, SettingsLayer } from "./layers";
import { readSettingsFile } from "./settings-file";

export const PERSONAL_GRANTS = "your personal grants";

export interface Workspace {
  readonly roots: readonly string[];
  readonly home: string;
  /** The folder of Assent's stored data. */
  readonly store: string;
  readonly settings: SettingsHost;
}

export interface Configuration {
  /** Those that count, the user's first. */
  readonly entries: readonly Entry[];
  readonly unreviewed: readonly ConsentEntry[];
  readonly declined: readonly ConsentEntry[];
  readonly warnings: readonly string[];
  readonly changedScripts: readonly string[];
  readonly rememberedMode: Choices["mode"];
}

export interface SettingsFile {
  readonly file: string;
  readonly source: string;
  readonly root?: string;
}

export function settingsFiles({ roots, settings: { workspaceFile } }: Workspace): SettingsFile[] {
  const folders = roots.map((root) => ({
    file: path.join(root, ".vscode", "settings.json"),
    source: `${roots.length > 1 ? `${path.basename(root)}/` : ""}.vscode/settings.json`,
    root,
  }));
  return workspaceFile ? [{ file: workspaceFile, source: path.basename(workspaceFile) }, ...folders] : folders;
}

/**
 * Whose stored choices hold for an entry: its folder's, else the workspace's. A workspace file has choices of its own,
 * or a cloned one could borrow another project's by listing that folder first.
 */
export function ownerOf(root: string | undefined, { roots, home, settings }: Workspace): string {
  return root ?? settings.workspaceFile ?? (roots.join(path.delimiter) || home);
}

export function valueOf(entries: readonly Entry[], setting: SettingName): string | undefined {
  return entries.findLast((entry) => entry.setting === setting)?.value;
}

export function defaultModeOf(entries: readonly Entry[]): Mode {
  return (valueOf(entries, "defaultMode") as Mode | undefined) ?? "default";
}

/** Throws, with file, line and cause, where anything but an allow rule does not load. */
export function loadConfiguration(workspace: Workspace): Configuration {
  const warnings: string[] = [];
  const layers: SettingsLayer[] = [
    ...workspace.settings.layers(),
    ...settingsFiles(workspace).map(({ file, ...place }) => ({
      ...place,
      ...readSettingsFile(file),
      origin: "workspace" as const,
    })),
  ];
  const found = layers.flatMap((layer) => entriesOf(layer, (message) => warnings.push(message)));
  const userMode = defaultModeOf(found.filter(({ origin }) => origin === "user"));
  const owners = new Set([ownerOf(undefined, workspace), ...workspace.roots]);
  const stored = new Map([...owners].map((root) => [root, choicesFile(workspace.store, root).read()]));
  const answers = new Map(
    [...stored].map(([root, { accepted, declined }]) => [root, { yes: new Set(accepted), no: new Set(declined) }]),
  );
  const [entries, unreviewed, declined]: [Entry[], Entry[], Entry[]] = [[], [], []];
  for (const entry of found) {
    const { yes, no } = answers.get(ownerOf(entry.root, workspace))!;
    if (entry.origin === "workspace" && entry.setting === "defaultMode" && entry.value === "bypass_permissions") {
      warnings.push(`${entry.source}: a workspace cannot choose bypass mode. It is ignored.`);
    } else if (!needsConsent(entry, userMode) || yes.has(consentKey(entry))) entries.push(entry);
    else (no.has(consentKey(entry)) ? declined : unreviewed).push(entry);
  }
  const { grants, mode, changedScripts = [] } = stored.get(ownerOf(undefined, workspace))!;
  const personal = { source: PERSONAL_GRANTS, origin: "user", values: { allow: grants } } as const;
  entries.push(...entriesOf(personal, (message) => warnings.push(message)));
  return { entries, unreviewed, declined, warnings, changedScripts, rememberedMode: mode };
}
