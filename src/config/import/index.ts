import path from "node:path";
import { groupBy, isRecord } from "../../base/records";
import { oneLine, plural } from "../../base/text";
import type { RuleList } from "../../policy/rule";
import { rewriteFile, withRules } from "../edit-settings";
import { choicesOf, configFiles, entriesIn, settingsLock, type ConfigFile, type ProjectLocation } from "../files";
import type { LiveConfig } from "../live-config";
import { personalRulesOf } from "../load";
import { findName } from "../names";
import { readText } from "../text-file";
import { yaml } from "../yaml-file";
import { convert, type Conversion, type ImportNote } from "./convert";
import { importSources, readSource } from "./sources";
import { isShared, type ImportSource } from "./translation";

export { importSources, PRODUCTS } from "./sources";
export type { ImportSource };

const LISTS = ["deny", "ask", "allow"] as const;

/** What an import would do. Nothing has changed yet. */
export interface ImportPlan extends Conversion {
  readonly source: ImportSource;
  readonly target: ConfigFile;
  readonly before: string;
  readonly after: string;
  /** The rules that the target does not hold yet. */
  readonly added: Conversion["rules"];
  /** The new rules that come from a personal file, and so go to the user's store in place of a shared target. */
  readonly personal: Conversion["rules"];
  /** Where the rules go, in words. */
  readonly destination: string;
  /** Of `added` and `personal`. */
  readonly count: number;
}

/** `all` are the files found, whose restrictions may limit this one's allow rules. Throws if one does not load. */
export function planImport(
  location: ProjectLocation,
  source: ImportSource,
  all: readonly ImportSource[] = importSources(location),
): ImportPlan {
  const others = all.filter((other) => holdsBeside(other, source)).map(readSource);
  const conversion = convert(readSource(source), others, { home: location.home, platform: process.platform });
  const target = targetOf(source, location);
  const before = readText(target.file) ?? "";
  const held = rulesIn(target, before);
  const isPersonal = (list: RuleList, rule: string): boolean =>
    target.origin === "workspace" && (!isShared(source) || conversion.unshared[list].includes(rule));
  const stored = choicesOf(target.root, location).read().rules;
  const added = byList((list) =>
    conversion.rules[list].filter((rule) => !isPersonal(list, rule) && !held.has(`${list} ${rule}`)),
  );
  const personal = byList((list) =>
    conversion.rules[list].filter((rule) => isPersonal(list, rule) && !stored?.[list]?.includes(rule)),
  );
  const after = LISTS.filter((list) => added[list].length > 0).reduce(
    (text, list) =>
      target.origin === "user"
        ? withYamlRules(text, list, added[list])
        : withRules(text, target.file, list, added[list]),
    before,
  );
  if (rulesIn(target, after).size !== held.size + countOf(added))
    throw new Error(`Assent cannot add to ${target.source} without changing more of it.`);
  const destination = [
    ...(source.isLocal ? [] : [target.source]),
    ...(source.isLocal || countOf(personal) > 0 ? [personalRulesOf(target.root, location)] : []),
  ].join(" and ");
  const count = countOf(added) + countOf(personal);
  return { ...conversion, source, target, before, after, added, personal, destination, count };
}

/** Call it only once the user has confirmed the plan: that is their consent to the rules that it adds. */
export async function applyImport(
  config: LiveConfig,
  { target, before, after, added, personal }: ImportPlan,
): Promise<void> {
  const { location } = config;
  const { file, source, origin, root } = target;
  const unchanged = (text: string): string => {
    if (text !== before) throw new Error(`${source} has changed since the preview. Import again.`);
    return after;
  };
  unchanged(readText(file) ?? "");
  // Before the allow rules that they limit.
  if (countOf(personal) > 0) {
    await choicesOf(root, location).update((choices) => ({
      ...choices,
      rules: byList((list) => [...new Set([...(choices.rules?.[list] ?? []), ...personal[list]])]),
    }));
  }
  // Accepted first, so that the user is never asked to review what they have just confirmed.
  if (origin === "workspace")
    await config.consent.save(added.allow.map((value) => ({ setting: "allow", value, source, root })));
  await rewriteFile(file, settingsLock(target, location), unchanged);
  config.refresh();
}

/** Plain text: the counts, each rule that was not carried, and each whose meaning changed. */
export function importReport(plan: ImportPlan): string {
  const { source, destination, added, personal, count, notCarried, changed } = plan;
  const section = (title: string, notes: readonly ImportNote[]): string[] => {
    const lines = [...groupBy(notes, ({ reason }) => reason)].flatMap(([reason, own]) => [
      `  Because ${oneLine(reason, 300)}:`,
      ...own.map(({ list, written }) => `    ${list.padEnd(5)}  ${oneLine(written, 200)}`),
    ]);
    return notes.length === 0 ? [] : ["", `${title} (${notes.length})`, ...lines];
  };
  const counts = LISTS.map((list) => `${added[list].length + personal[list].length} ${list}`).join(", ");
  const own = LISTS.flatMap((list) =>
    personal[list].map((rule) => `    ${list.padEnd(5)}  ${oneLine(rule, Infinity)}`),
  );
  const restrictions = notCarried.filter(({ list }) => list === "ask" || list === "deny");
  const others = notCarried.filter((note) => note.list === "allow" || note.list === "other");
  return [
    oneLine(`${source.label} adds ${plural(count, "rule")} to ${destination} (${counts}).`, 1000),
    ...(own.length > 0 ? ["", `Only for you, outside the workspace's files (${own.length})`, ...own] : []),
    ...section("Restrictions not carried", restrictions),
    ...section("Not carried", others),
    ...section("Carried, but not the same", changed),
    "",
  ].join("\n");
}

function byList(rulesOf: (list: RuleList) => readonly string[]): Conversion["rules"] {
  return { allow: rulesOf("allow"), ask: rulesOf("ask"), deny: rulesOf("deny") };
}

function countOf(rules: Conversion["rules"]): number {
  return LISTS.flatMap((list) => rules[list]).length;
}

/** One project's restrictions do not follow the user's rules into all the others. */
function holdsBeside(other: ImportSource, chosen: ImportSource): boolean {
  if (other.product !== chosen.product || other.file === chosen.file) return false;
  if (other.scope !== "workspace") return true;
  return chosen.scope === "workspace" && (!other.root || !chosen.root || other.root === chosen.root);
}

function targetOf({ scope, root, label }: ImportSource, location: ProjectLocation): ConfigFile {
  const files = configFiles(location);
  const users = files.filter(({ file }) => path.dirname(file) === location.store);
  const target =
    scope === "workspace"
      ? files.find((file) => file.origin === "workspace" && file.root === root)
      : (users.find(({ file }) => readText(file) !== undefined) ?? users[0]);
  if (!target) throw new Error(`${label} belongs to no folder of this workspace.`);
  return target;
}

function rulesIn(place: ConfigFile, text: string): Set<string> {
  return new Set(entriesIn(place, text).map(({ setting, value }) => `${setting} ${value}`));
}

function withYamlRules(text: string, list: RuleList, rules: readonly string[]): string {
  const { parseDocument, isSeq } = yaml();
  const document = parseDocument(text);
  const keyIn = (values: unknown, name: string): string =>
    Object.keys(isRecord(values) ? values : {}).find((key) => findName(key, [name])) ?? name;
  const values = (document.toJS() ?? {}) as Record<string, Record<string, unknown> | null>;
  const block = keyIn(values, "permissions");
  const key = keyIn(values[block], list);
  const node: unknown = document.getIn([block, key], true);
  if (isSeq(node)) for (const rule of rules) node.add(rule);
  else if (values[block]) document.setIn([block, key], [...[values[block][key] ?? []].flat(), ...rules]);
  else if (document.contents && !document.toJS())
    document.contents = document.createNode({ [block]: { [key]: rules } }) as never;
  else document.set(block, { [key]: rules });
  const printed = document.toString({ lineWidth: 0, flowCollectionPadding: false });
  return text.includes("\r\n") ? printed.replace(/\r?\n/g, "\r\n") : printed;
}
