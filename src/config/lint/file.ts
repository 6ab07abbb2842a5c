import { messageOf } from "../../base/errors";
import { isRecord } from "../../base/records";
import { plainName } from "../../base/text";
import { isRuleList } from "../../policy/rule";
import { maskSecrets } from "../../policy/secret-text";
import { entriesOf } from "../entries";
import { parseFile, type ConfigFile } from "../files";
import type { KeyPath, ParsedFile } from "../layers";
import { lintRules, POLICY_TOOL, type RuleProblem } from "../lint";
import type { LintEntry } from "./finding";
import { parseSettings } from "../settings-file";
import { yaml } from "../yaml-file";

export interface WrittenRule extends LintEntry {
  readonly path: KeyPath;
  /** Its offsets in the text, unless it is reached through an alias. */
  readonly span?: readonly [number, number];
}

export interface FileProblem extends Partial<Pick<RuleProblem<WrittenRule>, "entry" | "replacement">> {
  readonly kind: RuleProblem["kind"];
  readonly message: string;
  /** From 1. */
  readonly line: number;
}

/** The problems of a file's text, saved or not. `others` are the rules in force elsewhere. */
export function lintFile(place: ConfigFile, text: string, others: readonly LintEntry[]): FileProblem[] {
  let parsed: ParsedFile;
  try {
    parsed = parseFile(place, text);
  } catch (error) {
    return [loadProblem(messageOf(error), place)];
  }
  const spanOf = spansIn(text, place, parsed);
  const own = new Set<LintEntry>(
    writtenRules(parsed.values, [], place).map((rule) => ({ ...rule, span: spanOf(rule.path) })),
  );
  const problems = lintRules([...others, ...own])
    .filter((problem): problem is RuleProblem<WrittenRule> => own.has(problem.entry))
    .map((problem) => ({ ...problem, line: parsed.lineOf?.(problem.entry.path) ?? 1 }));
  const faults: string[] = [];
  try {
    entriesOf({ ...place, ...parsed }, (warning) => faults.push(warning));
  } catch (error) {
    faults.push(messageOf(error));
  }
  const said = new Set(problems.filter(({ kind }) => kind === "unreadable").map(({ line }) => line));
  return [...problems, ...faults.map((fault) => loadProblem(fault, place)).filter(({ line }) => !said.has(line))];
}

/** Unlike entries, these include rules that cannot be read, and go on after a fault. */
function writtenRules(values: unknown, path: KeyPath, place: ConfigFile): WrittenRule[] {
  const { source, root } = place;
  const inSurfaces = path.length === 1 && plainName(String(path[0])) === "surfaces";
  return Object.entries(isRecord(values) ? values : {}).flatMap(([key, held]) => {
    const name = plainName(key);
    if (inSurfaces || name === "permissions" || name === "surfaces")
      return path.length > 2 ? [] : writtenRules(held, [...path, key], place);
    if (name === "policies" && Array.isArray(held))
      return held.flatMap((policy, index) => writtenRules(policy, [...path, key, index], place));
    const isInPolicy = typeof path.at(-1) === "number";
    if (isInPolicy && name !== plainName(POLICY_TOOL)) return [];
    const setting = isInPolicy ? POLICY_TOOL : name === "approve" ? "allow" : name;
    // One text under `approve` may be several names.
    if (!(isInPolicy || isRuleList(setting)) || (name === "approve" && typeof held === "string" && held.includes(",")))
      return [];
    return [held].flat().flatMap((value: unknown, index) => {
      const at = Array.isArray(held) ? [...path, key, index] : [...path, key];
      return typeof value === "string" && value.trim() ? { setting, value, source, root, path: at } : [];
    });
  });
}

function spansIn(text: string, { file }: ConfigFile, { style }: ParsedFile): (path: KeyPath) => WrittenRule["span"] {
  if (style === "yaml") {
    const document = yaml().parseDocument(text);
    return (path) => {
      const node: unknown = document.getIn(path, true);
      return yaml().isNode(node) && node.range ? [node.range[0], node.range[1]] : undefined;
    };
  }
  const settings = parseSettings(text, file);
  return (path) => {
    const node = settings.nodeAt(path);
    return node && [node.offset, node.offset + node.length];
  };
}

function loadProblem(fault: string, { source }: ConfigFile): FileProblem {
  const rest = fault.startsWith(source) ? fault.slice(source.length) : fault;
  const [lead = "", line = "1"] = /^(?:, line (\d+))?: /.exec(rest) ?? [];
  return { kind: "unreadable", message: maskSecrets(rest.slice(lead.length)), line: Number(line) };
}
