import { existsSync } from "node:fs";
import path from "node:path";
import { isRecord } from "../../base/records";
import { filesInFolders, fromHome, type ProjectLocation } from "../files";
import { jsonValues } from "../settings-file";
import { readText } from "../text-file";
import type { ImportSource, SourceFile } from "./translation";

export const PRODUCTS = { claude: "Claude Code", vscode: "VS Code" } as const;

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "/Library/Application Support/ClaudeCode",
  win32: "C:\\Program Files\\ClaudeCode",
};

/** The settings files that exist. `editorSettings` is the user's settings.json, where the editor says where that is. */
export function importSources(
  location: ProjectLocation,
  editorSettings = usualEditorSettings(location),
): ImportSource[] {
  const { roots, home, environment = {}, settings } = location;
  const outside = (product: ImportSource["product"], scope: ImportSource["scope"], file: string): ImportSource => ({
    product,
    scope,
    file,
    label: fromHome(file, home),
  });
  const inside = (product: ImportSource["product"], name: string): ImportSource[] =>
    filesInFolders(roots, [name]).map(({ file, source, root }) => ({
      product,
      scope: "workspace",
      file,
      label: source,
      root,
    }));
  const users = path.join(environment.CLAUDE_CONFIG_DIR || path.join(home, ".claude"), "settings.json");
  const managed = path.join(MANAGED_FOLDERS[process.platform] ?? "/etc/claude-code", "managed-settings.json");
  return [
    ...inside("claude", ".claude/settings.json").filter(({ file }) => file !== users),
    ...inside("claude", ".claude/settings.local.json").map((source) => ({ ...source, isLocal: true })),
    outside("claude", "user", users),
    outside("claude", "managed", managed),
    ...inside("vscode", ".vscode/settings.json"),
    ...(settings.workspaceFile ? [outside("vscode", "workspace", settings.workspaceFile)] : []),
    outside("vscode", "user", editorSettings),
  ].filter(({ file }) => existsSync(file));
}

function usualEditorSettings({ home, environment = {} }: ProjectLocation): string {
  const folders: Partial<Record<NodeJS.Platform, string>> = {
    darwin: path.join(home, "Library/Application Support"),
    win32: environment.APPDATA ?? path.join(home, "AppData/Roaming"),
  };
  const folder = folders[process.platform] ?? (environment.XDG_CONFIG_HOME || path.join(home, ".config"));
  return path.join(folder, "Code/User/settings.json");
}

/** Throws on a syntax error: the part that would be lost may hold a restriction. */
export function readSource(source: ImportSource): SourceFile {
  const text = readText(source.file);
  if (text === undefined) throw new Error(`${source.label} does not exist.`);
  const whole = jsonValues(text, source.label);
  const values = source.file.endsWith(".code-workspace") ? whole.settings : whole;
  return { ...source, values: isRecord(values) ? values : {} };
}
