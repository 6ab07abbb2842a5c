import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { scratchFolder } from "../project";

/** Everything that an editor stores, kept apart from the user's own. */
export interface Profile {
  readonly folder: string;
  readonly home: string;
  readonly assentHome: string;
  readonly settingsFile: string;
  readonly extensions: string;
  readonly args: readonly string[];
  readonly env: Record<string, string>;
}

const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.colorTheme": "Default Dark Modern",
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "json.schemaDownload.enable": false,
  "npm.fetchOnlinePackageInfo": false,
  "typescript.disableAutomaticTypeAcquisition": true,
};

export const DESKTOP_ARGS = [
  "--skip-welcome",
  "--skip-release-notes",
  "--disable-updates",
  "--use-inmemory-secretstorage",
];

// What programs and a desktop session need. Keys, and the variables of an editor that we run inside, stay out.
const INHERITED =
  /^(PATH|PATHEXT|SHELL|COMSPEC|SYSTEM(ROOT|DRIVE)|WINDIR|PROGRAM.*|TE?MP|TMPDIR|USER|USERNAME|LOGNAME|LANG|LC_.*|(WAYLAND_)?DISPLAY|XAUTHORITY|XDG_RUNTIME_DIR|DBUS_SESSION_BUS_ADDRESS)$/i;

export function createProfile(settings: object = {}, variables: Record<string, string> = {}): Profile {
  const folder = scratchFolder();
  const home = path.join(folder, "home");
  const assentHome = path.join(home, ".assent");
  const userData = path.join(folder, "data");
  const settingsFile = path.join(userData, "User", "settings.json");
  const extensions = path.join(folder, "extensions");
  mkdirSync(home);
  mkdirSync(path.dirname(settingsFile), { recursive: true });
  writeFileSync(settingsFile, JSON.stringify({ ...QUIET_SETTINGS, ...settings }, null, 2));
  const inherited = Object.entries(process.env).filter((entry): entry is [string, string] => INHERITED.test(entry[0]));
  return {
    folder,
    home,
    assentHome,
    settingsFile,
    extensions,
    args: ["--user-data-dir", userData, "--extensions-dir", extensions],
    env: {
      ...Object.fromEntries(inherited),
      HOME: home,
      USERPROFILE: home,
      ASSENT_HOME: assentHome,
      // Keeps our PATH. The editor would take that of a login shell, which in the scratch home may lack Node.
      VSCODE_CLI: "1",
      EXTENSIONS_GALLERY: "{}",
      npm_config_update_notifier: "false",
      ...variables,
    },
  };
}
