import { existsSync, lstatSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import which from "which";
import { rewriteFile } from "../../config/edit-settings";
import { readText } from "../../config/text-file";
import { storeHome } from "../../store/locations";
import { HOST_NAMES, type HookHost } from "./hosts";
import { hookEntry, SHELL_VARIABLE } from "./install-command";
import { launcherIn, launcherText, writeLauncher, type Installation } from "./install-launcher";
import { HostSettings } from "./install-settings";

/** These skip a settings file that starts with a byte order mark. */
const SKIPS_MARKED: readonly HookHost[] = ["codex", "copilot"];

export interface Machine {
  readonly home: string;
  readonly store: string;
  readonly platform: NodeJS.Platform;
  readonly environment: NodeJS.ProcessEnv;
  readonly bash: string | undefined;
}

/** One of a host's settings files: the user's own, or with `root` that of a project. */
export interface Target {
  readonly host: HookHost;
  readonly root?: string;
}

export interface SettingsChange {
  readonly file: string;
  readonly before: string;
  readonly after: string;
  /** What to know before agreeing. */
  readonly notes: readonly string[];
}

export function thisMachine(): Machine {
  const { platform, env: environment } = process;
  const bash = platform === "win32" ? null : which.sync("bash", { nothrow: true });
  return { home: homedir(), store: storeHome(), platform, environment, bash: bash ? path.resolve(bash) : undefined };
}

export function settingsFile({ host, root }: Target, { home, environment }: Machine): string {
  if (host === "gemini") return path.resolve(root ?? (environment.GEMINI_CLI_HOME || home), ".gemini/settings.json");
  const own = (variable: string): string => environment[variable] || path.join(home, `.${host}`);
  if (host === "codex") return path.resolve(root ? path.join(root, ".codex") : own("CODEX_HOME"), "hooks.json");
  if (host === "copilot")
    return path.resolve(root ? path.join(root, ".github") : own("COPILOT_HOME"), "hooks/assent.json");
  if (root !== undefined) return path.resolve(root, ".claude/settings.local.json");
  return path.resolve(own("CLAUDE_CONFIG_DIR"), "settings.json");
}

export function isConnected(target: Target, machine: Machine): boolean {
  return read(target, machine).settings.isConnected;
}

export function planInstall(target: Target, machine: Machine): SettingsChange {
  const { host, root } = target;
  const { file, settings } = read(target, machine);
  settings.requireReadable();
  if (SKIPS_MARKED.includes(host) && existsSync(file) && /^[\uFEFF\uFFFD]/.test(readFileSync(file, "utf8")))
    throw new Error(
      `${file}: ${HOST_NAMES[host]} does not read a file with a byte order mark. Save it as plain UTF-8.`,
    );
  const shell = host === "claude" ? settings.valueAt("env", SHELL_VARIABLE) : undefined;
  const addsShell = host === "claude" && shell === undefined && machine.bash !== undefined;
  const hasOtherShell = typeof shell === "string" && !/(^|[\\/])bash(\.exe)?$/.test(shell);
  const launcher = launcherIn(machine.store, machine.platform);
  const entry = hookEntry(host, launcher, machine.platform, addsShell || settings.setsShell);
  let prepared = addsShell ? settings.withValue(["env", SHELL_VARIABLE], machine.bash) : settings;
  if (host === "copilot" && settings.valueAt("version") === undefined) prepared = prepared.withValue(["version"], 1);
  const after = prepared.withHook(entry);
  const notes = [
    addsShell && "Claude Code will run commands in bash, the shell that Assent analyses.",
    hasOtherShell &&
      `${SHELL_VARIABLE} stays as you set it. Assent allows a command by itself only where it runs in bash.`,
    host === "codex" && "Codex skips the hook until you trust it. Start Codex, and review it under /hooks.",
    root !== undefined && "The hook names a path of this machine, so keep the file out of version control.",
    isSwitchedOff(host, settings) && "This file switches the hook off. It will not run until you change that.",
  ].filter((note) => note !== false);
  return { file, before: settings.text, after: after.text, notes };
}

export function planUninstall(target: Target, machine: Machine): SettingsChange {
  const { file, settings } = read(target, machine);
  const after = (settings.setsShell ? settings.withoutShell() : settings).withoutHooks();
  return { file, before: settings.text, after: after.text, notes: [] };
}

export async function applyChange({ file, before, after }: SettingsChange, { store }: Machine): Promise<void> {
  await rewriteFile(file, path.join(store, "host-settings"), (text) => {
    if (text !== before) throw new Error(`${file} changed after it was shown, so it was left as it is. Try again.`);
    return after;
  });
}

/** Hosts' settings name this file, so an update rewrites it and not them. */
export function writeHookLauncher(installation: Installation, store: string, platform: NodeJS.Platform): Promise<void> {
  return writeLauncher(launcherIn(store, platform), launcherText(installation, platform, store), 0o700);
}

export function outcomeOf(host: HookHost, connects: boolean, { file, before, after }: SettingsChange): string {
  const name = HOST_NAMES[host];
  if (before === after) return `${name} is ${connects ? "already" : "not"} connected in ${file}.`;
  return `${connects ? "Connected" : "Disconnected"} ${name}. Restart its open sessions.`;
}

function read(target: Target, machine: Machine): { file: string; settings: HostSettings } {
  const file = settingsFile(target, machine);
  const text = readText(file) ?? "";
  if (!existsSync(file) && lstatSync(file, { throwIfNoEntry: false }))
    throw new Error(`${file} is a link to a file that does not exist.`);
  return { file, settings: new HostSettings(target.host, file, text) };
}

function isSwitchedOff(host: HookHost, settings: HostSettings): boolean {
  if (host !== "gemini") return settings.valueAt("disableAllHooks") === true;
  const disabled = [settings.valueAt("hooksConfig", "disabled")].flat();
  return settings.valueAt("hooksConfig", "enabled") === false || disabled.includes("assent");
}
