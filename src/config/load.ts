import { existsSync } from "node:fs";
import path from "node:path";
import { messageOf, orUndefined } from "../base/errors";
import type { ApprovalPolicy } from "../policy/approval-policies";
import { isLooser, type Mode } from "../policy/modes";
import type { Variables } from "../policy/secret-text";
import { choicesFile, type Choices } from "../store/choices";
import { consentEntryOf, consentKey, needsConsent, type ConsentEntry } from "./consent";
import { entriesOf, valueOf, type ConfigEntry } from "./entries";
import {
  configFiles,
  fromHome,
  ownerOf,
  parseFile,
  variablesFile,
  type ConfigFile,
  type ProjectLocation,
} from "./files";
import { isForeignSettings } from "./foreign-settings";
import type { ParsedFile, SettingsLayer } from "./layers";
import { serversInFiles } from "./mcp-files";
import { parseJsonObject } from "./settings-file";
import { readText } from "./text-file";
import { parseVariables, variablesLayer } from "./variables";

export const PERSONAL_GRANTS = "your personal grants";

const PERSONAL_RULES = "your personal rules";

/** The name of the place that `Choices.rules` is. */
export function personalRulesOf(root: string | undefined, { roots }: ProjectLocation): string {
  return root !== undefined && roots.length > 1 ? `${PERSONAL_RULES} for ${path.basename(root)}` : PERSONAL_RULES;
}

export interface Configuration {
  /** Those that count, in the order of their places. */
  readonly entries: readonly ConfigEntry[];
  readonly unreviewed: readonly ConfigEntry[];
  readonly declined: readonly ConfigEntry[];
  /** Those of `entries` that count only because the user accepted them. */
  readonly accepted: readonly ConfigEntry[];
  /** What else the user accepted: skills, and entries of another branch or surface. */
  readonly otherConsents: readonly ConsentEntry[];
  readonly warnings: readonly string[];
  /** Why servers in other agents' files are left out. That is no fault of Assent's settings. */
  readonly unusedServers: readonly string[];
  /** The environment, over `~/.assent/.env`. */
  readonly variables: Variables;
  readonly changedScripts: readonly string[];
  readonly rememberedMode: Choices["mode"];
}

/** Values of other options that are modes by another name. */
const MODES_BY_VALUE: Readonly<Record<string, Mode>> = {
  "enabled: false": "bypass_permissions",
  "backend: auto": "bypass_permissions",
  "backend: none": "bypass_permissions",
  "backend: bypass": "bypass_permissions",
  "backend: plan": "plan",
  "backend: accept-edits": "accept_edits",
  "approveLevel: critical": "bypass_permissions",
};

/** Throws, with file, line and cause, where anything but an allow rule does not load. */
export function loadConfiguration(location: ProjectLocation): Configuration {
  const warnings: string[] = [];
  const read = (layer: SettingsLayer): ConfigEntry[] =>
    withOneMode(entriesOf(layer, (message) => warnings.push(message), location.surface));
  const { layers, variables } = layersOf(location, (message) => warnings.push(message));
  const found = withoutLiftedBypass(withoutReplacedModes(layers.map(read).flat()));
  const unusedServers: string[] = [];
  found.push(...serversInFiles(location, found, (message) => unusedServers.push(message)));
  const users = found.filter(({ origin }) => origin === "user");
  const owners = new Set([ownerOf(undefined, location), ...location.roots]);
  const stored = new Map([...owners].map((root) => [root, choicesFile(location.store, root).read()]));
  const answers = new Map(
    [...stored].map(([root, { accepted, declined }]) => [root, { yes: new Set(accepted), no: new Set(declined) }]),
  );
  const entries: ConfigEntry[] = [];
  const unreviewed: ConfigEntry[] = [];
  const declined: ConfigEntry[] = [];
  const accepted: ConfigEntry[] = [];
  for (const entry of found) {
    const { yes, no } = answers.get(ownerOf(entry.root, location))!;
    if (entry.origin === "workspace" && entry.setting === "defaultMode" && entry.value === "bypass_permissions") {
      warnings.push(`${entry.source}: a workspace cannot turn approvals off. That is ignored.`);
    } else if (!needsConsent(entry, users)) entries.push(entry);
    else if (yes.has(consentKey(entry))) for (const list of [entries, accepted]) list.push(entry);
    else {
      (no.has(consentKey(entry)) ? declined : unreviewed).push(entry);
      if (entry.setting === "policies") entries.push(onlyRestricting(entry));
    }
  }
  if (valueOf(entries, "backend") === "secure") checkSecure(entries);
  const { grants, mode: rememberedMode, changedScripts = [] } = stored.get(ownerOf(undefined, location))!;
  entries.push(...read({ source: PERSONAL_GRANTS, origin: "user", values: { allow: grants } }));
  const otherConsents = [...stored].flatMap(([owner, choices]) => {
    const root = location.roots.find((each) => each === owner);
    entries.push(
      ...read({ source: personalRulesOf(root, location), origin: "user", root, values: { ...choices.rules } }),
    );
    const present = new Set(
      found.filter((each) => each.origin === "workspace" && ownerOf(each.root, location) === owner).map(consentKey),
    );
    return choices.accepted.filter((key) => !present.has(key)).map((key) => consentEntryOf(key, root));
  });
  const consents = { unreviewed, declined, accepted, otherConsents };
  return { entries, ...consents, warnings, unusedServers, variables, changedScripts, rememberedMode };
}

function checkSecure(entries: readonly ConfigEntry[]): void {
  const mode = entries.findLast(({ setting }) => setting === "defaultMode");
  if (mode?.value === "bypass_permissions")
    throw new Error(`${mode.source}: the secure backend does not let approvals be turned off.`);
  if (valueOf(entries, "via") === "console" && valueOf(entries, "approvers") === undefined) {
    throw new Error(
      "The secure backend needs approval.approvers: the account names, or chat ids, whose answers count.",
    );
  }
}

function layersOf(
  location: ProjectLocation,
  warn: (message: string) => void,
): { layers: SettingsLayer[]; variables: Variables } {
  const { settings, home, environment = {} } = location;
  if (settings.configFile !== undefined && !existsSync(settings.configFile))
    throw new Error(`${settings.configFile} does not exist.`);
  const source = fromHome(variablesFile(location), home);
  const text = readText(variablesFile(location)) ?? "";
  const own = parseVariables(text, source);
  // A variable that the environment has replaces the file's.
  const unreplaced = Object.fromEntries(Object.entries(own).filter(([name]) => environment[name] === undefined));
  const layers = [
    ...settings.layers(),
    ...configFiles(location).map((place) => ({ ...place, ...parseUnlessForeign(place, warn) })),
    variablesLayer(unreplaced, source, text),
    variablesLayer(environment, "the environment"),
    ...(settings.overrides?.() ?? []),
  ];
  return { layers, variables: { ...own, ...environment } };
}

/** A fault in other extensions' settings is no reason to stop the agent. */
function parseUnlessForeign(place: ConfigFile, warn: (message: string) => void): ParsedFile {
  try {
    return parseFile(place);
  } catch (error) {
    if (place.root === undefined || !place.file.endsWith(".json") || !isForeignSettings(place.file)) throw error;
    // Where the JSON is sound, the fault is a key that was meant for Assent.
    if (orUndefined(() => parseJsonObject(readText(place.file) ?? "", place.source))) throw error;
    warn(`${messageOf(error)} It has no Assent settings, so the agent goes on, but no rule can be saved to it.`);
    return { values: {} };
  }
}

/** Where one block names two modes, as with `mode: plan` and `approval: false`, the stricter holds. */
function withOneMode(entries: readonly ConfigEntry[]): ConfigEntry[] {
  const spelt = entries.map((entry): ConfigEntry => {
    const mode = MODES_BY_VALUE[consentKey(entry)];
    return mode ? { ...entry, setting: "defaultMode", value: mode, parsed: mode, key: entry.setting } : entry;
  });
  const modes = spelt.filter(({ setting }) => setting === "defaultMode");
  const isOverruled = (entry: ConfigEntry): boolean =>
    modes.some((other) => blockOf(other) === blockOf(entry) && isLooser(entry.value as Mode, other.value as Mode));
  return spelt.filter((entry) => entry.setting !== "defaultMode" || !isOverruled(entry));
}

/** `approve_level: low` replaces an earlier `approve_level: critical`, and with it the looser mode that it stood for. */
function withoutReplacedModes(entries: readonly ConfigEntry[]): ConfigEntry[] {
  return entries.filter(
    ({ setting, key, value }, at) =>
      setting !== "defaultMode" ||
      !isLooser(value as Mode, "default") ||
      !entries.slice(at + 1).some((later) => later.setting === key),
  );
}

/** A later `approval: slack` or `enabled: true` asks for approvals, so it undoes an earlier place's `approval: false`. */
function withoutLiftedBypass(entries: readonly ConfigEntry[]): ConfigEntry[] {
  const lifting = entries.findLast(({ setting }) => setting === "backend" || setting === "enabled");
  const isEarlier = (entry: ConfigEntry): boolean =>
    entry.source !== lifting!.source || blockOf(entry) !== blockOf(lifting!);
  const end = lifting ? entries.indexOf(lifting) : 0;
  return entries.filter(
    (entry, at) =>
      at >= end || entry.setting !== "defaultMode" || entry.value !== "bypass_permissions" || !isEarlier(entry),
  );
}

/** That a policy asks is a restriction, and holds at once. */
function onlyRestricting(entry: ConfigEntry): ConfigEntry {
  const parsed = { ...(entry.parsed as ApprovalPolicy), auto_approve_after: undefined, show_code_preview: undefined };
  return { ...entry, parsed, value: JSON.stringify(parsed) };
}

function blockOf(entry: ConfigEntry): "surface" | "top" {
  return String(entry.path?.[0]).toLowerCase() === "surfaces" ? "surface" : "top";
}
