import type * as z from "zod/mini";
import { isRecord } from "../base/records";
import type { KeyPath, SettingsLayer } from "./layers";
import { findName, snakeCase, unknownName } from "./names";
import { OPTION_NAMES, optionNamed, SURFACES, type OptionName, type Surface, type ValueOf } from "./options";
import { isUnset } from "./shapes";

/** As much as the review of a workspace's settings shows of one entry. */
const MAX_REVIEWED_LENGTH = 1000;

/** One value, or one item of a list or a map, and where it was found. */
export interface ConfigEntry extends Pick<SettingsLayer, "source" | "origin" | "root" | "file"> {
  readonly setting: OptionName;
  /** Text as it is, anything else as JSON; a map's item as `[key, value]`. Consent goes by this. */
  readonly value: string;
  readonly key?: string;
  readonly parsed: unknown;
  /** Where in its file. */
  readonly path?: KeyPath;
}

/** The last value of an option, or else its default. */
export function valueOf<Name extends OptionName>(
  entries: readonly ConfigEntry[],
  name: Name,
): ValueOf<Name> | undefined {
  const value = entries.findLast(({ setting }) => setting === name)?.parsed ?? optionNamed(name).fallback;
  return value as ValueOf<Name> | undefined;
}

export function itemsOf<Name extends OptionName>(
  entries: readonly ConfigEntry[],
  name: Name,
): (ConfigEntry & { parsed: ValueOf<Name> })[] {
  return entries.filter((entry): entry is ConfigEntry & { parsed: ValueOf<Name> } => entry.setting === name);
}

/**
 * A layer's options as entries, with those for this surface last. Every surface's are checked. A bad allow rule is only
 * reported; any other fault throws, with file, line and cause.
 */
export function entriesOf(layer: SettingsLayer, warn: (message: string) => void, surface?: Surface): ConfigEntry[] {
  const reader = new LayerReader(layer, warn);
  const entries = reader.block(layer.values, []);
  return [...entries, ...reader.surfaces.flatMap(([name, own]) => (name === surface ? own : []))];
}

const GROUPS = ["approval", "permissions"] as const;
const APPROVAL_KEYS = OPTION_NAMES.filter((name) => optionNamed(name).group === "approval");

class LayerReader {
  readonly surfaces: [Surface, ConfigEntry[]][] = [];

  constructor(
    private readonly layer: SettingsLayer,
    private readonly warn: (message: string) => void,
  ) {}

  block(values: unknown, path: KeyPath, group?: (typeof GROUPS)[number]): ConfigEntry[] {
    if (!isRecord(values))
      throw this.fault(path, `${this.nameAt(path)} needs keys, such as ${group === "permissions" ? "allow" : "mode"}.`);
    // `allow` and its kin may also stand alone, as they do in settings.
    const names = OPTION_NAMES.filter((name) =>
      group ? optionNamed(name).group === group : optionNamed(name).group !== "approval",
    );
    const blocks = group ? [] : [...GROUPS, ...(path.length === 0 ? (["surfaces"] as const) : [])];
    const found = new Map<string, { isAlias: boolean; entries: ConfigEntry[] }>();
    for (const [key, held] of Object.entries(values)) {
      const at = [...path, key];
      const primary = findName(key, [...names, ...blocks]);
      const name = primary ?? names.find((each) => findName(key, optionNamed(each).aliases ?? []));
      if (!name && !group && findName(key, APPROVAL_KEYS))
        throw this.fault(at, `${JSON.stringify(key)} belongs under ${this.nameAt([...path, "approval"])}.`);
      if (!name) {
        const known = [...names, ...blocks].map((each) => this.spelt(each));
        throw this.fault(at, `${unknownName(key, "key", known)}. Nothing under it is enforced.`);
      }
      const earlier = found.get(name);
      if (earlier?.isAlias === !primary) throw this.fault(at, `${this.nameAt(at)} is set twice. Merge the two.`);
      const entries = isUnset(held) ? [] : this.value(name, held, at);
      if (primary || !earlier) found.set(name, { isAlias: !primary, entries });
    }
    return [...found.values()].flatMap(({ entries }) => entries);
  }

  private value(name: OptionName | (typeof GROUPS)[number] | "surfaces", held: unknown, path: KeyPath): ConfigEntry[] {
    if (name === "approval" && !isRecord(held)) return this.option("backend", held, path);
    if (name === "approval" || name === "permissions") return this.block(held, path, name);
    if (name !== "surfaces") return this.option(name, held, path);
    if (!isRecord(held)) throw this.fault(path, `${this.nameAt(path)} needs keys: ${SURFACES.join(", ")}.`);
    for (const [key, block] of Object.entries(held)) {
      const surface = findName(key, SURFACES);
      if (!surface) throw this.fault([...path, key], `${unknownName(key, "surface", SURFACES)}.`);
      if (!isUnset(block)) this.surfaces.push([surface, this.block(block, [...path, key])]);
    }
    return [];
  }

  private option(name: OptionName, held: unknown, path: KeyPath): ConfigEntry[] {
    const { many } = optionNamed(name);
    if (many === "map" && !isRecord(held)) throw this.fault(path, `${this.nameAt(path)} needs a key for each name.`);
    if (many === "map")
      return Object.entries(held as object).flatMap(([key, item]) => this.item(name, item, path, key));
    if (many && Array.isArray(held))
      return held.flatMap((item, index) => (isUnset(item) ? [] : this.item(name, item, path, index)));
    // A list of tools may be one text, with commas.
    if (name === "approve" && typeof held === "string")
      return held.split(",").flatMap((item) => (item.trim() ? this.item(name, item, path) : []));
    return this.item(name, held, path);
  }

  private item(name: OptionName, held: unknown, optionPath: KeyPath, step?: string | number): ConfigEntry[] {
    const { source, origin, root, file } = this.layer;
    const option = optionNamed(name);
    const path = step === undefined ? optionPath : [...optionPath, step];
    const key = typeof step === "string" ? step : undefined;
    const result = option.schema().safeParse(held);
    const issue =
      (key === undefined ? undefined : option.key!().safeParse(key).error?.issues[0]) ??
      result.error?.issues.toSorted(unknownKeysFirst)[0];
    const what = key ?? (isRecord(held) ? held.name || undefined : held);
    const subject =
      what === undefined && typeof step === "number" ? `Item ${step + 1}` : JSON.stringify(what ?? held)?.slice(0, 200);
    const place = this.layer.style === "flags" ? "" : ` in ${this.nameAt(optionPath)}`;
    const cannotBeRead = (cause: string): string => `${subject}${place} cannot be read: ${cause}.`;
    if (issue) {
      const inner = [...issue.path, ...(issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [])] as KeyPath;
      // The schema names a key by its own spelling, which may not be the file's.
      const written =
        isRecord(held) && issue.path.length > 0 ? findName(String(inner[0]), Object.keys(held)) : undefined;
      const isMissing = issue.path.length > 0 && isRecord(held) && !written;
      const cause = isMissing
        ? `it needs ${String(issue.path[0])}`
        : `${issue.path.length > 0 ? `${issue.path.join(".")}: ` : ""}${issue.message}`;
      const fault = this.fault([...path, ...(written ? inner.with(0, written) : inner)], cannotBeRead(cause));
      // A restriction that is indented too far becomes a part of the allow list.
      const nested = name === "allow" && /"(deny|ask)":/i.exec(JSON.stringify(held))?.[1];
      if (nested) throw this.fault(path, `${nested} stands inside ${this.nameAt(optionPath)}. Put it beside that.`);
      if (name !== "allow") throw fault;
      this.warn(`${fault.message} It is skipped.`);
      return [];
    }
    const parsed = result.data;
    const value =
      key !== undefined ? JSON.stringify([key, parsed]) : typeof parsed === "string" ? parsed : JSON.stringify(parsed);
    if (origin === "workspace" && (name === "mcpServers" || name === "agents") && value.length > MAX_REVIEWED_LENGTH) {
      throw this.fault(path, cannotBeRead(`it is too long to review, at over ${MAX_REVIEWED_LENGTH} characters`));
    }
    return [{ setting: name === "approve" ? "allow" : name, value, key, parsed, source, origin, root, file, path }];
  }

  private spelt(name: string): string {
    return this.layer.style === "yaml" ? snakeCase(name).replace("default_mode", "mode") : name;
  }

  private nameAt(path: KeyPath): string {
    return (this.layer.style === "settings" ? "assent." : "") + path.join(".");
  }

  private fault(path: KeyPath, message: string): Error {
    const line = this.layer.lineOf?.(path);
    return new Error(`${this.layer.source}${line === undefined ? "" : `, line ${line}`}: ${message}`);
  }
}

/** A misspelt key is also a missing one, and the first says more. */
function unknownKeysFirst(a: z.core.$ZodIssue, b: z.core.$ZodIssue): number {
  return Number(b.code === "unrecognized_keys") - Number(a.code === "unrecognized_keys");
}
